"""Turns the store's documents into rows. Writing one again changes nothing."""

import json
import sqlite3
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from placescout_catalog.geometry import Point
from placescout_catalog.hours import Week
from placescout_catalog.public import public_json
from placescout_catalog.read_model.schema import KIND
from placescout_catalog.read_model.terms import STATUS_CODES, indexed_text, payment_bits
from placescout_catalog.statistics.snapshots import Snapshot
from placescout_common.clock import stamp
from placescout_common.folding import fold
from placescout_common.menu import Menu
from placescout_common.place import Address, Event, EventKind, PhotoState, Place, Status
from placescout_common.storage.ports import Document

LAST_NAME = "\U0010ffff"
LAST_PRICE = 1e18
WHOLE_DIRECTORY = ""
ROWS_OF_A_PLACE = {
    "places": "n",
    "documents": "n",
    "points": "n",
    "words": "rowid",
    "photos": "place",
}


def write_place(db: sqlite3.Connection, place_id: str, document: Document | None) -> None:
    place = Place.model_validate(document) if document else None
    text = public_json(place) if place and not place.excluded else None
    number, known = db.execute(
        "SELECT n, json FROM places JOIN documents USING (n) WHERE id = ?", [place_id]
    ).fetchone() or (None, None)
    if text == known:
        return
    row = _row(db, place) if place and text else None
    if number is not None:
        _count_kind(db, number, -1)
        for table, key in ROWS_OF_A_PLACE.items():
            db.execute(f"DELETE FROM {table} WHERE {key} = ?", [number])
    if place is None or row is None:
        return
    number = db.execute(f"INSERT INTO places VALUES (?{',?' * len(row)})", [number, *row]).lastrowid
    _count_kind(db, number, 1)
    db.execute("INSERT INTO documents VALUES (?, ?)", [number, text])
    db.execute(
        "INSERT INTO points VALUES (?, ?, ?, ?, ?)",
        [number, place.longitude, place.longitude, place.latitude, place.latitude],
    )
    db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", [number, _words(place)])
    db.executemany(
        "INSERT OR IGNORE INTO photos VALUES (?, ?, ?, ?)",
        [(number, p.id, p.category, p.confidence or 0) for p in place.photos_in(PhotoState.DONE)],
    )


def write_event(db: sqlite3.Connection, event_id: str, document: Document | None) -> None:
    if document is None:
        db.execute("DELETE FROM events WHERE id = ?", [event_id])
        return
    event = Event.model_validate(document)
    db.execute(
        "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?)",
        [
            event_id,
            stamp(event.at),
            event.kind,
            event.place_id,
            _effect(event),
            event.model_dump_json(),
        ],
    )


def write_menu(db: sqlite3.Connection, place_id: str, document: Document | None) -> None:
    if document is None:
        db.execute("DELETE FROM menus WHERE id = ?", [place_id])
    else:
        text = Menu.model_validate(document).model_dump_json()
        db.execute("REPLACE INTO menus VALUES (?, ?)", [place_id, text])


def write_snapshot(db: sqlite3.Connection, day: str, document: Document | None) -> None:
    snapshot = Snapshot.model_validate(document) if document else None
    db.execute("DELETE FROM tallies WHERE day = ?", [day])
    if snapshot:
        db.executemany(
            "INSERT INTO tallies VALUES (?, ?, ?)",
            [
                (district, day, tally.model_dump_json())
                for district, tally in (
                    snapshot.districts | {WHOLE_DIRECTORY: snapshot.whole}
                ).items()
            ],
        )


def _count_kind(db: sqlite3.Connection, number: int | None, step: int) -> None:
    kind = db.execute(f"SELECT {KIND} FROM places WHERE n = ?", [number]).fetchone()
    db.execute(
        f"INSERT INTO kinds VALUES (?, ?{', ?' * len(kind)}) "
        "ON CONFLICT (key) DO UPDATE SET places = places + excluded.places",
        [repr(kind), step, *kind],
    )


def _row(db: sqlite3.Connection, place: Place) -> list[object]:
    point = Point(place.latitude, place.longitude)
    week = None if place.opening_hours is None else Week.of(place.opening_hours)
    district = place.address.sublocality if place.address else None
    votes, price = place.user_rating_count or 0, place.reference_price
    return [
        STATUS_CODES[place.status],
        *point,
        _schedule(db, place, week),
        None if week is None else week.is_open_late,
        payment_bits(place.payment_methods),
        place.serves_vegetarian_food,
        place.takeout,
        place.delivery,
        place.rating,
        *point.vector,
        *point.on_map,
        place.source,
        fold(district or "") or None,
        place.id,
        fold(place.name or "") or LAST_NAME,
        # Of equal ratings, the one with more votes comes first.
        1 if place.rating is None else -place.rating - votes / 1e9,
        -place.first_seen_at.timestamp(),
        place.name,
        district,
        *((price.amount, price.amount, price.currency) if price else (None, LAST_PRICE, None)),
    ]


def _words(place: Place) -> str:
    address = place.address or Address()
    parts = address.street_address, address.postal_code, address.locality, address.sublocality
    text = " ".join(filter(None, parts)) or place.formatted_address
    return indexed_text(place.name or "", text or "", place.status)


def _schedule(db: sqlite3.Connection, place: Place, week: Week | None) -> int | None:
    """None where it cannot be known whether the shop is open."""
    if place.status not in (Status.OPEN, Status.OBSOLETE):
        zone, week = "UTC", Week()
    elif week is None or place.status == Status.OBSOLETE or not _is_zone(place.time_zone or ""):
        return None
    else:
        zone = str(place.time_zone)
    key = [zone, json.dumps(week)]
    if known := db.execute("SELECT n FROM schedules WHERE zone = ? AND week = ?", key).fetchone():
        return int(known[0])
    number = db.execute("INSERT INTO schedules VALUES (NULL, ?, ?)", key).lastrowid
    db.execute("INSERT OR IGNORE INTO zones VALUES (?)", [zone])
    db.executemany(
        "INSERT INTO spans VALUES (?, ?, ?, ?)", [(zone, *span, number) for span in week.by_day()]
    )
    return number


def _is_zone(name: str) -> bool:
    try:
        return bool(ZoneInfo(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return False


def _effect(event: Event) -> int:
    """1 for an opening and -1 for a closure. A holiday is neither, nor is a dropped id."""
    if event.kind == EventKind.OPENED:
        return 1
    change = event.changes.get("status")
    if change is None or Status.OBSOLETE in (change.old, change.new):
        return 0
    return Status(change.new).in_business - Status(change.old).in_business
