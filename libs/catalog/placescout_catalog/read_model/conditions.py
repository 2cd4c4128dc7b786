"""Turns a selection into SQL on the table `places`."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from placescout_catalog.geometry import Point, squared_chord
from placescout_catalog.hours import DAY, local_time, minute_of_week
from placescout_catalog.read_model.terms import ANY_OF_BITS, STATUS_CODES, search_expression
from placescout_catalog.selection import Selection, read_boxes
from placescout_common.box import Box
from placescout_common.folding import fold

FEW = 2000
"""Up to this many rows are fetched by number. For more, reading the whole table is faster."""


@dataclass
class Conditions:
    """A `+` before a column keeps SQLite off its index, which is slow for many matches."""

    tests: list[str] = field(default_factory=list)
    values: list[object] = field(default_factory=list)

    def __str__(self) -> str:
        return " AND ".join(self.tests) or "1"

    def also(self, test: str, *values: object) -> "Conditions":
        return Conditions([*self.tests, test], [*self.values, *values])

    def among(self, numbers: str) -> "Conditions":
        return self.also("n IN (SELECT value FROM json_each(?))", f"[{numbers}]")

    def inside(self, db: sqlite3.Connection, boxes: Sequence[Box], most: int = FEW) -> "Conditions":
        """The R*Tree rounds outward, so the exact test is made in any case."""
        edges = [edge for box in boxes for edge in (box.south, box.north, box.west, box.east)]
        exact = " OR ".join(["latitude BETWEEN ? AND ? AND longitude BETWEEN ? AND ?"] * len(boxes))
        tree = "SELECT n FROM points WHERE north >= ? AND south <= ? AND east >= ? AND west <= ?"
        count, numbers = numbers_of(
            db, f"{' UNION ALL '.join([tree] * len(boxes))} LIMIT {most + 1}", edges
        )
        return (self.among(numbers) if count <= most else self).also(f"({exact})", *edges)

    def within(
        self, db: sqlite3.Connection, point: Point, metres: float, most: int = FEW
    ) -> "Conditions":
        near = self.inside(db, point.surroundings(metres), most)
        return near.also(f"{chord_from(point)} <= ?", squared_chord(metres))


def conditions_of(db: sqlite3.Connection, selection: Selection, now: datetime) -> Conditions:
    where = Conditions()
    if selection.q:
        sql = "SELECT rowid AS n FROM words WHERE words MATCH ?"
        count, numbers = numbers_of(db, sql, [search_expression(selection.q)])
        where = where.among(numbers) if count <= FEW else _marked(where, "n", numbers)
    if selection.bbox:
        where = where.inside(db, read_boxes(selection.bbox))
    if (point := selection.point) and selection.radius:
        where = where.within(db, point, selection.radius)
    if selection.district:
        where = where.also("district = ?", fold(selection.district))
    if selection.source:
        where = where.also("+source = ?", selection.source.lower())
    for flag in ("open_late", "vegetarian", "takeout", "delivery"):
        if (wanted := getattr(selection, flag)) is not None:
            where = where.also(f"{flag} = ?", wanted)
    for payment in selection.payment:
        where = where.also("payment & ?", ANY_OF_BITS[payment])
    if selection.min_rating is not None:
        where = where.also("rating >= ?", selection.min_rating)
    if selection.open_at:
        where = _marked(where, "schedule", _open_schedules(db, selection.moment(now)))
    codes = [STATUS_CODES[status] for status in selection.statuses]
    return where.also(f"({' OR '.join(f'+status = {code}' for code in codes)})")


def chord_from(point: Point) -> str:
    """The squared chord, which sorts like the distance."""
    steps = (f"({axis} - ({value!r}))" for axis, value in zip("xyz", point.vector, strict=True))
    return f"({' + '.join(f'{step} * {step}' for step in steps)})"


def numbers_of(db: sqlite3.Connection, sql: str, values: Sequence[object]) -> tuple[int, str]:
    """A query's column `n` as one text, which costs far less than a Python row for each."""
    count, numbers = db.execute(f"SELECT count(*), group_concat(n) FROM ({sql})", values).fetchone()
    return count, numbers or ""


def _marked(where: Conditions, column: str, numbers: str) -> Conditions:
    """One byte for each number: five times as fast as `IN` with a long list."""
    marked = np.fromstring(numbers, np.int64, sep=",")
    marks = np.zeros(marked.max(initial=0), np.uint8)
    marks[marked - 1] = 1
    return where.also(f"substr(?, {column}, 1) = x'01'", marks.tobytes())


def _open_schedules(db: sqlite3.Connection, moment: datetime) -> str:
    minutes = {
        zone: minute_of_week(local_time(moment, ZoneInfo(zone)))
        for (zone,) in db.execute("SELECT zone FROM zones")
    }
    sql = f"""
        SELECT schedule AS n FROM json_each(?) CROSS JOIN spans
        WHERE zone = key AND opens BETWEEN value / {DAY} * {DAY} AND value AND closes > value"""
    return numbers_of(db, sql, [json.dumps(minutes)])[1]
