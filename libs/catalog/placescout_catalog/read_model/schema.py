"""The read model's tables."""

import sqlite3
from contextlib import closing

from placescout_catalog.passages import tables as passages

VERSION = 5
"""Raise this when the tables or what fills them change. Every read model then builds anew."""

KIND = "status, source, open_late, payment, vegetarian, takeout, delivery, currency"
"""The columns with so few values that the places are counted by them in advance."""
DAYS = ", ".join(f"day{weekday}" for weekday in range(7))
"""From Monday on: the number of that day's plan, which is 0 if closed and null if unknown."""

TABLES = (
    "CREATE TABLE built (epoch TEXT NOT NULL, is_whole INTEGER NOT NULL)",
    "CREATE TABLE positions (container TEXT PRIMARY KEY, floor, newest, seen_at)",
    f"""CREATE TABLE places (
        n INTEGER PRIMARY KEY, {KIND}, {DAYS}, latitude REAL, longitude REAL, rating REAL,
        x REAL, y REAL, z REAL, map_x INTEGER, map_y INTEGER, district TEXT, id TEXT,
        by_name TEXT, by_rating REAL, by_newest REAL, label TEXT, district_label TEXT,
        price REAL, by_price REAL
    )""",
    "CREATE UNIQUE INDEX places_id ON places (id)",
    f"CREATE TABLE kinds (key TEXT PRIMARY KEY, places INTEGER, {KIND})",
    "CREATE TABLE documents (n INTEGER PRIMARY KEY, zone TEXT, week TEXT, json TEXT)",
    "CREATE VIRTUAL TABLE points USING rtree (n, west, east, south, north)",
    """CREATE VIRTUAL TABLE words USING fts5 (
        text, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0
    )""",
    # Weeks differ from shop to shop, but there are only a few hundred ways to spend a day.
    "CREATE TABLE plans (n INTEGER PRIMARY KEY, zone TEXT, day TEXT, UNIQUE (zone, day))",
    "CREATE TABLE zones (zone TEXT PRIMARY KEY)",
    """CREATE TABLE spans (
        zone TEXT, opens INTEGER, closes INTEGER, plan INTEGER,
        PRIMARY KEY (zone, opens, closes, plan)
    ) WITHOUT ROWID""",
    """CREATE TABLE photos (
        place INTEGER, id TEXT, category TEXT, confidence REAL, PRIMARY KEY (place, id)
    ) WITHOUT ROWID""",
    "CREATE TABLE menus (id TEXT PRIMARY KEY, json TEXT)",
    """CREATE TABLE events (
        id TEXT PRIMARY KEY, at TEXT, kind TEXT, place_id TEXT, effect INTEGER, json TEXT
    )""",
    """CREATE TABLE tallies (
        district TEXT, day TEXT, json TEXT, PRIMARY KEY (district, day)
    ) WITHOUT ROWID""",
    "CREATE INDEX tallies_day ON tallies (day)",
    *passages.STATEMENTS,
)
INDEXES = (
    "places_by_name ON places (by_name, id)",
    "places_by_rating ON places (by_rating, id)",
    "places_by_newest ON places (by_newest, id)",
    "places_by_price ON places (by_price, id)",
    "places_priced ON places (currency, status, district, price) WHERE price NOT NULL",
    # A count reads one of these two and not the table, which is much wider.
    f"""places_facts ON places (
        status, latitude, longitude, {DAYS}, open_late, payment, vegetarian, takeout, delivery,
        rating, source, map_x, map_y, price, currency
    )""",
    f"""places_rated ON places (
        status, rating, delivery, takeout, vegetarian, payment, open_late, {DAYS}, source,
        price, currency
    )""",
    "places_district ON places (district, by_name, id, status, district_label)",
    "photos_by_class ON photos (category, confidence, id)",
    "events_at ON events (at, id)",
    "events_place ON events (place_id, at, id)",
    "events_effect ON events (effect, at)",
)
"""Only questions need them, and they are much quicker to make once the rows are in."""


def built_for(db: sqlite3.Connection) -> str | None:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'built'").fetchone():
        return None
    return str(db.execute("SELECT epoch FROM built").fetchone()[0])


def is_whole(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT is_whole FROM built").fetchone()[0])


def begin(db: sqlite3.Connection, epoch: str) -> None:
    """Replaces all that the file holds, even if it is damaged, and under its other users' feet."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as empty:
        for statement in TABLES:
            empty.execute(statement)
        empty.execute("INSERT INTO built VALUES (?, FALSE)", [epoch])
        db.commit()  # The copy is a transaction of its own.
        empty.backup(db)


def finish(db: sqlite3.Connection) -> None:
    for index in INDEXES:
        db.execute(f"CREATE INDEX {index}")
    db.execute("UPDATE built SET is_whole = TRUE")


def create_anew(db: sqlite3.Connection, epoch: str) -> None:
    """For a read model with no store behind it."""
    begin(db, epoch)
    finish(db)
