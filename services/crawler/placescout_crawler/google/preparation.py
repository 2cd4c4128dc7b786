"""Sets up the grid and the sightings for a new or changed definition. It can be repeated."""

import structlog

from placescout_common.clock import NEVER
from placescout_common.merge import Facts, merge
from placescout_common.place import Place
from placescout_crawler.definition import Definition
from placescout_crawler.google.tick import Tick
from placescout_crawler.grid import id_prefix, roots
from placescout_crawler.progress import FULL_AT
from placescout_crawler.sighting import Sighting, Standing

log = structlog.get_logger()


async def prepare(tick: Tick) -> None:
    definition, progress, cells = tick.definition, tick.progress, tick.records.cells
    previous = progress.prepared_for
    if definition.same_as(previous):
        return
    prefixes = tuple(id_prefix(definition, query) for query in definition.queries)
    async for page in cells.pages():
        await cells.delete(cell.id for cell in page if not cell.id.startswith(prefixes))
    for query in definition.queries:
        await cells.add(roots(definition, query, tick.region))
    if previous:
        await _review_sightings(tick, previous)
        if previous.grid != definition.grid:
            progress.full_at = FULL_AT
        if not set(definition.fields) <= set(previous.fields):
            progress.refresh_before = tick.started
    progress.prepared_for = definition
    progress.baseline = True
    progress.cut_checked_at = NEVER
    await tick.save_progress()
    log.info("grid.prepared", version=definition.grid_version, queries=definition.queries)


def _retire(place: Place) -> Place:
    place.pipeline.retired = True
    place.index_photos()
    return place


async def _review_sightings(tick: Tick, previous: Definition) -> None:
    definition, sightings = tick.definition, tick.records.sightings
    new_region = previous.region_id != definition.region_id

    def is_void(sighting: Sighting) -> bool:
        if sighting.query not in definition.queries:
            return True
        if sighting.position is None:
            return new_region
        return tick.region.contains(*sighting.position) == (sighting.standing == Standing.OUTSIDE)

    def exclude(place: Place) -> Place:
        return merge(place, Facts(place.id, {"excluded": True}), tick.now())

    async for page in sightings.pages():
        void = [sighting.id for sighting in page if is_void(sighting)]
        await tick.records.directory.places.update(void, _retire)
        await sightings.delete(void)
        accepted = {s.id: definition.accepts(s.types) for s in page if not is_void(s)}
        ruled_out = [
            s.id
            for s in page
            if s.standing in (Standing.STORED, Standing.MISSING) and accepted.get(s.id) is False
        ]
        let_in = [s.id for s in page if s.standing == Standing.UNWANTED and accepted.get(s.id)]
        await tick.records.directory.places.update(ruled_out, exclude)
        await sightings.assign(ruled_out, standing=Standing.UNWANTED, recheck_at=None)
        await sightings.assign(let_in, standing=Standing.WANTED)
