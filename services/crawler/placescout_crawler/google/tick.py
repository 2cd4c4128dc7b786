"""What the steps of one tick share, and how they work on many things at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

import structlog

from placescout_common.clock import Clock
from placescout_common.errors import Failure, Outage
from placescout_common.google.client import GoogleClient
from placescout_common.google.errors import Rejected
from placescout_crawler.definition import Definition
from placescout_crawler.freshness import Pace, Schedule, schedule
from placescout_crawler.progress import Progress
from placescout_crawler.records import Records
from placescout_crawler.region import Region
from placescout_crawler.report import Meter, Report

T = TypeVar("T")

MAX_CONCURRENCY = 16

log = structlog.get_logger()


class Interrupted(Exception):
    """The tick's time is up, or the process is stopping."""


@dataclass
class Tick:
    records: Records
    google: GoogleClient
    definition: Definition
    region: Region
    progress: Progress
    pace: Pace
    clock: Clock
    started: datetime
    should_stop: Callable[[], bool]
    meter: Meter
    may_buy: bool
    is_attended: bool
    """An operator has asked for this tick, and may have mended what holds photos back."""
    report: Report = field(default_factory=Report)
    photos_are_ample: bool = False

    def now(self) -> datetime:
        """Never before the start, so that work done in this tick is not due again in it."""
        return max(self.clock(), self.started)

    @property
    def schedule(self) -> Schedule:
        budget = self.google.ledger.budget
        return schedule(self.pace, self.definition, self.progress, budget, self.started)

    @property
    def concurrency(self) -> int:
        """Enough to use the minute quota, and so few that a day quota cuts off next to no list."""
        by_minute = max(2, self.google.access.per_minute // 60)
        by_day = max(1, (self.schedule.day_quota or 10**9) // 200)
        return min(by_minute, by_day, MAX_CONCURRENCY)

    def check(self) -> None:
        """Called before each list or single call, so whatever is begun is also finished."""
        if self.should_stop():
            raise Interrupted

    async def save_progress(self) -> None:
        await self.records.save(self.progress)

    async def each(
        self, items: Iterable[T], work: Callable[[T], Awaitable[object]], at_once: int | None = None
    ) -> None:
        """Work on items concurrently. A request that Google fails costs only its item.

        Any other error stops new items and is raised once the others have finished. They are
        never cancelled, because their replies may be paid for.
        """
        pending = iter(items)
        errors: list[Exception] = []

        async def worker() -> None:
            for item in pending:
                try:
                    await work(item)
                except (Outage, Rejected) as error:
                    self.failed(error)
                    if self.google.is_down:
                        errors.append(error)
                except Exception as error:  # noqa: BLE001 - raised below
                    errors.append(error)
                if errors:
                    return

        await asyncio.gather(*(worker() for _ in range(at_once or self.concurrency)))
        if errors:
            raise min(errors, key=lambda error: isinstance(error, Interrupted | Failure))

    def failed(self, error: Failure) -> None:
        log.warning("crawl.request_failed", cause=str(error))
        self.report.failures += 1
        self.report.note(error)
