"""The stored rows, and the one step that brings their places in line with them.

Every change is made under a lease: note that the rows are unsettled, write them, settle. Settling
compares everything, so whoever comes after a crash finishes the job.
"""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace

from placescout_addresses.geocoding.cache import IS_NEWS, Geocode, GeocodeCache
from placescout_addresses.keeping.doubles import Shops, find_doubles
from placescout_addresses.keeping.rows import ListRow
from placescout_addresses.stores import GEOCODES, LIST_ROWS, REPORTS
from placescout_common.clock import Clock, system_clock
from placescout_common.directory import STATE, Directory
from placescout_common.errors import Paused
from placescout_common.merge import Facts, create, merge
from placescout_common.outbox import send_owed
from placescout_common.place import Place, Status
from placescout_common.sources import LIST
from placescout_common.storage.ports import Blobs, LeaseHeld
from placescout_common.storage.table import Record, Table, batches, where

LEASE = "lists"
LEASE_POLL_SECONDS = 0.1
PATIENCE_SECONDS = 30

Rows = dict[str, ListRow]


class ListsBusy(Paused):
    pass


class Settled(Record):
    id: str = "lists"
    census: list[int] | None = None
    """How many places there were when the rows were last settled. None while they are not."""


@dataclass
class Settlement:
    rows: Rows
    doubles: dict[str, str] = field(default_factory=dict)
    closed: Collection[str] = ()
    """The crawled places that are out of business."""
    added: set[str] = field(default_factory=set)
    updated: set[str] = field(default_factory=set)

    def followed_by(self, later: "Settlement") -> "Settlement":
        return replace(later, added=self.added | later.added, updated=self.updated | later.updated)


@dataclass(frozen=True)
class Shelf:
    directory: Directory
    rows: Table[ListRow]
    cache: GeocodeCache
    reports: Blobs
    clock: Clock
    _settled: Table[Settled]

    @classmethod
    async def open(cls, directory: Directory, clock: Clock = system_clock) -> "Shelf":
        backend = directory.backend
        return cls(
            directory,
            Table(await backend.documents(LIST_ROWS), ListRow),
            GeocodeCache(Table(await backend.documents(GEOCODES), Geocode), clock),
            await backend.blobs(REPORTS),
            clock,
            Table(await backend.documents(STATE), Settled),
        )

    async def load(self) -> Rows:
        return {row.id: row async for row in self.rows.scan()}

    @asynccontextmanager
    async def changing(self, patience: float = PATIENCE_SECONDS) -> AsyncIterator[Rows]:
        """All rows, for the holder to change, `save` and `settle`."""
        async with AsyncExitStack() as stack:
            deadline = asyncio.get_running_loop().time() + patience
            while True:
                try:
                    await stack.enter_async_context(self.directory.backend.lease(LEASE))
                    break
                except LeaseHeld:
                    if asyncio.get_running_loop().time() >= deadline:
                        raise ListsBusy("Another import is under way. Try again soon.") from None
                    await asyncio.sleep(LEASE_POLL_SECONDS)
            await self._note(None)
            yield await self.load()

    async def save(self, rows: Iterable[ListRow]) -> None:
        await self.rows.update_in_hand(rows, lambda row: row)

    async def remove(self, ids: Collection[str]) -> None:
        await self._delete_places(ids)
        await self.rows.delete(ids)

    async def needs_settling(self) -> bool:
        if await self.cache.geocodes.first(IS_NEWS):
            return True
        settled = await self._settled.get("lists")
        if settled and settled.census is None:
            return True
        if not await self.rows.first():
            return False
        return settled is None or settled.census != await self._census()

    async def settle(self, rows: Rows) -> Settlement:
        await self._share_hits(rows)
        # Taken first, so that a shop which the crawler adds meanwhile calls for another round.
        census = await self._census()
        crawled, standing, stale = Shops({}, {}), set[str](), set[str]()
        async for page in self.directory.places.raw_pages():
            for place, _ in page:
                if (row := rows.get(place["id"])) is None:
                    crawled.add(place)
                    continue
                if not place["excluded"]:
                    standing.add(row.id)
                if not row.is_shown_by(place) or place["pipeline"]["sweepAt"]:
                    stale.add(row.id)
        doubles = await asyncio.to_thread(find_doubles, rows.values(), crawled, standing)
        settlement = Settlement(rows, doubles, crawled.closed)
        await self._delete_places([key for key in stale if rows[key].point is None])
        # A double that stands is to be hidden, and any other row that does not is to be shown.
        for batch in batches(
            row.facts(point, is_double=key in doubles)
            for key, row in rows.items()
            if (point := row.point) and (key in stale or (key in standing) == (key in doubles))
        ):
            await self._write_places({facts.id: facts for facts in batch}, settlement)
        await self._note(census)
        return settlement

    async def _share_hits(self, rows: Rows) -> None:
        """Give open rows their hits, and keep on the geocoder's list just what they still need."""
        geocodes = self.cache.geocodes
        news = [entry.id async for entry in geocodes.scan(IS_NEWS)]
        waiting = [(row, row.address.key) for row in rows.values() if row.is_open]
        wanted = {key: row.address for row, key in waiting}
        hits = await self.cache.want(wanted)
        await self.save(row.locate(hits[key]) for row, key in waiting if key in hits)
        await geocodes.assign(news, is_news=None)
        await geocodes.delete(
            [e.id async for e in self.cache.open() if not e.once and e.id not in wanted]
        )

    async def _write_places(self, wanted: dict[str, Facts], settlement: Settlement) -> None:
        now = self.clock()

        def write(key: str, place: Place | None) -> Place | None:
            if place is None:
                settlement.added.add(key)
                return create(wanted[key], LIST, now, is_opening=False)
            revision = place.pipeline.revision
            if merge(place, wanted[key], now).pipeline.revision > revision:
                settlement.updated.add(key)
                place.fetched_at = now
            return place if place.pipeline.sweep_at else None

        if written := await self.directory.places.upsert(wanted, write):
            await send_owed(self.directory, list(written.values()))

    async def _delete_places(self, ids: Iterable[str]) -> None:
        """With their events, which quote them, and whose ids a later place would use again."""
        for batch in batches(ids):
            places = await self.directory.places.get_many(batch)
            await self.directory.events.delete(
                f"{place.id}:{revision}"
                for place in places.values()
                for revision in range(2, place.pipeline.revision + 1)
            )
            await self.directory.places.delete(places)

    async def _census(self) -> list[int]:
        """It changes when a place is added or deleted, or stops being shown as open."""
        places = self.directory.places
        shown = where("status", "=", Status.OPEN), where("excluded", "=", False)
        return [await places.count(where("status", ">", "")), await places.count(*shown)]

    async def _note(self, census: list[int] | None) -> None:
        await self._settled.upsert(["lists"], lambda *_: Settled(census=census))
