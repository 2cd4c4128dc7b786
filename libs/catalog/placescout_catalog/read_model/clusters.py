"""Groups every match by the cells of the web map, so that a page can show any number of them."""

import sqlite3
from collections.abc import Sequence
from datetime import datetime

from placescout_catalog.geometry import MAP_BITS, Point
from placescout_catalog.read_model.conditions import conditions_of
from placescout_catalog.read_model.prices import find_currency
from placescout_catalog.selection import Selection
from placescout_common.box import Box
from placescout_common.storage.table import Model

CELL_BITS = 2
"""A tile of 256 pixels has four cells a side."""
MOST_CELLS = 4096
MOST_NAMED = 10
PRICE = "iif(currency = ?, price, NULL)"


class Pin(Model):
    id: str
    name: str | None
    latitude: float
    longitude: float
    price: float | None


class Cluster(Model):
    count: int
    latitude: float
    longitude: float
    bbox: tuple[float, float, float, float]
    mean_price: float | None
    """Of those that have a reference price in the currency asked for, or in the commonest."""
    places: list[Pin]
    """All of them if there are at most ten, else none."""


def find_clusters(
    db: sqlite3.Connection, selection: Selection, now: datetime, view: Sequence[Box], zoom: int
) -> list[Cluster]:
    where = conditions_of(db, selection, now).inside(db, view)
    shift = max(0, MAP_BITS - zoom - CELL_BITS)
    while sum(_cells(box, shift) for box in view) > MOST_CELLS:
        shift += 1
    currency = selection.currency or find_currency(db)
    cells = db.execute(
        f"""SELECT count(*), avg(latitude), avg(longitude), round(avg({PRICE}), 2),
            min(longitude), min(latitude), max(longitude), max(latitude), group_concat(n)
        FROM {where.rows} GROUP BY map_x >> {shift}, map_y >> {shift}""",
        [currency, *where.values],
    ).fetchall()
    return [
        Cluster(
            count=count,
            latitude=latitude,
            longitude=longitude,
            mean_price=price,
            bbox=tuple(edges),
            places=_pins(db, numbers, currency) if count <= MOST_NAMED else [],
        )
        for count, latitude, longitude, price, *edges, numbers in cells
    ]


def _pins(db: sqlite3.Connection, numbers: str, currency: str | None) -> list[Pin]:
    rows = db.execute(
        f"SELECT id, label, latitude, longitude, {PRICE} FROM places "
        "WHERE n IN (SELECT value FROM json_each(?)) ORDER BY +by_name",
        [currency, f"[{numbers}]"],
    )
    return [Pin(**dict(zip(Pin.model_fields, row, strict=True))) for row in rows]


def _cells(box: Box, shift: int) -> int:
    (west, south), (east, north) = (
        Point(box.south, box.west).on_map,
        Point(box.north, box.east).on_map,
    )
    return (((east - west) >> shift) + 1) * (((north - south) >> shift) + 1)
