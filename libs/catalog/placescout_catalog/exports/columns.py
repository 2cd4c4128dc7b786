"""The flat form of a place, and of a change."""

import json
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from placescout_catalog.hours import ALWAYS, Week
from placescout_catalog.read_model.changes import Change
from placescout_common.place import Opening
from placescout_common.sources import CREDITS
from placescout_common.storage.ports import Document

Cell = str | float | bool | datetime | None
Column = Callable[[Document], Cell]


def _field(name: str) -> Column:
    return lambda document: as_cell(name, document.get(name))


def _part(whole: str, name: str) -> Column:
    return lambda place: (place.get(whole) or {}).get(name)


def _time(name: str) -> Column:
    return lambda document: datetime.fromisoformat(text) if (text := document.get(name)) else None


def credit_of(place: Document) -> str | None:
    return credit.text if (credit := CREDITS.get(place["source"])) else None


_WHAT_AND_WHERE: dict[str, Column] = {
    "id": _field("id"),
    "name": _field("name"),
    "status": _field("status"),
    "street": _part("address", "streetAddress"),
    "postcode": _part("address", "postalCode"),
    "city": _part("address", "locality"),
    "district": _part("address", "sublocality"),
    "country": _part("address", "countryCode"),
    "latitude": _field("latitude"),
    "longitude": _field("longitude"),
}
_ORIGIN: dict[str, Column] = {"source": _field("source"), "credit": credit_of}
PLACE_COLUMNS: dict[str, Column] = {
    **_WHAT_AND_WHERE,
    "phone": _field("internationalPhoneNumber"),
    "website": _field("website"),
    "email": _field("email"),
    "opening_hours": _field("openingHours"),
    "time_zone": _field("timeZone"),
    "payment": _field("paymentMethods"),
    "takeout": _field("takeout"),
    "delivery": _field("delivery"),
    "dine_in": _field("dineIn"),
    "vegetarian": _field("servesVegetarianFood"),
    "diets": _field("diets"),
    "rating": _field("rating"),
    "rating_count": _field("userRatingCount"),
    "price": _part("referencePrice", "amount"),
    "currency": _part("referencePrice", "currency"),
    "price_of": _part("referencePrice", "item"),
    "price_source": _part("referencePrice", "sourceUrl"),
    "price_level": _field("priceLevel"),
    "types": _field("types"),
    "first_seen_at": _time("firstSeenAt"),
    "last_updated": _time("lastUpdated"),
    "closed_at": _time("closedAt"),
    "source_url": _field("sourceUri"),
    **_ORIGIN,
}
CHANGE_COLUMNS: dict[str, Column] = {
    "at": _time("at"),
    "kind": _field("kind"),
    **_WHAT_AND_WHERE,
    "field": _field("field"),
    "old": _field("old"),
    "new": _field("new"),
    **_ORIGIN,
}


def change_rows(change: Change) -> Iterator[Document]:
    """One for each field that changed, or one alone for an opening."""
    row = change.place.model_dump(mode="json") | {"at": change.at.isoformat(), "kind": change.kind}
    for name, values in change.changes.items():
        yield row | {
            "field": name,
            "old": as_cell(name, values.old),
            "new": as_cell(name, values.new),
        }
    if not change.changes:
        yield row


def as_cell(field: str, value: Any) -> Cell:
    """A field of a stored place as one value that a person can read."""
    if not isinstance(value, list | dict):
        return value  # type: ignore[no-any-return]
    if field == "openingHours":
        return _hours(json.dumps(value))
    if field == "referencePrice" and isinstance(value, dict):
        return value.get("amount")
    if field == "address" and isinstance(value, dict):
        return ", ".join(str(part) for part in value.values() if part)
    if isinstance(value, dict):
        return ", ".join(f"{key}: {json.dumps(v)}" for key, v in value.items() if v is not None)
    return ", ".join(map(str, value))


@lru_cache(maxsize=4096)
def _hours(openings: str) -> str:
    """In OpenStreetMap's notation."""
    try:
        week = Week.of(map(Opening.model_validate, json.loads(openings)))
    except ValueError:
        return openings  # Another program has stored them.
    if week == ALWAYS:
        return "24/7"
    days = [
        f"{day[:2].title()} {','.join(map('-'.join, times))}"
        for day, times in week.timetable().items()
        if times
    ]
    return ", ".join(days) or "closed"
