"""What is known of each address: its hit, or its last failure and when it is tried again.

The fail cache only spaces out tries. An address's count of tries and its turn with the ticks stand
beside that entry, and outlive it.
"""

from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Literal, get_args

from placescout_addresses.geocoding.address import Postal
from placescout_addresses.geocoding.policy import SLOWEST, Policy
from placescout_addresses.ground import Point
from placescout_common.clock import CLOCK_SKEW, NEVER, Clock, Timestamp, is_awaited
from placescout_common.storage.ports import Filter, Operator
from placescout_common.storage.table import Model, Record, Table, where

FailureKind = Literal["temp", "nohit"]

TEMP_WAIT = timedelta(minutes=5)
NOHIT_WAIT = timedelta(minutes=10)
DUE_AT = "dueAt"
IS_NEWS = where("isNews", "=", True)


class Fix(Model, frozen=True):
    latitude: float
    longitude: float
    by: str
    """A geocoder, or `operator`."""

    @property
    def point(self) -> Point:
        return Point(self.latitude, self.longitude)


class Geocode(Record):
    """Its id is the address's key."""

    address: Postal
    hit: Fix | None = None
    is_news: bool | None = None
    """The rows that wait for the hit may not have it yet."""
    failure: FailureKind | None = None
    failed_until: Timestamp | None = None
    reason: str | None = None
    tries: int = 0
    due_at: Timestamp | None = None
    once: bool = False
    """Only a coverage check wants it, so ticks do not keep trying."""

    def is_skipped(self, now: datetime) -> bool:
        return self.failed_until is not None and is_awaited(self.failed_until, now, NOHIT_WAIT)


class GeocodeCache:
    def __init__(self, geocodes: Table[Geocode], clock: Clock) -> None:
        self.geocodes = geocodes
        self._clock = clock

    async def hits(self, keys: Iterable[str]) -> dict[str, Fix]:
        found = await self.geocodes.get_many(keys)
        return {key: entry.hit for key, entry in found.items() if entry.hit}

    async def want(self, addresses: Mapping[str, Postal], *, once: bool = False) -> dict[str, Fix]:
        """The hits among addresses, by key. The others are put down to be tried."""
        hits: dict[str, Fix] = {}

        def note(key: str, known: Geocode | None) -> Geocode | None:
            if known is None:
                return Geocode(id=key, address=addresses[key], due_at=NEVER, once=once)
            if known.hit:
                hits[key] = known.hit
            elif known.once and not once:
                return known.model_copy(update={"once": False, "due_at": known.due_at or NEVER})
            return None

        await self.geocodes.upsert(addresses, note)
        return hits

    async def open(self, due_by: datetime | None = None) -> AsyncIterator[Geocode]:
        """The addresses without a hit, those never tried first."""
        spans = [where(DUE_AT, ">=", NEVER)]
        if due_by:
            # No wait is as long as the second, unless the clock was set back.
            spans = [where(DUE_AT, "<=", due_by), where(DUE_AT, ">", due_by + SLOWEST + CLOCK_SKEW)]
        for span in spans:
            async for entry in self.geocodes.scan(span, order_by=DUE_AT):
                yield entry

    async def mark_hit(self, key: str, hit: Fix) -> None:
        await self.geocodes.update(
            [key], lambda old: Geocode(id=key, address=old.address, hit=hit, is_news=True)
        )

    async def mark_temp(self, key: str, reason: str, policy: Policy) -> None:
        await self._mark(key, "temp", TEMP_WAIT, reason, policy)

    async def mark_nohit(self, key: str, reason: str, policy: Policy) -> None:
        await self._mark(key, "nohit", NOHIT_WAIT, reason, policy)

    async def cleanup_expired(self) -> int:
        now = self._clock()

        def clean(entry: Geocode) -> Geocode | None:
            if entry.is_skipped(now):
                return None
            return entry.model_copy(update={"failure": None, "failed_until": None})

        return len(await self.geocodes.update(await self._failed("<=", now), clean))

    async def clear_all(self) -> int:
        """Make every address that has failed due at once."""
        now = self._clock()
        later = self.geocodes.scan(where(DUE_AT, ">", now), order_by=DUE_AT)
        return await self.clear(await self._failed(">", NEVER) | {e.id async for e in later})

    async def clear(self, keys: Iterable[str]) -> int:
        due = {"failure": None, "failed_until": None, "due_at": self._clock()}
        cleared = await self.geocodes.update(
            keys, lambda entry: None if entry.hit else entry.model_copy(update=due)
        )
        return len(cleared)

    async def count(self, kind: FailureKind, *, expired: bool) -> int:
        return await self.geocodes.count(*_failed(kind, "<=" if expired else ">", self._clock()))

    async def _failed(self, operator: Operator, moment: datetime) -> set[str]:
        return {
            document["id"]
            for kind in get_args(FailureKind)
            async for page in self.geocodes.raw_pages(
                *_failed(kind, operator, moment), order_by="failedUntil"
            )
            for document, _ in page
        }

    async def _mark(
        self, key: str, kind: FailureKind, wait: timedelta, reason: str, policy: Policy
    ) -> None:
        now = self._clock()

        def mark(entry: Geocode) -> Geocode | None:
            if entry.hit:
                return None
            entry.tries += 1
            entry.failure, entry.failed_until, entry.reason = kind, now + wait, reason
            entry.due_at = None if entry.once else now + policy.wait(wait, entry.tries)
            return entry

        await self.geocodes.update([key], mark)


def _failed(kind: FailureKind, operator: Operator, moment: datetime) -> tuple[Filter, Filter]:
    return where("failure", "=", kind), where("failedUntil", operator, moment)
