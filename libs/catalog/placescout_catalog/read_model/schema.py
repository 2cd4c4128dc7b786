"""The read model's tables."""

import sqlite3

from placescout_catalog.passages import tables as passages

VERSION = 3
"""Raise this when the tables or what fills them change. Every read model then builds anew."""

KIND = "status, source, open_late, payment, vegetarian, takeout, delivery"
"""The columns with so few values that the places are counted by them in advance."""

STATEMENTS = (
    "CREATE TABLE built (epoch TEXT NOT NULL)",
    "CREATE TABLE positions (container TEXT PRIMARY KEY, floor INTEGER, newest INTEGER)",
    """CREATE TABLE places (
        n INTEGER PRIMARY KEY, status INTEGER, latitude REAL, longitude REAL, schedule INTEGER,
        open_late INTEGER, payment INTEGER, vegetarian INTEGER, takeout INTEGER, delivery INTEGER,
        rating REAL, x REAL, y REAL, z REAL, map_x INTEGER, map_y INTEGER, source TEXT,
        district TEXT, id TEXT, by_name TEXT, by_rating REAL, by_newest REAL, label TEXT,
        district_label TEXT, price REAL, by_price REAL, currency TEXT
    )""",
    "CREATE UNIQUE INDEX places_id ON places (id)",
    "CREATE INDEX places_by_name ON places (by_name, id)",
    "CREATE INDEX places_by_rating ON places (by_rating, id)",
    "CREATE INDEX places_by_newest ON places (by_newest, id)",
    "CREATE INDEX places_by_price ON places (by_price, id)",
    "CREATE INDEX places_priced ON places (currency, status, district, price) WHERE price NOT NULL",
    # A count reads this and not the table, which is much wider.
    """CREATE INDEX places_facts ON places (
        status, latitude, longitude, schedule, open_late, payment, vegetarian, takeout, delivery,
        rating, source, map_x, map_y, price
    )""",
    """CREATE INDEX places_rated ON places (
        status, rating, schedule, open_late, payment, vegetarian, takeout, delivery, source, price
    )""",
    f"CREATE TABLE kinds (key TEXT PRIMARY KEY, places INTEGER, {KIND})",
    "CREATE INDEX places_district ON places (district, status, district_label)",
    "CREATE INDEX places_source ON places (source)",
    "CREATE TABLE documents (n INTEGER PRIMARY KEY, json TEXT)",
    "CREATE VIRTUAL TABLE points USING rtree (n, west, east, south, north)",
    """CREATE VIRTUAL TABLE words USING fts5 (
        text, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0
    )""",
    # Many shops keep the same hours.
    "CREATE TABLE schedules (n INTEGER PRIMARY KEY, zone TEXT, week TEXT, UNIQUE (zone, week))",
    "CREATE TABLE zones (zone TEXT PRIMARY KEY)",
    """CREATE TABLE spans (
        zone TEXT, opens INTEGER, closes INTEGER, schedule INTEGER,
        PRIMARY KEY (zone, opens, closes, schedule)
    ) WITHOUT ROWID""",
    """CREATE TABLE photos (
        place INTEGER, id TEXT, category TEXT, confidence REAL, PRIMARY KEY (place, id)
    ) WITHOUT ROWID""",
    "CREATE INDEX photos_by_class ON photos (category, confidence, id)",
    "CREATE TABLE menus (id TEXT PRIMARY KEY, json TEXT)",
    """CREATE TABLE events (
        id TEXT PRIMARY KEY, at TEXT, kind TEXT, place_id TEXT, effect INTEGER, json TEXT
    )""",
    "CREATE INDEX events_at ON events (at, id)",
    "CREATE INDEX events_place ON events (place_id, at, id)",
    "CREATE INDEX events_effect ON events (effect, at)",
    """CREATE TABLE tallies (
        district TEXT, day TEXT, json TEXT, PRIMARY KEY (district, day)
    ) WITHOUT ROWID""",
    "CREATE INDEX tallies_day ON tallies (day)",
    *passages.STATEMENTS,
)


def built_for(connection: sqlite3.Connection) -> str | None:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'built'").fetchone():
        return None
    return str(connection.execute("SELECT epoch FROM built").fetchone()[0])


def create_anew(connection: sqlite3.Connection, epoch: str) -> None:
    # Virtual tables go first, and take the tables that hold their data along.
    tables = connection.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rootpage"
    ).fetchall()
    for (name,) in tables:
        connection.execute(f'DROP TABLE IF EXISTS "{name}"')
    for statement in STATEMENTS:
        connection.execute(statement)
    connection.execute("INSERT INTO built VALUES (?)", [epoch])
