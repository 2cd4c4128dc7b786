"""Turns a place in Google's reply into the fields of a `Place`."""

import re
from collections.abc import Callable, Collection
from typing import Annotated, Any, NotRequired

from pydantic import Field, OnErrorOmit, StrictBool, TypeAdapter
from typing_extensions import TypedDict

from placescout_common.google.photos import Text, read_photos
from placescout_common.merge import Facts
from placescout_common.place import (
    WEEK_MINUTES,
    Address,
    PaymentOptions,
    Status,
)
from placescout_common.storage.table import Model
from placescout_crawler.notation import ALWAYS, NUMBER_BEFORE_STREET, opening, payment_fields

PLACE_ID = re.compile(r"(?!\.+$)[^\s/\\?#]{1,500}")
STATUSES = {
    "OPERATIONAL": Status.OPEN,
    "BUSINESS_STATUS_UNSPECIFIED": Status.OPEN,
    "CLOSED_TEMPORARILY": Status.TEMPORARILY_CLOSED,
    "FUTURE_OPENING": Status.TEMPORARILY_CLOSED,
    "CLOSED_PERMANENTLY": Status.CLOSED,
}
GENERIC_TYPES = frozenset({"establishment", "point_of_interest", "store", "food"})

Fields = dict[str, Any]


def read_id(reply: object) -> str | None:
    place_id = reply.get("id") if isinstance(reply, dict) else None
    return place_id if _is_id(place_id) else None


def read_place(reply: object, mask: Collection[str], origin: str) -> Facts | None:
    """None if the reply does not even have an id. A malformed field costs only itself."""
    place_id = read_id(reply)
    if place_id is None or not isinstance(reply, dict):
        return None
    facts = Facts(place_id)
    for name in mask:
        try:
            if name == "photos":
                facts.photos = read_photos(place_id, reply.get(name, []), origin)
            elif name in READERS:
                facts.fields |= READERS[name](reply.get(name))
        except ValueError:
            facts.malformed.append(name)
    if facts.fields.get("moved_to") and facts.fields.get("status") == Status.CLOSED:
        facts.fields["status"] = Status.MOVED
    return facts


def _is_id(value: object) -> bool:
    return isinstance(value, str) and value.isprintable() and bool(PLACE_ID.fullmatch(value))


class _Location(Model):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class _Component(TypedDict, total=False):
    longText: Text
    shortText: Text
    types: list[str]


class _Point(TypedDict, total=False):
    day: Annotated[int, Field(ge=0, le=6)]
    hour: Annotated[int, Field(ge=0, le=24)]
    minute: Annotated[int, Field(ge=0, le=59)]


class _Period(TypedDict):
    open: _Point
    close: NotRequired[_Point]


class _Hours(TypedDict, total=False):
    periods: Annotated[list[_Period], Field(max_length=100)]


class _Named(Model):
    text: Text | None = None
    id: Text | None = None


_COMPONENTS: TypeAdapter[list[_Component]] = TypeAdapter(list[OnErrorOmit[_Component]])
_HOURS = TypeAdapter(_Hours)
_TEXT: TypeAdapter[str | None] = TypeAdapter(Text | None)
_TYPES: TypeAdapter[list[str] | None] = TypeAdapter(
    Annotated[list[Text], Field(max_length=100)] | None
)
_FLAG: TypeAdapter[bool | None] = TypeAdapter(StrictBool | None)


def _location(value: object) -> Fields:
    location = _Location.model_validate(value)
    return {"latitude": location.latitude, "longitude": location.longitude}


def _status(value: object) -> Fields:
    status = STATUSES.get(_TEXT.validate_python(value) or "OPERATIONAL")
    if status is None:
        raise ValueError("unknown status")
    return {"status": status}


def _moved_to(value: object) -> Fields:
    if value and not _is_id(value):
        raise ValueError("no id")
    return {"moved_to": value or None}


