"""The free survey: lists the ids of each cell that is due, oldest first, and splits full cells."""

import asyncio
from datetime import timedelta

import structlog

from placescout_common.storage.ports import Filter
from placescout_common.storage.table import BATCH, where
from placescout_crawler.google.search import note_seen, probe
from placescout_crawler.google.search_checks import SUSPICIOUS_LENGTH, check_rectangle_is_honoured
from placescout_crawler.google.tick import Tick
from placescout_crawler.grid import CellStatus, GridCell, depth_limit, split
from placescout_crawler.progress import FULL_AT
from placescout_crawler.records import in_status
from placescout_crawler.sighting import Sighting, Standing

EARLY = timedelta(minutes=2)
"""A cell that falls due this soon counts as due, or each survey would slip by a whole tick."""
TWIN_IDS = 52
TWIN_METRES = 100
"""Siblings this small that share `TWIN_IDS` show that splitting no longer separates anything."""

log = structlog.get_logger()


async def hand_back_cells(tick: Tick) -> None:
    """Make cells PENDING again whose survey or merge broke off.

    Only the lease's holder calls this, between surveys, so nobody is working on them. As ticks
    are minutes apart, no cell stays PROCESSING for as long as half an hour.
    """
    cells = tick.records.cells
    async for page in cells.pages(in_status(CellStatus.PROCESSING), order_by="lastProcessedAt"):
        await cells.delete(child for cell in page for child in cell.child_ids)
        await cells.assign((cell.id for cell in page), status=CellStatus.PENDING)


class Survey:
    def __init__(self, tick: Tick) -> None:
        self._tick = tick
        self._cells = tick.records.cells
        max_level = tick.pace.max_level
        self._depth_limit = depth_limit(tick.region) if max_level is None else max_level
        self._full_lists: dict[str, set[str]] = {}
        self._twins: set[str] = set()
        self._checks: dict[str, asyncio.Task[None]] = {}

    async def pending(self) -> None:
        """Survey the cells that are new, or were handed back."""
        while await self._batch(in_status(CellStatus.PENDING)):
            pass

    async def due(self) -> None:
        tick = self._tick
        by_age = tick.started - tick.schedule.survey_interval + EARLY
        before = min(max(by_age, tick.progress.survey_before), tick.started)
        is_due = in_status(CellStatus.COMPLETED), where("lastProcessedAt", "<", before)
        while await self._batch(*is_due):
            await self.pending()

    async def _batch(self, *filters: Filter) -> bool:
        tick = self._tick
        batch = await self._cells.first(*filters, order_by="lastProcessedAt", limit=BATCH)
        if batch:
            tick.meter.begin(
                "Surveying cells", tick.report.cells + await self._cells.count(*filters)
            )
            tick.meter.done = tick.report.cells
            await tick.each(batch, self._survey)
        return bool(batch)

    async def _survey(self, cell: GridCell) -> None:
        """A cell whose requests fail stays PROCESSING, and so out of this tick's way."""
        tick = self._tick
        tick.check()
        cell = await self._cells.amend(cell, status=CellStatus.PROCESSING)
        ids = await probe(tick, cell.query, cell.box)
        if len(ids) >= SUSPICIOUS_LENGTH:
            await self._check_once(cell.query)
        if len(ids) >= FULL_AT and not tick.progress.lists_are_whole:
            tick.progress.lists_are_whole = True
            await tick.save_progress()
        is_full = len(ids) >= tick.progress.full_at
        if is_full and self._may_split(cell, ids):
            await note_seen(tick, cell.query, ids, rough=cell.box)
            await self._split(cell, ids)
        else:
            await note_seen(tick, cell.query, ids)
            await self._complete(cell, ids, overflow=is_full)
        tick.report.cells += 1
        tick.meter.done += 1

    async def _check_once(self, query: str) -> None:
        if query not in self._checks:
            check = check_rectangle_is_honoured(self._tick, query)
            self._checks[query] = asyncio.create_task(check)
        await self._checks[query]

    def _may_split(self, cell: GridCell, ids: list[str]) -> bool:
        if cell.parent_id in self._twins:
            return False
        if cell.sibling_id and max(cell.box.width_metres, cell.box.height_metres) <= TWIN_METRES:
            self._full_lists[cell.id] = set(ids)
            if len(self._full_lists.get(cell.sibling_id, set()).intersection(ids)) >= TWIN_IDS:
                self._twins.add(cell.sibling_id)
                return False
        return cell.level < self._depth_limit

    async def _split(self, cell: GridCell, ids: list[str]) -> None:
        """Children first, then the parent, so that a crash leaves no gap."""
        tick = self._tick
        known = await tick.records.sightings.get_many(cell.found_place_ids + cell.missed_place_ids)
        positions = {key: at for key, sighting in known.items() if (at := sighting.position)}

        def within(child: GridCell, some: list[str]) -> list[str]:
            return [key for key in some if key in positions and child.box.contains(*positions[key])]

        children = split(cell, tick.region)
        for child in children:
            child.found_place_ids = within(child, cell.found_place_ids)
            child.missed_place_ids = within(child, cell.missed_place_ids)
        await self._cells.add(children)
        await self._cells.amend(
            cell,
            status=CellStatus.SPLIT,
            results_count=len(ids),
            found_place_ids=[],
            missed_place_ids=[],
            last_processed_at=tick.now(),
            overflow=False,
            thinned=False,
        )
        tick.report.splits += 1

    async def _complete(self, cell: GridCell, ids: list[str], *, overflow: bool) -> None:
        tick, shown = self._tick, set(ids)
        # A full list leaves shops out by its nature, so nothing is missing from it.
        missed_once = [] if overflow else [i for i in cell.found_place_ids if i not in shown]
        missed_twice = [] if overflow else [i for i in cell.missed_place_ids if i not in shown]
        await tick.records.sightings.update(missed_twice, self._mark_missing)
        await self._cells.amend(
            cell,
            status=CellStatus.COMPLETED,
            results_count=len(ids),
            found_place_ids=ids,
            missed_place_ids=missed_once,
            last_processed_at=tick.now(),
            overflow=overflow,
            thinned=cell.level > 0 and (cell.thinned or bool(missed_twice)),
        )
        if overflow:
            tick.report.overflows += 1
            log.warning("grid.OVERFLOW", cell=cell.id, level=cell.level, box=tuple(cell.box))

    def _mark_missing(self, sighting: Sighting) -> Sighting | None:
        tick = self._tick
        asked_lately = tick.now() - sighting.asked_at < tick.schedule.refresh_interval
        if sighting.standing != Standing.STORED or asked_lately:
            return None
        sighting.standing = Standing.MISSING
        return sighting
