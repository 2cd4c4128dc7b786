"""Time as placescout passes it around and stores it."""

from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import PlainSerializer

Clock = Callable[[], datetime]

NEVER = datetime(1970, 1, 1, tzinfo=UTC)
"""When something that has not happened yet last happened; it sorts before every real time."""

CLOCK_SKEW = timedelta(minutes=5)
"""How far the clocks of machines that share a store may differ."""

GOOGLE_TIME = ZoneInfo("America/Los_Angeles")
"""Google's billing months and quota days begin at midnight in this zone."""


def system_clock() -> datetime:
    return datetime.now(UTC)


def is_awaited(moment: datetime, now: datetime, longest: timedelta) -> bool:
    """Whether a wait of at most `longest` goes on. If it ends later, the clock was set back."""
    return now < moment <= now + longest + CLOCK_SKEW


def next_quota_day(now: datetime) -> datetime:
    tomorrow = now.astimezone(GOOGLE_TIME).date() + timedelta(days=1)
    return datetime.combine(tomorrow, time(), GOOGLE_TIME)


@lru_cache(maxsize=256)
def stamp(moment: datetime) -> str:
    """ISO 8601 in UTC and of fixed width, so that stores can compare times as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


Timestamp = Annotated[datetime, PlainSerializer(stamp, return_type=str, when_used="json")]