def _address(value: object) -> Fields:
    components = _COMPONENTS.validate_python([] if value is None else value)

    by_type = {name: part for part in reversed(components) for name in part.get("types", ())}

    def text(*types: str) -> str | None:
        part = next((by_type[name] for name in types if name in by_type), _Component())
        return part.get("longText") or part.get("shortText")

    country_code = by_type.get("country", {}).get("shortText")
    parts = [text("route"), text("street_number")] if text("route") else []
    if country_code in NUMBER_BEFORE_STREET:
        parts.reverse()
    address = Address(
        street_address=" ".join(filter(None, parts)) or None,
        postal_code=text("postal_code"),
        locality=text("locality", "postal_town"),
        sublocality=text("sublocality_level_1", "sublocality"),
        country=text("country"),
        country_code=country_code,
    )
    return {"address": address if components else None}


def _hours(value: object) -> Fields:
    periods = None if value is None else _HOURS.validate_python(value).get("periods")
    if periods is None:
        return {"opening_hours": None}
    spans = [(_minute(p["open"]), _minute(p["close"]) if "close" in p else None) for p in periods]
    if any(close is None for _, close in spans):
        if len(spans) > 1:
            raise ValueError("only a shop that never closes has no closing time")
        # Its one period may begin on the day of the request, which must not look like a change.
        return {"opening_hours": [ALWAYS]}
    # Google's order varies, and must not look like a change.
    return {"opening_hours": [opening(*span) for span in sorted(spans)]}


def _minute(point: _Point) -> int:
    """Of the week from Monday. Google counts days from Sunday, and leaves out zeros."""
    hours = (point.get("day", 0) - 1) * 24 + point.get("hour", 0)
    return (hours * 60 + point.get("minute", 0)) % WEEK_MINUTES


def _payment(value: object) -> Fields:
    return payment_fields(
        PaymentOptions.model_validate({} if value is None else value, extra="ignore")
    )


def _source_uri(value: object) -> Fields:
    """The parameter `g_mp` names the call that was made, not the place."""
    uri = _TEXT.validate_python(value)
    return {"source_uri": re.sub(r"&g_mp=[^&]*", "", uri) if uri else None}


def _price_level(value: object) -> Fields:
    level = _TEXT.validate_python(value)
    return {"price_level": None if level == "PRICE_LEVEL_UNSPECIFIED" else level}


def _member(name: str, member: str) -> Callable[[object], Fields]:
    return lambda value: {
        name: getattr(_Named.model_validate({} if value is None else value), member) or None
    }


def _plain(name: str, adapter: TypeAdapter[Any]) -> Callable[[object], Fields]:
    return lambda value: {name: adapter.validate_python(value)}


READERS: dict[str, Callable[[object], Fields]] = {
    "location": _location,
    "businessStatus": _status,
    "movedPlaceId": _moved_to,
    "types": _plain("types", _TYPES),
    "displayName": _member("name", "text"),
    "timeZone": _member("time_zone", "id"),
    "addressComponents": _address,
    "formattedAddress": _plain("formatted_address", _TEXT),
    "googleMapsUri": _source_uri,
    "regularOpeningHours": _hours,
    "internationalPhoneNumber": _plain("international_phone_number", _TEXT),
    "websiteUri": _plain("website", _TEXT),
    "rating": _plain("rating", TypeAdapter(Annotated[float, Field(ge=0, le=5)] | None)),
    "userRatingCount": _plain(
        "user_rating_count", TypeAdapter(Annotated[int, Field(ge=0, lt=2**31)] | None)
    ),
    "priceLevel": _price_level,
    "paymentOptions": _payment,
    "takeout": _plain("takeout", _FLAG),
    "delivery": _plain("delivery", _FLAG),
    "dineIn": _plain("dine_in", _FLAG),
    "servesVegetarianFood": _plain("serves_vegetarian_food", _FLAG),
}
