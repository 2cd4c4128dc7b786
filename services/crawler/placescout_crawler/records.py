"""The crawler's own stores, beside those of the directory."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from placescout_common.directory import STATE, Directory
from placescout_common.errors import BadInput, Failure
from placescout_common.storage.ports import Blobs, Container, Filter
from placescout_common.storage.table import Record, Table, where
from placescout_crawler.definition import FORMAT_VERSION, Definition, Wish, define
from placescout_crawler.grid import CellStatus, GridCell
from placescout_crawler.progress import Progress
from placescout_crawler.region import Region
from placescout_crawler.sighting import Sighting, Standing

GRID_CELLS = Container(
    "GridCells", indexes=(("status", "lastProcessedAt"), ("overflow",), ("thinned",))
)
SIGHTINGS = Container("Sightings", indexes=(("standing", "fetchedAt"),))
REGIONS = "regions"
LEASE = "crawler"
"""Held for the length of a tick, and by whatever no tick may run beside."""


class Restore(Record):
    """Marks a store into which a backup is being restored."""

    id: str = "restore"
    backup_id: str


def in_status(status: CellStatus) -> Filter:
    return where("status", "=", status)


def in_standing(standing: Standing) -> Filter:
    return where("standing", "=", standing)


@dataclass(frozen=True)
class Records:
    directory: Directory
    cells: Table[GridCell]
    sightings: Table[Sighting]
    _definitions: Table[Definition]
    _progress: Table[Progress]
    _restores: Table[Restore]
    _regions: Blobs
    _loaded_regions: dict[str, Region] = field(default_factory=dict)

    @classmethod
    async def open(cls, directory: Directory) -> "Records":
        backend = directory.backend
        state = await backend.documents(STATE)
        return cls(
            directory,
            Table(await backend.documents(GRID_CELLS), GridCell),
            Table(await backend.documents(SIGHTINGS), Sighting),
            Table(state, Definition),
            Table(state, Progress),
            Table(state, Restore),
            await backend.blobs(REGIONS),
        )

    async def definition(self) -> Definition | None:
        definition = await self._definitions.get("definition")
        if definition and definition.format_version > FORMAT_VERSION:
            raise BadInput(
                f"This directory has format {definition.format_version}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade placescout."
            )
        return definition

    async def existing_definition(self) -> Definition:
        definition = await self.definition()
        if definition is None:
            raise BadInput("This directory has no region and query yet. Run `placescout crawl`.")
        return definition

    async def region(self, definition: Definition) -> Region:
        if definition.region_id not in self._loaded_regions:
            data = await self._regions.get(definition.region_id)
            if data is None:
                raise Failure(f"The directory has lost its file regions/{definition.region_id}.")
            self._loaded_regions[definition.region_id] = Region.from_bytes(data)
        return self._loaded_regions[definition.region_id]

    async def define(self, wish: Wish, *, keep_if_in_use: bool = False) -> Definition:
        """Store the definition that follows from a wish. The next tick acts on it."""
        stored = await self.definition()
        if stored is None and await self._restores.get("restore"):
            raise BadInput(
                "A restore into this store is unfinished. Run `placescout restore` again."
            )
        stored_region = await self.region(stored) if stored else None
        in_use = bool(await self.directory.places.first())
        try:
            new = define(wish, stored, stored_region)
        except BadInput:
            if in_use or stored is None:
                raise
            # Nothing has been bought, so a mistyped first attempt can simply be corrected.
            new = define(replace(wish, replace=True), stored.for_source(wish.source), stored_region)
        if new.same_as(stored):
            return new
        if in_use and keep_if_in_use:
            raise BadInput(
                "These options would change a directory that holds places, and its next tick "
                "would buy accordingly. Estimate them in another --data-dir."
            )
        region = wish.region or wish.default_region
        if new.region_id == region.id:
            await self._regions.put(region.id, region.to_bytes())

        def unless_overtaken(_: str, current: Definition | None) -> Definition | None:
            return new if current == stored else None

        if await self._definitions.upsert([new.id], unless_overtaken):
            return new
        return await self.define(wish, keep_if_in_use=keep_if_in_use)

    async def begin_restore(self, backup_id: str) -> None:
        """Only into an empty store, or to go on with the same backup. Nothing is overwritten."""
        begun = await self._restores.get("restore")
        has_places = await self.directory.places.first()
        if begun and begun.backup_id == backup_id and has_places:
            return
        if has_places:
            raise BadInput(
                "This store already holds places. Restore into an empty one: "
                "another --data-dir, or another Cosmos database."
            )
        await self._restores.upsert(["restore"], lambda *_: Restore(backup_id=backup_id))
        # A crawler that was started too early has surveyed, but stored nothing that was paid for.
        await self._definitions.delete(["definition"])
        await self.cells.clear()
        await self.sightings.clear()

    async def finish_restore(self, definition: Definition | None, progress: Progress) -> None:
        await self.save(progress)
        await self._definitions.add([definition] if definition else [])
        await self._restores.delete(["restore"])

    async def progress(self) -> Progress:
        return await self._progress.get("progress") or Progress()

    async def save(self, progress: Progress) -> None:
        """Only the holder of the lease writes this."""
        in_hand = {progress.id: progress} if progress.etag else {}
        await self._progress.upsert_in_hand([progress.id], in_hand, lambda *_: progress)

    async def oldest_survey(self) -> datetime | None:
        cells = await self.cells.first(in_status(CellStatus.COMPLETED), order_by="lastProcessedAt")
        return cells[0].last_processed_at if cells else None

    async def oldest_fetch(self) -> datetime | None:
        shops = await self.sightings.first(in_standing(Standing.STORED), order_by="fetchedAt")
        return shops[0].fetched_at if shops else None

    async def leaves(self, query: str | None = None) -> list[GridCell]:
        """The surveyed cells, in the order of their ids."""
        cells = self.cells.scan(in_status(CellStatus.COMPLETED), order_by="lastProcessedAt")
        return sorted([c async for c in cells if query in (None, c.query)], key=lambda c: c.id)
