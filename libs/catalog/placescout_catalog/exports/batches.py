"""Reads what an export holds, a question for each batch, so a slow download holds nothing up."""

import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from placescout_catalog.analyses import Known, current_analysis, without_outdated
from placescout_catalog.exports import opened_or_closed
from placescout_catalog.exports.order import Order
from placescout_catalog.public import public_facts, public_json
from placescout_catalog.read_model.changes import Change, find_changes
from placescout_catalog.read_model.places import find_places
from placescout_catalog.read_model.readers import Readers
from placescout_catalog.selection import Sort
from placescout_catalog.unreadable import readable
from placescout_common.analysis import analysis_of
from placescout_common.place import Place
from placescout_common.storage.ports import Document
from placescout_common.storage.table import Table

BATCH = 500
ZONE_SAMPLE = 1000

Batch = list[str] | list[Change] | list[Document]
"""Places as JSON, changes, or ready rows."""


async def all_stored(
    places: Table[Place], order: Order, now: datetime, readers: Callable[[], Awaitable[Readers]]
) -> AsyncIterator[Batch]:
    """For an order that selects nothing. It needs the read model only to judge write-ups."""
    known: Known = {}

    async def whole(place: Place) -> str:
        if place.ai_analysis and analysis_of(place):
            ask = (await readers()).in_bulk.ask
            if not await ask(current_analysis, place, now.date(), known):
                place.ai_analysis = None
        return public_json(place)

    async for page in places.raw_pages():
        shown = (place for place in readable(page, Place) if not place.excluded)
        yield [await whole(p) for p in shown] if order.is_whole else list(map(public_facts, shown))


def all_found(readers: Readers, order: Order, now: datetime) -> AsyncIterator[Batch]:
    read = _events if order.is_of_events else _places
    return read(readers.in_bulk, order.of_any_status(), now)


def find_zone(db: sqlite3.Connection) -> tzinfo:
    """The directory's own time is that of most of its shops."""
    zones = db.execute(
        f"""SELECT json_extract(json, '$.timeZone') AS zone
        FROM (SELECT json FROM documents LIMIT {ZONE_SAMPLE})
        WHERE zone NOT NULL GROUP BY zone ORDER BY count(*) DESC, zone"""
    )
    for (name,) in zones:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(name)
    return UTC


async def _places(readers: Readers, order: Order, now: datetime) -> AsyncIterator[Batch]:
    sort = order.sort or (Sort.DISTANCE if order.near else Sort.ID)
    order = order.model_copy(update={"sort": sort})
    known: Known = {}

    def batch(db: sqlite3.Connection, after: str | None) -> tuple[Batch, str | None]:
        page = find_places(db, order, now, BATCH, after, with_total=False)
        hits = without_outdated(db, page.hits, now.date(), known) if order.is_whole else page.hits
        return [hit.json for hit in hits], page.after

    async for each in _all(readers, batch):
        yield each


async def _events(readers: Readers, order: Order, now: datetime) -> AsyncIterator[Batch]:
    zone, successors = await readers.ask(find_zone), set[str]()
    order = order.in_zone(zone, now)
    if order.opened_or_closed:
        order = order.model_copy(update={"kind": opened_or_closed.KINDS})
        successors = await readers.ask(opened_or_closed.find_successors)

    def batch(db: sqlite3.Connection, after: str | None) -> tuple[Batch, str | None]:
        page = find_changes(db, order, order, now, BATCH, after, with_total=False)
        if order.changes:
            return page.changes, page.after
        return opened_or_closed.rows_of(db, page.changes, successors, zone), page.after

    async for each in _all(readers, batch):
        yield each


async def _all(
    readers: Readers, question: Callable[[sqlite3.Connection, str | None], tuple[Batch, str | None]]
) -> AsyncIterator[Batch]:
    batch, after = await readers.ask(question, None)
    yield batch
    while after:
        batch, after = await readers.ask(question, after)
        yield batch
