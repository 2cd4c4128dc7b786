"""Brings the places of imported rows in line with those rows."""

import asyncio
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import structlog
from pydantic import ValidationError

from placescout_addresses.geocoding.cache import IS_NEWS
from placescout_addresses.ground import Point
from placescout_addresses.keeping.doubles import Shops, find_doubles
from placescout_addresses.keeping.rows import ListRow
from placescout_addresses.keeping.shelf import Rows, Shelf
from placescout_addresses.matching.pairs import REACH_METRES
from placescout_common.box import METRES_PER_DEGREE
from placescout_common.merge import Facts, create, merge
from placescout_common.outbox import send_owed
from placescout_common.place import Place
from placescout_common.sources import LIST
from placescout_common.storage.ports import Document
from placescout_common.storage.table import batches, where

NEIGHBOURHOOD_METRES = 2 * REACH_METRES
"""It holds every place that a row can match, and their other suitors."""

log = structlog.get_logger()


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


@dataclass
class _Stock:
    """What the directory holds. The sets are of rows, by how their places are."""

    crawled: Shops = field(default_factory=lambda: Shops({}, {}))
    standing: set[str] = field(default_factory=set)
    stale: set[str] = field(default_factory=set)
    unreadable: set[str] = field(default_factory=set)

    def take(self, places: Iterable[Document], rows: Rows) -> None:
        for place in places:
            if (row := rows.get(place["id"])) is None:
                self.crawled.add(place)
                continue
            if not place.get("excluded"):
                self.standing.add(row.id)
            if not row.is_shown_by(place):
                (self.stale if _is_readable(place) else self.unreadable).add(row.id)


async def settle(shelf: Shelf, rows: Rows) -> Settlement:
    """Compares all rows with all places, so whoever comes after a crash finishes the job."""
    geocodes = shelf.cache.geocodes
    news = [entry.id async for entry in geocodes.scan(IS_NEWS)]
    wanted = await _share_hits(shelf, rows.values())
    await geocodes.assign(news, is_news=None)
    await geocodes.delete(
        [e.id async for e in shelf.cache.open() if not e.once and e.id not in wanted]
    )
    # Taken first, so that a shop which the crawler adds meanwhile calls for another round.
    census, stock = await shelf.census(), _Stock()
    async for page in shelf.directory.places.raw_pages():
        stock.take((place for place, _ in page), rows)
    doubles = await asyncio.to_thread(find_doubles, rows.values(), stock.crawled, stock.standing)
    settlement = Settlement(rows, doubles, stock.crawled.closed)
    await _show(shelf, settlement, stock)
    await shelf.note_settled(rows, census)
    return settlement


async def settle_around(shelf: Shelf, was: ListRow, row: ListRow) -> None:
    """Settles one changed row among its neighbours. What follows for them is left to a tick."""
    wanted = await _share_hits(shelf, [row])
    if was.is_open and (old := was.address.key) not in wanted:
        # Should another row have that address too, the next tick puts it back.
        entry = await shelf.cache.geocodes.get(old)
        await shelf.cache.geocodes.delete([old] if entry and not (entry.hit or entry.once) else [])
    places = await _places_near(shelf, row.point) if row.point else []
    listed = (place["id"] for place in places if place.get("source") == LIST)
    rows, stock = await shelf.rows.get_many(listed) | {row.id: row}, _Stock()
    stock.take(places, rows)
    if own := await shelf.directory.places.get(row.id):
        stock.stale.add(row.id)
        if not own.excluded:
            stock.standing.add(row.id)
    doubles = await asyncio.to_thread(find_doubles, rows.values(), stock.crawled, stock.standing)
    await _show(shelf, Settlement({row.id: row}, doubles), stock)


async def _share_hits(shelf: Shelf, rows: Iterable[ListRow]) -> Collection[str]:
    """Gives open rows their hits, and has the geocoder try the rest. Returns the keys of both."""
    waiting = [(row, row.address.key) for row in rows if row.is_open]
    wanted = {key: row.address for row, key in waiting}
    hits = await shelf.cache.want(wanted)
    await shelf.save(row.locate(hits[key]) for row, key in waiting if key in hits)
    return wanted


async def _places_near(shelf: Shelf, point: Point) -> list[Document]:
    up = NEIGHBOURHOOD_METRES / METRES_PER_DEGREE
    across = up / math.cos(math.radians(point.latitude))
    pages = shelf.directory.places.raw_pages(
        where("latitude", ">=", point.latitude - up),
        where("latitude", "<=", point.latitude + up),
        where("longitude", ">=", point.longitude - across),
        where("longitude", "<=", point.longitude + across),
    )
    return [place async for page in pages for place, _ in page]


async def _show(shelf: Shelf, settlement: Settlement, stock: _Stock) -> None:
    rows, doubles = settlement.rows, settlement.doubles
    await shelf.delete_places([key for key in stock.stale & rows.keys() if not rows[key].point])
    # A double that stands is to be hidden, and any other row that does not is to be shown.
    for batch in batches(
        row.facts(point, is_double=key in doubles)
        for key, row in rows.items()
        if (point := row.point) and key not in stock.unreadable
        if key in stock.stale or (key in stock.standing) == (key in doubles)
    ):
        await _write_places(shelf, {facts.id: facts for facts in batch}, settlement)


async def _write_places(shelf: Shelf, wanted: dict[str, Facts], settlement: Settlement) -> None:
    now = shelf.clock()

    def write(key: str, place: Place | None) -> Place | None:
        if place is None:
            settlement.added.add(key)
            return create(wanted[key], LIST, now, is_opening=False)
        revision = place.pipeline.revision
        if merge(place, wanted[key], now).pipeline.revision > revision:
            settlement.updated.add(key)
            place.fetched_at = now
        return place if place.pipeline.sweep_at else None

    if written := await shelf.directory.places.upsert(wanted, write):
        await send_owed(shelf.directory, list(written.values()))


def _is_readable(place: Document) -> bool:
    """One that another program has broken costs only itself."""
    try:
        return bool(Place.model_validate(place))
    except ValidationError:
        log.warning("lists.unreadable", id=place["id"])
        return False
