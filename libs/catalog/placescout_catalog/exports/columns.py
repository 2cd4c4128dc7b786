"""The flat form of a place, and of a change."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Any

from placescout_catalog.exports.notation import hours_as_text
from placescout_catalog.read_model.changes import Change
from placescout_common.sources import CREDITS
from placescout_common.storage.ports import Document

Cell = str | float | bool | date | None
Column = Callable[[Sequence[Document]], list[Cell]]
"""The cells of many rows at once: a call for each cell would take most of an export's time."""


def _field(name: str) -> Column:
    return lambda rows: [row.get(name) for row in rows]


def _part(whole: str, name: str) -> Column:
    return lambda rows: [(row.get(whole) or {}).get(name) for row in rows]


def _made(source: Column, make: Callable[[Any], Cell]) -> Column:
    return lambda rows: [None if value is None else make(value) for value in source(rows)]


def _time(source: Column) -> Column:
    return _made(source, datetime.fromisoformat)


def _words(name: str) -> Column:
    return _made(_field(name), ", ".join)


def _credit(source: str) -> str | None:
    return credit.text if (credit := CREDITS.get(source)) else None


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
_ORIGIN: dict[str, Column] = {
    "source": _field("source"),
    "credit": _made(_field("source"), _credit),
}
PLACE_COLUMNS: dict[str, Column] = {
    **_WHAT_AND_WHERE,
    "phone": _field("internationalPhoneNumber"),
    "website": _field("website"),
    "email": _field("email"),
    "opening_hours": _made(_field("openingHours"), hours_as_text),
    "time_zone": _field("timeZone"),
    "payment": _words("paymentMethods"),
    "takeout": _field("takeout"),
    "delivery": _field("delivery"),
    "dine_in": _field("dineIn"),
    "vegetarian": _field("servesVegetarianFood"),
    "diets": _words("diets"),
    "rating": _field("rating"),
    "rating_count": _field("userRatingCount"),
    "price": _part("referencePrice", "amount"),
    "currency": _part("referencePrice", "currency"),
    "price_of": _part("referencePrice", "item"),
    "price_source": _part("referencePrice", "sourceUrl"),
    "price_level": _field("priceLevel"),
    "types": _words("types"),
    "first_seen_at": _time(_field("firstSeenAt")),
    "last_updated": _time(_field("lastUpdated")),
    "closed_at": _time(_field("closedAt")),
    "source_url": _field("sourceUri"),
    **_ORIGIN,
    # New columns go last, for programs that count them.
    "price_since": _time(_part("referencePrice", "since")),
    "no_price_reason": _field("noPriceReason"),
}
CHANGE_COLUMNS: dict[str, Column] = {
    "at": _time(_field("at")),
    "kind": _field("kind"),
    **_WHAT_AND_WHERE,
    "field": _field("field"),
    "old": _field("old"),
    "new": _field("new"),
    **_ORIGIN,
}
OPENED_OR_CLOSED_COLUMNS: dict[str, Column] = {
    "seen_on": _field("seenOn"),
    "change": _field("change"),
    **{name: PLACE_COLUMNS[name] for name in ("name", "street", "postcode", "city", "district")},
    "moved_to": _field("newAddress"),
    "status_now": _field("status"),
    **{name: PLACE_COLUMNS[name] for name in ("phone", "website", "id", "source_url", "credit")},
}


def change_rows(change: Change) -> Iterator[Document]:
    """One for each field that changed, or one alone for an opening."""
    row = change.place.model_dump(mode="json") | {"at": change.at.isoformat(), "kind": change.kind}
    for name, values in change.changes.items():
        yield row | {
            "field": name,
            "old": _as_cell(name, values.old),
            "new": _as_cell(name, values.new),
        }
    if not change.changes:
        yield row


def _as_cell(field: str, value: Any) -> Cell:
    """A field of a stored place as one value that a person can read."""
    if not isinstance(value, list | dict):
        return value  # type: ignore[no-any-return]
    if field == "openingHours":
        return hours_as_text(value)
    if field == "referencePrice" and isinstance(value, dict):
        return value.get("amount")
    if field == "address" and isinstance(value, dict):
        return ", ".join(str(part) for part in value.values() if part)
    if isinstance(value, dict):
        return ", ".join(f"{key}: {json.dumps(v)}" for key, v in value.items() if v is not None)
    return ", ".join(map(str, value))
