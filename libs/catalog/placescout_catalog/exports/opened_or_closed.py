"""The shops that came or went, a row each. A holiday is neither, nor is an edit."""

import sqlite3
from collections.abc import Iterable
from datetime import tzinfo

from pydantic_core import from_json

from placescout_catalog.read_model.changes import Change
from placescout_catalog.read_model.places import find_place
from placescout_common.place import Address, EventKind
from placescout_common.storage.ports import Document

KINDS = [kind for kind in EventKind if kind not in (EventKind.CHANGED, EventKind.OBSOLETE)]
"""Those that can be an opening or a closure."""


def find_successors(db: sqlite3.Connection) -> set[str]:
    """The new ids of shops that were there before, which so have not opened."""
    rows = db.execute("SELECT json_extract(json, '$.changes.movedTo.new') FROM events")
    return {successor for (successor,) in rows if successor}


def rows_of(
    db: sqlite3.Connection, changes: Iterable[Change], successors: set[str], zone: tzinfo
) -> list[Document]:
    return [
        from_json(hit.json)
        | {
            "seenOn": change.at.astimezone(zone).date(),
            "change": word,
            "newAddress": _address(db, hit.place.moved_to) if word == EventKind.MOVED else None,
        }
        for change in changes
        if (word := _word(db, change, successors)) and (hit := find_place(db, change.place_id))
    ]


def _word(db: sqlite3.Connection, change: Change, successors: set[str]) -> EventKind | None:
    """By the event's effect, which the statistics count too."""
    if change.kind == EventKind.OPENED:
        return None if change.place_id in successors else change.kind
    row = db.execute("SELECT effect FROM events WHERE id = ?", [change.id]).fetchone()
    if row[0] > 0:
        return EventKind.REOPENED
    return change.kind if row[0] else None


def _address(db: sqlite3.Connection, place_id: str | None) -> str | None:
    if place_id is None or (hit := find_place(db, place_id)) is None:
        return None
    address = hit.place.address or Address()
    town = " ".join(filter(None, (address.postal_code, address.locality)))
    return ", ".join(filter(None, (address.street_address, town))) or place_id
