"""Turns the store's documents into rows. Writing one again changes nothing."""

import sqlite3
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic_core import to_json

from placescout_catalog.geometry import Point
from placescout_catalog.hours import Span, Week
from placescout_catalog.public import public_json
from placescout_catalog.read_model.schema import KIND
from placescout_catalog.read_model.terms import STATUS_CODES, indexed_text, payment_bits
from placescout_catalog.statistics.snapshots import Snapshot
from placescout_common.clock import stamp
from placescout_common.folding import fold
from placescout_common.menu import Menu
from placescout_common.place import (
    DAY_MINUTES,
    Address,
    Event,
    EventKind,
    PhotoState,
    Place,
    Status,
)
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

Kind = tuple[int | str | None, ...]
"""The values of `KIND`, as SQLite gives them back."""


def write_place(db: sqlite3.Connection, place_id: str, document: Document | None) -> None:
    place = Place.model_validate(document) if document else None
    text = public_json(place) if place and not place.excluded else None
    number, known = db.execute(
        "SELECT n, json FROM places JOIN documents USING (n) WHERE id = ?", [place_id]
    ).fetchone() or (None, None)
    if text == known:
        return
    if place is None or text is None:
        _remove_place(db, number)
        return
    # Whatever can refuse a place comes before its last readable version is removed.
    week = None if place.opening_hours is None else Week.of(place.opening_hours)
    (zone, kept), rest = _hours_kept(place, week), _row(place)
    _remove_place(db, number)
    kind = _kind(place, week)
    _count_kind(db, kind, 1)
    row = [number, *kind, *_plans(db, zone, kept), *rest]
    number = db.execute(f"INSERT INTO places VALUES (?{',?' * (len(row) - 1)})", row).lastrowid
    hours = zone, zone and to_json(kept).decode()
    db.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", [number, *hours, text])
    db.execute(
        "INSERT INTO points VALUES (?, ?, ?, ?, ?)",
        [number, place.longitude, place.longitude, place.latitude, place.latitude],
    )
    db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", [number, _words(place)])
    if done := place.photos_in(PhotoState.DONE):
        db.executemany(
            "INSERT OR IGNORE INTO photos VALUES (?, ?, ?, ?)",
            [(number, photo.id, photo.category, photo.confidence or 0) for photo in done],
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


def _remove_place(db: sqlite3.Connection, number: int | None) -> None:
    if number is not None:
        kind = db.execute(f"SELECT {KIND} FROM places WHERE n = ?", [number]).fetchone()
        _count_kind(db, kind, -1)
        for table, key in ROWS_OF_A_PLACE.items():
            db.execute(f"DELETE FROM {table} WHERE {key} = ?", [number])


def _kind(place: Place, week: Week | None) -> Kind:
    flags = place.serves_vegetarian_food, place.takeout, place.delivery
    return (
        STATUS_CODES[place.status],
        place.source,
        None if week is None else int(week.is_open_late),
        payment_bits(place.payment_methods),
        *(None if flag is None else int(flag) for flag in flags),
        place.reference_price.currency if place.reference_price else None,
    )


def _count_kind(db: sqlite3.Connection, kind: Kind, step: int) -> None:
    db.execute(
        f"INSERT INTO kinds VALUES (?, ?{', ?' * len(kind)}) "
        "ON CONFLICT (key) DO UPDATE SET places = places + excluded.places",
        [repr(kind), step, *kind],
    )


def _row(place: Place) -> list[object]:
    point = Point(place.latitude, place.longitude)
    district = place.address.sublocality if place.address else None
    votes, price = place.user_rating_count or 0, place.reference_price
    return [
        *point,
        place.rating,
        *point.vector,
        *point.on_map,
        fold(district or "") or None,
        place.id,
        fold(place.name or "") or LAST_NAME,
        # Of equal ratings, the one with more votes comes first.
        1 if place.rating is None else -place.rating - votes / 1e9,
        -place.first_seen_at.timestamp(),
        place.name,
        district,
        *((price.amount, price.amount) if price else (None, LAST_PRICE)),
    ]


def _words(place: Place) -> str:
    address = place.address or Address()
    parts = address.street_address, address.postal_code, address.locality, address.sublocality
    text = " ".join(filter(None, parts)) or place.formatted_address
    return indexed_text(place.name or "", text or "", place.status)


def _hours_kept(place: Place, week: Week | None) -> tuple[str, Week] | tuple[None, None]:
    """With their time zone. None where it cannot be known whether the shop is open."""
    if place.status not in (Status.OPEN, Status.OBSOLETE):
        return "UTC", Week()
    if week is None or place.status == Status.OBSOLETE or not _is_zone(place.time_zone or ""):
        return None, None
    return str(place.time_zone), week


def _plans(db: sqlite3.Connection, zone: str | None, week: Week | None) -> list[int | None]:
    if zone is None or week is None:
        return [None] * 7
    days: list[tuple[Span, ...]] = [()] * 7
    for start, end in week.by_day():
        weekday, opens = divmod(start, DAY_MINUTES)
        days[weekday] += ((opens, opens + end - start),)
    numbers = {day: _plan(db, zone, day) for day in set(days) if day}
    return [numbers.get(day, 0) for day in days]


def _plan(db: sqlite3.Connection, zone: str, day: tuple[Span, ...]) -> int | None:
    key = zone, repr(day)
    if known := db.execute("SELECT n FROM plans WHERE zone = ? AND day = ?", key).fetchone():
        return int(known[0])
    number = db.execute("INSERT INTO plans VALUES (NULL, ?, ?)", key).lastrowid
    db.execute("INSERT OR IGNORE INTO zones VALUES (?)", [zone])
    db.executemany("INSERT INTO spans VALUES (?, ?, ?, ?)", [(zone, *span, number) for span in day])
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
