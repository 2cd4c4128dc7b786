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
    scanned_pages: int
    """Pages of PDFs that were left out for want of OCR, so that dishes may be missing."""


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
    stored = db.execute("SELECT json FROM menus WHERE id = ?", [place.id]).fetchone()
    menu = Menu.model_validate_json(stored[0]) if stored else None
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
        items=menu.items if menu else [],
        scanned_pages=menu.scanned_pages if menu else 0,
    )


def find_currencies(db: sqlite3.Connection) -> list[str]:
    """The commonest among the shops in business comes first."""
    rows = db.execute(
        f"""SELECT currency FROM kinds WHERE places AND currency NOT NULL GROUP BY currency
        ORDER BY total(places * (status IN ({IN_BUSINESS}))) DESC, currency"""
    )
    return [currency for (currency,) in rows]


def find_currency(db: sqlite3.Connection) -> str | None:
    """The commonest. Prices in different ones are never compared."""
    return next(iter(find_currencies(db)), None)


def find_prices(db: sqlite3.Connection) -> Prices:
    currency = find_currency(db)
    rows = db.execute(
        f"""SELECT (SELECT district_label FROM places WHERE district = priced.district),
            json_group_array(price)
        FROM places AS priced INDEXED BY places_priced
        WHERE price NOT NULL AND currency = ? AND status IN ({IN_BUSINESS}) GROUP BY district""",
        [currency],
    )
    by_district = {name: json.loads(prices) for name, prices in rows}
    if not (prices := [price for each in by_district.values() for price in each]):
        return Prices()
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
