"""Finds what has opened, closed or changed, newest first."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import datetime

from placescout_catalog.read_model.bookmarks import read_bookmark, write_bookmark
from placescout_catalog.read_model.conditions import Conditions, conditions_of
from placescout_catalog.selection import ChangeSelection, Selection
from placescout_common.clock import stamp
from placescout_common.place import Address, Event, Status
from placescout_common.storage.table import Model

ORDER = "changes"


class Subject(Model, extra="ignore"):
    """The place that a change is about, as it is now."""

    id: str
    source: str
    status: Status
    name: str | None
    address: Address | None
    latitude: float
    longitude: float


class Change(Event):
    place: Subject


@dataclass
class ChangePage:
    changes: list[Change]
    total: int
    after: str | None


def find_changes(
    db: sqlite3.Connection,
    which: ChangeSelection,
    of_places: Selection,
    now: datetime,
    limit: int,
    after: str | None = None,
    *,
    with_total: bool = True,
) -> ChangePage:
    places = conditions_of(db, of_places.of_any_status(), now)
    where = Conditions().also("at >= ? AND at < ?", *map(stamp, which.period))
    if which.kind:
        where = where.also("kind IN (SELECT value FROM json_each(?))", json.dumps(which.kind))
    if which.place_id:
        where = where.also("place_id = ?", which.place_id)
    where = where.also(
        f"EXISTS (SELECT 1 FROM places INDEXED BY places_id WHERE id = place_id AND {places})",
        *places.values,
    )
    total = 0
    if with_total:
        (total,) = db.execute(f"SELECT count(*) FROM events WHERE {where}", where.values).fetchone()
    if after:
        where = where.also("(at, id) < (?, ?)", *read_bookmark(after, ORDER)[1:])
    rows = db.execute(
        f"""SELECT at, id, json,
            (SELECT json FROM places JOIN documents USING (n) WHERE id = place_id)
        FROM events WHERE {where} ORDER BY at DESC, id DESC LIMIT ?""",
        [*where.values, limit + 1],
    ).fetchall()
    changes = [
        Change.model_validate_json(f'{event[:-1]},"place":{place}}}')
        for _, _, event, place in rows[:limit]
    ]
    bookmark = write_bookmark(ORDER, *rows[limit - 1][:2]) if len(rows) > limit else None
    return ChangePage(changes, total, bookmark)
