"""The stored rows, and whether their places are in line with them.

Every change is made under a lease: note that the rows are unsettled, write them, settle.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from placescout_addresses.geocoding.cache import IS_NEWS, Geocode, GeocodeCache
from placescout_addresses.keeping.rows import ListRow
from placescout_addresses.stores import GEOCODES, LIST_ROWS, REPORTS
from placescout_common.clock import Clock, system_clock
from placescout_common.directory import STATE, Directory
from placescout_common.errors import Paused
from placescout_common.place import Status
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
    sizes: dict[str, int] | None = None
    """How many rows each list has. None while that may change."""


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
        async with self._lease(patience):
            await self._note(Settled())
            yield await self.load()

    @asynccontextmanager
    async def changing_one(self, row_id: str) -> AsyncIterator[ListRow | None]:
        """It stays in its lists. The rows remain unsettled until all are compared again."""
        async with self._lease(PATIENCE_SECONDS):
            if row := await self.rows.get(row_id):
                known = await self._settled.get("lists") or Settled()
                await self._note(Settled(sizes=known.sizes))
            yield row

    async def save(self, rows: Iterable[ListRow]) -> None:
        await self.rows.update_in_hand(rows, lambda row: row)

    async def remove(self, ids: Collection[str]) -> None:
        await self.delete_places(ids)
        await self.rows.delete(ids)

    async def needs_settling(self) -> bool:
        if await self.cache.geocodes.first(IS_NEWS):
            return True
        settled = await self._settled.get("lists")
        if settled and settled.census is None:
            return True
        if not await self.rows.first():
            return False
        return settled is None or settled.census != await self.census()

    async def note_settled(self, rows: Rows, census: list[int]) -> None:
        await self._note(Settled(census=census, sizes=_sizes(rows)))

    async def sizes(self) -> dict[str, int]:
        known = await self._settled.get("lists") or Settled()
        return _sizes(await self.load()) if known.sizes is None else known.sizes

    async def delete_places(self, ids: Iterable[str]) -> None:
        """With their events, which quote them, and whose ids a later place would use again."""
        for batch in batches(ids):
            places = await self.directory.places.get_many(batch)
            await self.directory.events.delete(
                f"{place.id}:{revision}"
                for place in places.values()
                for revision in range(2, place.pipeline.revision + 1)
            )
            await self.directory.places.delete(places)

    async def census(self) -> list[int]:
        """It changes when a place is added or deleted, or stops being shown as open."""
        places = self.directory.places
        shown = where("status", "=", Status.OPEN), where("excluded", "=", False)
        return [await places.count(where("status", ">", "")), await places.count(*shown)]

    async def _note(self, settled: Settled) -> None:
        await self._settled.upsert(["lists"], lambda *_: settled)

    @asynccontextmanager
    async def _lease(self, patience: float) -> AsyncIterator[None]:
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
            yield


def _sizes(rows: Rows) -> dict[str, int]:
    return Counter(name for row in rows.values() for name in row.lists)
