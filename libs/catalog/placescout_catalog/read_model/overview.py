"""What the directory holds as a whole: its sources, districts, extent and kinds of facts."""

import sqlite3
from datetime import UTC, datetime

from placescout_catalog.read_model.terms import STATUS_CODES
from placescout_common.box import Box
from placescout_common.sources import LIST
from placescout_common.storage.table import Model

IN_BUSINESS = ", ".join(str(code) for status, code in STATUS_CODES.items() if status.in_business)
FACTS = {
    "hours": "day0 NOT NULL",
    "payment": "payment",
    "rating": "rating NOT NULL",
    "vegetarian": "vegetarian",
    "takeout": "takeout",
    "delivery": "delivery",
}


class District(Model):
    name: str
    shops: int


def find_sources(db: sqlite3.Connection) -> list[str]:
    rows = db.execute("SELECT DISTINCT source FROM kinds WHERE places ORDER BY source")
    return [source for (source,) in rows]


def find_districts(db: sqlite3.Connection) -> list[District]:
    rows = db.execute(
        f"""SELECT max(district_label), count(*) FROM places INDEXED BY places_district
        WHERE district NOT NULL AND status IN ({IN_BUSINESS}) GROUP BY district"""
    )
    return [District(name=name, shops=shops) for name, shops in rows]


def find_extent(db: sqlite3.Connection) -> Box | None:
    edges = db.execute(
        "SELECT min(longitude), min(latitude), max(longitude), max(latitude) FROM places"
    ).fetchone()
    return None if None in edges else Box(*edges)


def find_first_crawl(db: sqlite3.Connection) -> datetime | None:
    row = db.execute(
        "SELECT -by_newest FROM places WHERE source != ? ORDER BY by_newest DESC LIMIT 1", [LIST]
    ).fetchone()
    return datetime.fromtimestamp(row[0], UTC) if row else None


def find_known_facts(db: sqlite3.Connection) -> set[str]:
    """Those of `FACTS` that at least one place has. A fact that none has costs a full read."""
    return {
        fact
        for fact, test in FACTS.items()
        if db.execute(f"SELECT 1 FROM places WHERE {test} LIMIT 1").fetchone()
    }


def estimate_size(db: sqlite3.Connection) -> int:
    """The number of places, some deleted ones included, without counting them."""
    return int(db.execute("SELECT coalesce(max(n), 0) FROM places").fetchone()[0])
