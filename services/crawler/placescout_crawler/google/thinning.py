"""Merges sibling cells that have thinned out, so that surveys take fewer requests."""

from placescout_common.storage.table import where
from placescout_crawler.google.search import note_seen, probe
from placescout_crawler.google.tick import Tick
from placescout_crawler.grid import CellStatus, GridCell

THIN_SHARE = 0.65
"""Of the length at which a cell splits. The gap keeps cells from splitting and merging in turn."""


async def merge_thinned_cells(tick: Tick) -> None:
    cells = tick.records.cells
    while thinned := await cells.first(where("thinned", "=", True)):
        await _merge_with_sibling(tick, thinned[0])
        await cells.assign([thinned[0].id], thinned=False)


async def _merge_with_sibling(tick: Tick, cell: GridCell) -> None:
    cells, thin = tick.records.cells, THIN_SHARE * tick.progress.full_at
    parent = await cells.get(cell.parent_id) if cell.parent_id else None
    if parent is None:
        return
    children = (await cells.get_many(parent.child_ids)).values()
    if any(child.status != CellStatus.COMPLETED for child in children):
        return
    found = list(dict.fromkeys(key for child in children for key in child.found_place_ids))
    missed = [key for child in children for key in child.missed_place_ids if key not in found]
    if len(found) + len(missed) > thin:
        return
    # The parent can reach further beyond the region than its children do.
    ids = await probe(tick, parent.query, parent.box)
    await note_seen(tick, parent.query, ids, rough=parent.box)
    if len(ids) > thin:
        return
    # After a crash in here, handing back the PROCESSING parent deletes the children.
    await cells.assign(
        [parent.id],
        status=CellStatus.PROCESSING,
        results_count=len(found),
        found_place_ids=found,
        missed_place_ids=missed,
        last_processed_at=min(child.last_processed_at for child in children),
    )
    await cells.delete(parent.child_ids)
    await cells.assign([parent.id], status=CellStatus.COMPLETED, thinned=parent.level > 0)
    tick.report.merges += 1
