"""What the reference dish costs: at one shop over time, and in each district."""

import json
import sqlite3
import statistics

from placescout_catalog.read_model.overview import IN_BUSINESS
from placescout_common.clock import Timestamp
from placescout_common.menu import Menu, MenuItem
from placescout_common.place import Event, NoPrice, Place, ReferencePrice
from placescout_common.storage.table import Model


class PriceStep(Model):
    at: Timestamp
    amount: float | None
    """Null from when the shop had no price any more."""
    currency: str | None


class ShopMenu(Model):
    reference_price: ReferencePrice | None
    no_price_reason: NoPrice | None
    price_history: list[PriceStep]
    """Oldest first."""
    items: list[MenuItem]


class DistrictPrice(Model):
    name: str
    median: float
    shops: int


class Prices(Model):
    """Of the shops in business whose price is in the commonest currency."""

    currency: str | None = None
    shops: int = 0
    median: float | None = None
    quintiles: list[float] = []
    """The four prices that part the shops into fifths, for the colours of a map."""
    districts: list[DistrictPrice] = []
    """The cheapest first."""


def find_menu(db: sqlite3.Connection, place: Place) -> ShopMenu:
    menu = db.execute("SELECT json FROM menus WHERE id = ?", [place.id]).fetchone()
    events = db.execute("SELECT json FROM events WHERE place_id = ? ORDER BY at", [place.id])
    history = [
        PriceStep(at=event.at, amount=new.get("amount"), currency=new.get("currency"))
        for event in (Event.model_validate_json(text) for (text,) in events)
        if "referencePrice" in event.changes
        for new in [event.changes["referencePrice"].new or {}]
    ]
    return ShopMenu(
        reference_price=place.reference_price,
        no_price_reason=place.why_no_price,
        price_history=history,
        items=Menu.model_validate_json(menu[0]).items if menu else [],
    )


def find_currency(db: sqlite3.Connection) -> str | None:
    """The commonest."""
    row = db.execute(
        f"""SELECT currency FROM places INDEXED BY places_priced
        WHERE price NOT NULL AND status IN ({IN_BUSINESS})
        GROUP BY currency ORDER BY count(*) DESC, currency LIMIT 1"""
    ).fetchone()
    return row[0] if row else None


def find_prices(db: sqlite3.Connection) -> Prices:
    if (currency := find_currency(db)) is None:
        return Prices()
    rows = db.execute(
        f"""SELECT (SELECT district_label FROM places WHERE district = priced.district),
            json_group_array(price)
        FROM places AS priced INDEXED BY places_priced
        WHERE price NOT NULL AND currency = ? AND status IN ({IN_BUSINESS}) GROUP BY district""",
        [currency],
    )
    by_district = {name: json.loads(prices) for name, prices in rows}
    prices = [price for each in by_district.values() for price in each]
    districts = [
        DistrictPrice(name=name, median=round(statistics.median(each), 2), shops=len(each))
        for name, each in by_district.items()
        if name
    ]
    cuts = statistics.quantiles(prices, n=5, method="inclusive") if len(prices) > 1 else []
    return Prices(
        currency=currency,
        shops=len(prices),
        median=round(statistics.median(prices), 2),
        quintiles=[round(cut, 2) for cut in cuts],
        districts=sorted(districts, key=lambda district: (district.median, district.name)),
    )
