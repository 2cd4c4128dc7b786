"""Brings the stored places in line with a reading, and writes only those that need it."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog

from placescout_common.directory import Directory
from placescout_common.merge import Facts, create, merge
from placescout_common.place import Place, Status
from placescout_common.sources import OSM
from placescout_common.storage.table import batches
from placescout_crawler.definition import Definition
from placescout_crawler.osm.closing import has_lasted, is_mass, is_same_extent, within_sight
from placescout_crawler.osm.elements import Element, Reading
from placescout_crawler.osm.facts import facts_of
from placescout_crawler.osm.identity import Known, identify
from placescout_crawler.osm.source import shops_in, wanted_elements
from placescout_crawler.osm.twins import Shop
from placescout_crawler.progress import Hold, Progress
from placescout_crawler.region import Region
from placescout_crawler.report import Meter, Report

SAME_SPOT_DEGREES = 1e-6
"""Overpass and an extract may round the middle of a building differently."""
NO_POSITION = "Their nodes are not in the data, or the extract is not sorted."
UNTIL_THE_NEXT_READING = timedelta(days=36_500)

log = structlog.get_logger()


@dataclass
class Intake:
    """One pass. It changes `progress` and `report`, and can be repeated after a crash."""

    directory: Directory
    definition: Definition
    region: Region
    progress: Progress
    report: Report
    meter: Meter
    now: datetime
    confirm_before: datetime
    """An unchanged shop is written only if its `fetched_at` is older than this."""

    async def take(self, reading: Reading, *, insists: bool) -> None:
        """An operator who `insists` has the shops closed that are on hold."""
        progress, state = self.progress, self.progress.osm
        elements = wanted_elements(reading, self.definition.tags or ())
        shops = shops_in(self.region, elements)
        places = self.directory.places.scan()
        stored = [Known.of(place) async for place in places if place.source == OSM]
        found = identify(shops, stored)
        unseen = [place for place in found.unseen if place.status.in_business]

        kept = sum(place.id in found.shops for place in stored)
        lost = [p for p in unseen if not p.retired and p.fetched_at >= state.extent_since]
        is_edition = is_same_extent(state.extent, reading.extent, lost, len(shops) - kept, kept)
        is_redefined = not _same_shops(progress.prepared_for, self.definition)
        if is_redefined or not is_edition:
            progress.baseline, progress.hold, state.extent_since = True, None, self.now
        state.extent = reading.extent
        self.confirm_before = max(self.confirm_before, state.extent_since)

        await self._store(found.shops)
        for twin, place_id in found.absorbed.items():
            await self._end([twin], status=Status.OBSOLETE, moved_to=place_id)

        left = [p for p in unseen if p.retired or (is_redefined and not self._is_still_meant(p))]
        await self.directory.places.update((p.id for p in left if not p.retired), _retire)
        tended = set(unseen).difference(left)
        unconfirmed = await self._close(tended, elements, reading, len(shops), insists=insists)

        self.report.outside = sum(
            not self.region.contains(*element.position) for element in elements if element.position
        )
        if unplaced := [e.page or e.place_id for e in elements if e.position is None]:
            self.report.malformed = len(unplaced)
            log.warning("crawl.without_position", objects=unplaced[:20], cause=NO_POSITION)
        state.left_over, state.unconfirmed = len(left), unconfirmed
        progress.size.shops = len(shops) + unconfirmed + progress.vanished_shops(self.now)
        progress.prepared_for, progress.baseline = self.definition, False

    def _is_still_meant(self, place: Known) -> bool:
        before, tags = self.progress.prepared_for, self.definition.tags or ()
        has_same_tags = before is not None and set(before.tags or ()) <= set(tags)
        return has_same_tags and self.region.contains(*place.position)

    async def _store(self, shops: dict[str, Shop]) -> None:
        revisions: dict[str, int] = {}

        def write(place_id: str, place: Place | None) -> Place | None:
            facts = Facts(place_id, facts_of(shops[place_id], self.now.year).fields)
            if place is None:
                return create(facts, OSM, self.now, is_opening=not self.progress.baseline)
            revisions[place_id] = place.pipeline.revision
            stored_at = place.latitude, place.longitude
            if math.dist(shops[place_id].position, stored_at) < SAME_SPOT_DEGREES:
                del facts.fields["latitude"], facts.fields["longitude"]
            facts.fields["moved_to"] = None
            is_due = place.pipeline.retired or place.fetched_at < self.confirm_before
            place.pipeline.retired, place.fetched_at = False, self.now
            merge(place, facts, self.now)
            return place if is_due or place.pipeline.revision != revisions[place_id] else None

        self.meter.begin("Storing shops", len(shops))
        for ids in batches(shops):
            for place in (await self.directory.places.upsert(ids, write)).values():
                if place.id not in revisions:
                    self.report.new += 1
                elif place.pipeline.revision != revisions[place.id]:
                    self.report.updated += 1
            self.meter.done += len(ids)

    async def _close(
        self,
        unseen: set[Known],
        elements: list[Element],
        reading: Reading,
        remaining: int,
        *,
        insists: bool,
    ) -> int:
        """Gives the number of shops of which the reading says nothing."""
        progress, mapped = self.progress, {e.page: e for e in elements if e.page}
        still_mapped = {place: mapped[place.page] for place in unseen if place.page in mapped}
        moved = [place.id for place, element in still_mapped.items() if element.position]
        await self._end(moved, status=Status.MOVED)

        lacking = sorted(unseen.difference(still_mapped), key=lambda place: place.id)
        vanished = within_sight(lacking, reading, progress.osm.extent_since)
        since = progress.hold.since if progress.hold else self.now
        is_believed = progress.hold is not None and (
            insists or has_lasted(self.now - since, len(vanished), remaining)
        )
        if is_mass(len(vanished), remaining) and not is_believed:
            until = self.now + UNTIL_THE_NEXT_READING
            progress.hold = Hold(noticed_by="survey", shops=len(vanished), since=since, until=until)
            log.error("crawl.mass_vanishing", shops=len(vanished), noticed_by="survey")
        else:
            progress.hold = None
            await self._end([place.id for place in vanished], status=Status.CLOSED)
        return len(unseen) - len(moved) - len(vanished)

    async def _end(self, ids: list[str], **fields: object) -> None:
        def end(place: Place) -> Place:
            place.fetched_at = self.now
            return merge(place, Facts(place.id, fields), self.now)

        self.report.closed += len(await self.directory.places.update(ids, end))


def _same_shops(before: Definition | None, now: Definition) -> bool:
    return before is not None and (before.tags, before.region_id) == (now.tags, now.region_id)


def _retire(place: Place) -> Place:
    place.pipeline.retired = True
    return place
