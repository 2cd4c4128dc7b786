"""Whether a shop is open, by the clock on its own wall."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from placescout_common.place import DAY_MINUTES, WEEK_MINUTES, WEEKDAYS, Opening, Weekday

LATE = 23 * 60
MINUTE = timedelta(minutes=1)

Span = tuple[int, int]
"""Minutes since Monday 00:00. The start belongs to it, and the end does not."""


class OpenState(NamedTuple):
    """All None if the hours are unknown. A shop that never closes, or never opens, has no time."""

    is_open: bool | None = None
    closes_at: datetime | None = None
    opens_at: datetime | None = None


class Week(tuple[Span, ...]):
    """Spans in order that do not touch. Only the last may reach into the next week."""

    @classmethod
    def of(cls, openings: Iterable[Opening]) -> "Week":
        merged: list[Span] = []
        for start, end in sorted(map(_span, openings)):
            if merged and start <= merged[-1][1]:
                start, earlier_end = merged.pop()
                end = max(end, earlier_end)
            merged.append((start, end))
        while len(merged) > 1 and merged[-1][1] >= merged[0][0] + WEEK_MINUTES:
            merged[-1] = merged[-1][0], max(merged[-1][1], merged[0][1] + WEEK_MINUTES)
            del merged[0]
        return ALWAYS if any(end - start >= WEEK_MINUTES for start, end in merged) else cls(merged)

    @property
    def is_open_late(self) -> bool:
        return any(
            start % DAY_MINUTES <= LATE < end - start // DAY_MINUTES * DAY_MINUTES
            for start, end in self.by_day()
        )

    def by_day(self) -> Iterator[Span]:
        """The spans cut at each midnight, all within the one week."""
        for start, end in self:
            for midnight in range(start // DAY_MINUTES * DAY_MINUTES, end, DAY_MINUTES):
                back = midnight // WEEK_MINUTES * WEEK_MINUTES
                yield max(start, midnight) - back, min(end, midnight + DAY_MINUTES) - back

    def timetable(self) -> dict[Weekday, list[tuple[str, str]]]:
        """As on a shop's door: a night counts to the day on which it begins."""
        short = [span for span in self if span[1] - span[0] < DAY_MINUTES]
        long = Week(span for span in self if span not in short)
        days: dict[Weekday, list[tuple[str, str]]] = {day: [] for day in WEEKDAYS}
        for start, end in sorted([*short, *long.by_day()]):
            days[WEEKDAYS[start // DAY_MINUTES]].append(
                (_clock(start % DAY_MINUTES), _clock(end % DAY_MINUTES or DAY_MINUTES))
            )
        return days

    def state(self, zone: ZoneInfo, now: datetime) -> OpenState:
        if not self or self == ALWAYS:
            return OpenState(bool(self))
        local = local_time(now, zone)
        minute = minute_of_week(local)
        for start, end in self:
            if (since := (minute - start) % WEEK_MINUTES) < end - start:
                return OpenState(True, closes_at=_on_the_wall(local, end - start - since))
        wait = min((start - minute) % WEEK_MINUTES for start, _ in self)
        return OpenState(False, opens_at=_on_the_wall(local, wait))


ALWAYS = Week([(0, WEEK_MINUTES)])


def local_time(moment: datetime, zone: ZoneInfo) -> datetime:
    """A time without a zone is what the local clock shows."""
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def minute_of_week(local: datetime) -> int:
    return local.weekday() * DAY_MINUTES + local.hour * 60 + local.minute


def _span(opening: Opening) -> Span:
    if opening.close_day is None or opening.close_time is None:
        return 0, WEEK_MINUTES
    start = _minute(opening.open_day, opening.open_time)
    return start, start + (
        (_minute(opening.close_day, opening.close_time) - start) % WEEK_MINUTES or WEEK_MINUTES
    )


def _minute(day: Weekday, time: str) -> int:
    hour, minute = time.split(":")
    return (WEEKDAYS.index(day) * DAY_MINUTES + int(hour) * 60 + int(minute)) % WEEK_MINUTES


def _clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def _on_the_wall(local: datetime, minutes: int) -> datetime:
    """When the clock has moved on by so many minutes, or jumps past that time."""
    wall = (local.replace(second=0, microsecond=0) + minutes * MINUTE).replace(fold=local.fold)
    moment = wall.astimezone(UTC).astimezone(local.tzinfo)
    # Times of one zone compare by the wall clock, so these differ only if `wall` is skipped.
    while moment > wall:
        earlier = (moment.astimezone(UTC) - MINUTE).astimezone(local.tzinfo)
        if earlier < wall:
            break
        moment = earlier
    return moment
