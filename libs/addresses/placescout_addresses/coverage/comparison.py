"""Counts what a directory and another collection share."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from placescout_addresses.coverage.report import Coverage, Entry, Obstacle, Report
from placescout_addresses.ground import Ground, Point
from placescout_addresses.keeping.doubles import Shops, Spots, pair_off
from placescout_addresses.matching import Spot, estimate_total
from placescout_common.merge import Facts
from placescout_common.place import Place, Status
from placescout_common.sources import CREDITS, LIST, OSM, SIMULATOR
from placescout_common.storage.table import Table

UNNAMED_SHARE = 0.02
"""Of the overlap. Fewer missed pairs than this hardly move the estimate."""
OBSTACLES: dict[Obstacle, str] = {
    "same_source": "this directory is itself from OpenStreetMap, so the comparison shows only what "
    "has changed since the crawl. Compare it with a list",
    "simulated": "this directory is simulated, and OpenStreetMap is not",
    "own_list": "the directory was made from this very list",
    "disjoint": "the two have no place in common",
}


class Holdings(NamedTuple):
    crawled: Shops
    imported: Shops


async def holdings_of(places: Table[Place]) -> Holdings:
    holdings = Holdings(Shops({}, {}), Shops({}, {}))
    async for page in places.raw_pages():
        for place, _ in page:
            (holdings.imported if place.get("source") == LIST else holdings.crawled).add(place)
    return holdings


def osm_entries(shops: Iterable[Facts]) -> list[Entry]:
    return [
        Entry(
            name=shop.fields.get("name"),
            address=shop.fields.get("formatted_address"),
            latitude=shop.position[0],
            longitude=shop.position[1],
            source_uri=shop.fields.get("source_uri"),
        )
        for shop in shops
        if shop.position and Status(shop.fields.get("status", Status.OPEN)).in_business
    ]


def compare(
    holdings: Holdings,
    entries: Sequence[Entry],
    source: str,
    ground: Ground,
    now: datetime,
    *,
    is_imported: bool = False,
) -> Report:
    """Imported places say nothing about a crawl, so they count only where there has been none."""
    is_crawled = ground.source is not None
    own = holdings.crawled if is_crawled else holdings.imported
    here = _inside(own.in_business, ground)
    inside = [entry for entry in entries if ground.covers(Point(entry.latitude, entry.longitude))]
    left = {str(i): Spot(e.name, e.latitude, e.longitude) for i, e in enumerate(inside)}
    # A shop on the border may have its two points on either side of it.
    both = pair_off(left, own.in_business)
    closed = pair_off(left, own.closed)
    imported = pair_off(left, holdings.imported.in_business) if is_crawled else {}
    for index, entry in enumerate(inside):
        entry.place_id = both.get(str(index))
        entry.closed_place_id = closed.get(str(index))
        entry.imported_place_id = imported.get(str(index))
    only_here = sorted(here.keys() - both.values())
    coverage = Coverage(
        at=now,
        source=source,
        credit=CREDITS[source].text,
        both=len(both),
        only_here=len(only_here),
        only_there=len(inside) - len(both),
        closed=len(closed),
        imported=len(imported),
        outside=len(entries) - len(inside),
    )
    if not is_crawled:
        coverage.notes.append("There has been no crawl, so imported lists stand for the directory.")
    coverage.obstacle = _obstacle(coverage, ground, is_own=is_imported and not is_crawled)
    if coverage.obstacle:
        coverage.notes.append(f"There is no estimate: {OBSTACLES[coverage.obstacle]}.")
    else:
        # A listed shop that is known to have closed is none that the crawl has missed.
        there = len(inside) - len(closed)
        coverage.estimate = estimate_total(len(both) + len(only_here), there, len(both))
        coverage.notes += _about_the_unnamed([here[key] for key in only_here], left, len(both))
    return Report(coverage=coverage, only_here=only_here, entries=inside)


def _about_the_unnamed(only_here: list[Spot], only_there: Spots, both: int) -> list[str]:
    """Each pair that is missed counts as two places, and makes the overlap look smaller."""
    unnamed = sum(not spot.name for spot in (*only_here, *only_there.values()))
    if min(unnamed, len(only_here), len(only_there)) <= both * UNNAMED_SHARE:
        return []
    return [
        f"Among the places on one side only are {unnamed:,} without a name. Such places are "
        "hard to pair: if some are in both after all, the estimate is too high."
    ]


def _inside(spots: Spots, ground: Ground) -> Spots:
    return {k: s for k, s in spots.items() if ground.covers(Point(s.latitude, s.longitude))}


def _obstacle(coverage: Coverage, ground: Ground, *, is_own: bool) -> Obstacle | None:
    if ground.source == coverage.source == OSM:
        return "same_source"
    if ground.source == SIMULATOR and coverage.source == OSM:
        return "simulated"
    if is_own:
        return "own_list"
    return None if coverage.both else "disjoint"
