"""Turns a selection into SQL on the table `places`."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from placescout_catalog.geometry import Point, squared_chord
from placescout_catalog.hours import local_time, minute_of_week
from placescout_catalog.read_model.prices import find_currency
from placescout_catalog.read_model.terms import ANY_OF_BITS, STATUS_CODES, search_expression
from placescout_catalog.selection import Selection, read_boxes
from placescout_common.box import Box
from placescout_common.folding import fold
from placescout_common.place import DAY_MINUTES

FEW = 2000
"""Up to this many rows are fetched by number. For more, reading an index through is faster."""
BY_NUMBER = "NOT INDEXED"
BY_FACTS = "INDEXED BY places_facts"
BY_RATING = "INDEXED BY places_rated"
BY_DISTRICT = "INDEXED BY places_district"


@dataclass(frozen=True)
class Conditions:
    tests: tuple[str, ...] = ()
    values: tuple[object, ...] = ()
    way: str = BY_FACTS
    """The fastest way to the matches. SQLite cannot tell, as it never sees how many there are."""
    total: int | None = None
    """How many match, where that is known already."""

    def __str__(self) -> str:
        return " AND ".join(self.tests)

    @property
    def rows(self) -> str:
        return f"places {self.way} WHERE {self}"

    def also(self, test: str, *values: object) -> "Conditions":
        return Conditions((*self.tests, test), (*self.values, *values), self.way)

    def rather(self, way: str) -> "Conditions":
        """Unless a narrower way has been found."""
        return replace(self, way=way) if self.way == BY_FACTS else self

    def among(self, numbers: str) -> "Conditions":
        narrowed = self.also("n IN (SELECT value FROM json_each(?))", f"[{numbers}]")
        return replace(narrowed, way=BY_NUMBER)

    def inside(self, db: sqlite3.Connection, boxes: Sequence[Box]) -> "Conditions":
        """Boxes side by side. The R*Tree rounds outward, so the exact test is made in any case."""
        tree = "SELECT n FROM points WHERE east >= ? AND north >= ? AND west <= ? AND south <= ?"
        sql = f"{' UNION ALL '.join([tree] * len(boxes))} LIMIT {FEW + 1}"
        count, numbers = numbers_of(db, sql, [edge for box in boxes for edge in box])
        across = " OR ".join(["longitude BETWEEN ? AND ?"] * len(boxes))
        edges = [*boxes[0].span(1), *(edge for box in boxes for edge in box.span(0))]
        where = self.among(numbers) if count <= FEW else self
        return where.also(f"latitude BETWEEN ? AND ? AND ({across})", *edges)

    def within(self, db: sqlite3.Connection, point: Point, metres: float) -> "Conditions":
        near = self.inside(db, point.surroundings(metres))
        return near.also(f"{chord_from(point)} <= ?", squared_chord(metres))


def conditions_of(db: sqlite3.Connection, selection: Selection, now: datetime) -> Conditions:
    where = _of_kind(db, selection)
    if selection.q:
        sql = "SELECT rowid AS n FROM words WHERE words MATCH ?"
        count, numbers = numbers_of(db, sql, [search_expression(selection.q, selection.statuses)])
        total = count if len(where.tests) == 1 else None  # The words know only the status.
        where = (
            where.among(numbers) if count <= FEW else where.also(_is_marked("n"), _marks(numbers))
        )
        where = replace(where, total=total)
    if selection.bbox:
        where = where.inside(db, read_boxes(selection.bbox))
    if (point := selection.point) and selection.radius:
        where = where.within(db, point, selection.radius)
    if selection.district:
        where = where.also("district = ?", fold(selection.district)).rather(BY_DISTRICT)
    if selection.min_rating is not None:
        where = where.also("rating >= ?", selection.min_rating)
        where = where if selection.bbox or selection.near else where.rather(BY_RATING)
    if selection.min_price is not None:
        where = where.also("price >= ?", selection.min_price)
    if selection.max_price is not None:
        where = where.also("price <= ?", selection.max_price)
    if selection.open_at:
        where = _open_at(db, where, selection.moment(now))
    return where


def _of_kind(db: sqlite3.Connection, selection: Selection) -> Conditions:
    codes = ", ".join(str(STATUS_CODES[status]) for status in selection.statuses)
    where = Conditions().also(f"status IN ({codes})")
    if selection.source:
        where = where.also("source = ?", selection.source.lower())
    for flag in ("open_late", "vegetarian", "takeout", "delivery"):
        if (wanted := getattr(selection, flag)) is not None:
            where = where.also(f"{flag} = ?", wanted)
    for payment in selection.payment:
        where = where.also("payment & ?", ANY_OF_BITS[payment])
    if selection.currency or selection.min_price or selection.max_price is not None:
        where = where.also("currency = ?", selection.currency or find_currency(db))
    (total,) = db.execute(f"SELECT total(places) FROM kinds WHERE {where}", where.values).fetchone()
    return replace(where, total=int(total))


def chord_from(point: Point) -> str:
    """The squared chord, which sorts like the distance."""
    steps = (f"({axis} - ({value!r}))" for axis, value in zip("xyz", point.vector, strict=True))
    return f"({' + '.join(f'{step} * {step}' for step in steps)})"


def numbers_of(db: sqlite3.Connection, sql: str, values: Sequence[object]) -> tuple[int, str]:
    """A query's column `n` as one text, which costs far less than a Python row for each."""
    count, numbers = db.execute(f"SELECT count(*), group_concat(n) FROM ({sql})", values).fetchone()
    return count, numbers or ""


def _marks(numbers: str) -> bytes:
    """One byte for each number: five times as fast as `IN` with a long list."""
    marked = np.fromstring(numbers, np.int64, sep=",")
    marks = np.zeros(marked.max(initial=0), np.uint8)
    marks[marked - 1] = 1
    return marks.tobytes()


def _is_marked(column: str) -> str:
    return f"substr(?, {column}, 1) = x'01'"


def _open_at(db: sqlite3.Connection, where: Conditions, moment: datetime) -> Conditions:
    """It need not be the same day in every zone."""
    sql = "SELECT plan AS n FROM spans WHERE zone = ? AND opens <= ? AND closes > ?"
    plans = defaultdict(list)
    for (zone,) in db.execute("SELECT zone FROM zones"):
        weekday, minute = divmod(minute_of_week(local_time(moment, ZoneInfo(zone))), DAY_MINUTES)
        if numbers := numbers_of(db, sql, [zone, minute, minute])[1]:
            plans[f"day{weekday}"].append(numbers)
    tests = " OR ".join(map(_is_marked, plans)) or "FALSE"
    return where.also(f"({tests})", *(_marks(",".join(each)) for each in plans.values()))
