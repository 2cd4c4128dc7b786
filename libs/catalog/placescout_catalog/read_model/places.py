"""Finds places: one by its id, or a page of those that match."""

import json
import sqlite3
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

from placescout_catalog.geometry import Point, metres_between
from placescout_catalog.hours import OpenState, Week
from placescout_catalog.read_model.bookmarks import read_bookmark, write_bookmark
from placescout_catalog.read_model.conditions import (
    BY_DISTRICT,
    FEW,
    Conditions,
    chord_from,
    conditions_of,
    numbers_of,
)
from placescout_catalog.read_model.prices import find_currencies
from placescout_catalog.selection import Selection, Sort
from placescout_common.folding import fold
from placescout_common.place import Place

COLUMNS = {
    Sort.NAME: "by_name",
    Sort.RATING: "by_rating",
    Sort.NEWEST: "by_newest",
    Sort.PRICE: "by_price",
    Sort.ID: "id",
}
DEAREST = 1e9
RINGS_METRES = (250, 1000, 2000, 4000, 8000, 16_000, 32_000, 64_000, 128_000)

Row = tuple[int, str | float, str]
"""A place's number, its sort key and its id."""


@dataclass
class Hit:
    json: str
    """The place as it is exported."""
    _point: Point
    _zone: str | None
    _week: str | None

    @cached_property
    def place(self) -> Place:
        return Place.model_validate_json(self.json)

    def metres_from(self, point: Point) -> float:
        return metres_between(self._point, point)

    def state(self, now: datetime) -> OpenState:
        if self._zone is None or self._week is None:
            return OpenState()
        return _state(self._week, self._zone, now.replace(second=0, microsecond=0))


@dataclass
class Page:
    hits: list[Hit]
    total: int
    after: str | None
    """The bookmark for the next page, if there is one."""


def find_place(db: sqlite3.Connection, place_id: str) -> Hit | None:
    row = db.execute("SELECT n FROM places WHERE id = ?", [place_id]).fetchone()
    return _hits(db, row)[0] if row else None


def find_places(
    db: sqlite3.Connection,
    selection: Selection,
    now: datetime,
    limit: int,
    after: str | None = None,
    *,
    with_total: bool = True,
) -> Page:
    """Few matches are sorted. Of many, the first are read off an index."""
    where, order = conditions_of(db, selection, now), selection.order
    total = where.total
    is_in_order = where.way == BY_DISTRICT and order == Sort.NAME
    if total is None:
        sql = f"SELECT n FROM {where.rows} LIMIT {FEW + 1}"
        total, numbers = numbers_of(db, sql, where.values)
        if total <= FEW and not is_in_order:
            where = Conditions().among(numbers)
        elif total > FEW and with_total:
            (total,) = db.execute(f"SELECT count(*) FROM {where.rows}", where.values).fetchone()
    are_few = total <= FEW

    behind = None
    if after:
        # Words that match thousands of places say nothing about their order.
        orders = (order, Sort.NAME) if order == Sort.RELEVANCE else (order,)
        made_in, *behind = read_bookmark(after, *orders)
        order = Sort(made_in)
    elif order == Sort.RELEVANCE and not are_few:
        order = Sort.NAME
    key = _sort_key(db, selection, order)
    if behind:
        where = where.also(f"({key}, id) > (?, ?)", *behind)
    if not (are_few or is_in_order) and key in COLUMNS.values():
        where = replace(where, way=f"INDEXED BY places_{key}")

    def first_rows(where: Conditions) -> list[Row]:
        sql = f"SELECT n, {key}, id FROM {where.rows} ORDER BY 2, 3 LIMIT ?"
        return db.execute(sql, [*where.values, limit + 1]).fetchall()

    rows: list[Row] = []
    if order == Sort.DISTANCE and not are_few and (point := selection.point):
        for metres in RINGS_METRES:
            if len(rows := first_rows(where.within(db, point, metres))) > limit:
                break
    if len(rows) <= limit:
        rows = first_rows(where)
    bookmark = write_bookmark(order, *rows[limit - 1][1:]) if len(rows) > limit else None
    return Page(_hits(db, [row[0] for row in rows[:limit]]), total, bookmark)


def _sort_key(db: sqlite3.Connection, selection: Selection, order: Sort) -> str:
    if order == Sort.PRICE and not selection.currency and len(known := find_currencies(db)) > 1:
        # One currency after the other. Each is spelt in hex, as another program may store any text.
        ranks = (f"WHEN '{name.encode().hex().upper()}' THEN {n}" for n, name in enumerate(known))
        return f"(by_price + {DEAREST} * CASE hex(currency) {' '.join(ranks)} ELSE 0 END)"
    if order == Sort.DISTANCE and (point := selection.point):
        return chord_from(point)
    if order != Sort.RELEVANCE:
        return COLUMNS[order]
    # Folded text holds no quotes.
    words = fold(selection.q or "")
    return f"""(CASE
        WHEN by_name = '{words}' THEN 0
        WHEN instr(by_name, '{words}') = 1 THEN 1
        WHEN instr(by_name, ' {words}') THEN 2
        WHEN instr(by_name, '{words.partition(" ")[0]}') THEN 3
        ELSE 4 END || by_name)"""


def _hits(db: sqlite3.Connection, numbers: list[int]) -> list[Hit]:
    rows = db.execute(
        """SELECT documents.json, latitude, longitude, zone, week FROM json_each(?) AS wanted
        CROSS JOIN places ON places.n = wanted.value CROSS JOIN documents USING (n)
        ORDER BY wanted.key""",
        [json.dumps(numbers)],
    )
    return [Hit(text, Point(lat, lon), zone, week) for text, lat, lon, zone, week in rows]


@lru_cache(maxsize=4096)
def _state(week: str, zone: str, minute: datetime) -> OpenState:
    return Week((start, end) for start, end in json.loads(week)).state(ZoneInfo(zone), minute)
