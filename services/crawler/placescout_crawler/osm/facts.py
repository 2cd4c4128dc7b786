"""Turns an object's tags into the fields of a `Place`. What no tag says stays unknown."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import tzfpy
from yarl import URL

from placescout_common.merge import Facts
from placescout_common.place import Address, PaymentOptions, Status
from placescout_crawler.notation import NUMBER_BEFORE_STREET, payment_fields
from placescout_crawler.osm.elements import Tags
from placescout_crawler.osm.hours import weekly_hours
from placescout_crawler.osm.selection import MAIN_KEYS
from placescout_crawler.osm.twins import Shop

NOT_IN_BUSINESS = (
    *("disused", "abandoned", "was", "closed", "demolished", "razed", "removed", "destroyed"),
    *("construction", "proposed", "planned"),
)
CASH = ("cash", "coins", "notes")
# The first of each is the general key; the others are brands.
CREDIT_CARDS = ("credit_cards", "visa", "mastercard", "american_express", "diners_club", "jcb")
DEBIT_CARDS = (
    *("debit_cards", "girocard", "maestro", "v_pay"),
    *("visa_debit", "visa_electron", "mastercard_debit"),
)
CONTACTLESS = ("contactless", "nfc", "apple_pay", "google_pay")
SHUT = re.compile(r'(24/7 |mo-su )?(closed|off)[; ]*("[^"]*")?', re.IGNORECASE)
ANSWERS = {"yes": True, "only": True, "limited": True, "no": False}


def is_shop(tags: Tags) -> bool:
    """A former bank that now sells döner is one; a former döner shop that kept its name is not."""
    if "yes" in (tags.get("disused"), tags.get("abandoned")):
        return False
    live = {key: tags[key] for key in MAIN_KEYS if tags.get(key, "no") not in ("no", "vacant")}
    if live:
        return any(tags.get(f"disused:{key}") != value for key, value in live.items())
    return not any(
        key in MAIN_KEYS or (key.partition(":")[0] in NOT_IN_BUSINESS and key.endswith(MAIN_KEYS))
        for key in tags
    )


def facts_of(shop: Shop, year: int) -> Facts:
    tags, (latitude, longitude) = shop.tags, shop.position
    zone = tzfpy.get_tz(longitude, latitude) or None
    hours = weekly_hours(tags.get("opening_hours", ""), year)
    is_shut = SHUT.fullmatch(tags.get("opening_hours", ""))
    diets = {key[5:]: ANSWERS.get(value) for key, value in tags.items() if key.startswith("diet:")}
    return Facts(
        shop.elements[0].place_id,
        {
            "status": Status.TEMPORARILY_CLOSED if is_shut else Status.OPEN,
            "name": tags.get("name") or tags.get("brand"),
            "latitude": latitude,
            "longitude": longitude,
            "time_zone": zone,
            "source_uri": shop.elements[0].page,
            "opening_hours": hours and list(hours),
            "international_phone_number": _first(map(_phone, _contacts(tags, "phone", "mobile"))),
            "website": _first(map(_website, _contacts(tags, "website", "url"))),
            "email": _first(map(_email, _contacts(tags, "email"))),
            "takeout": ANSWERS.get(tags.get("takeaway", "")),
            "delivery": ANSWERS.get(tags.get("delivery", "")),
            "dine_in": _dine_in(tags),
            "serves_vegetarian_food": diets.get("vegan") or diets.get("vegetarian"),
            "diets": sorted(diet for diet, is_served in diets.items() if is_served) or None,
            "types": _types(tags),
            **_address(tags, zone),
            **payment_fields(_payment(tags)),
        },
    )


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def _listed(value: str) -> list[str]:
    return [item.strip() for item in value.split(";") if item.strip()]


def _contacts(tags: Tags, *keys: str) -> list[str]:
    values = (tags.get(prefix + key) for key in keys for prefix in ("", "contact:"))
    return [item for value in values if value for item in _listed(value)]


def _phone(text: str) -> str | None:
    number = re.sub(r"^00", "+", text.split(",")[0].strip())
    is_number = re.fullmatch(r"\+?[\d ()./-]+", number) and len(re.findall(r"\d", number)) >= 5
    return number if is_number else None


def _website(text: str) -> str | None:
    has_scheme = re.match(r"[A-Za-z][A-Za-z0-9+.-]*:(?!\d)", text)
    address = text if has_scheme else f"https://{text.removeprefix('//')}"
    try:
        url = URL(address)
    except ValueError:
        return None
    is_site = url.scheme in ("http", "https") and "." in (url.raw_host or "") and not url.raw_user
    return address if is_site and address.isprintable() and " " not in address else None


def _email(text: str) -> str | None:
    address = text.removeprefix("mailto:")
    return address if re.fullmatch(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+", address) else None


def _dine_in(tags: Tags) -> bool | None:
    if tags.get("takeaway") == "only":
        return False
    return True if "yes" in (tags.get("indoor_seating"), tags.get("outdoor_seating")) else None


def _types(tags: Tags) -> list[str] | None:
    values = (item for key in (*MAIN_KEYS, "cuisine") for item in _listed(tags.get(key, "")))
    types = dict.fromkeys("_".join(value.lower().split()) for value in values)
    return [name for name in types if name not in ("yes", "no")] or None


def _address(tags: Tags, zone: str | None) -> dict[str, Any]:
    def part(*keys: str) -> str | None:
        return _first(tags.get(f"{prefix}:{key}") for key in keys for prefix in ("addr", "contact"))

    country = (part("country") or "").upper()
    country_code = country if re.fullmatch("[A-Z]{2}", country) else None
    words = [part("street", "place"), part("housenumber")] if part("street", "place") else []
    if (country_code or _zone_countries().get(zone or "")) in NUMBER_BEFORE_STREET:
        words.reverse()
    street, postcode, city = " ".join(filter(None, words)) or None, part("postcode"), part("city")
    district = part("suburb", "district")
    line = ", ".join(filter(None, (street, " ".join(filter(None, (postcode, city))))))
    address = Address(
        street_address=street,
        postal_code=postcode,
        locality=city,
        sublocality=district,
        country_code=country_code,
    )
    return {
        "address": address if line or district or country_code else None,
        "formatted_address": line or part("full"),
    }


@cache
def _zone_countries() -> dict[str, str]:
    lines = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {row[2]: row[0] for row in rows}


def _payment(tags: Tags) -> PaymentOptions:
    """`payment:cash=yes` alone does not make a shop cash only."""
    said = {key[8:]: value for key, value in tags.items() if key.startswith("payment:")}
    taken = {method for method, value in said.items() if ANSWERS.get(value)}
    is_complete = bool(taken) and (said.get("others") == "no" or "only" in said.values())

    def accepts(methods: tuple[str, ...], *, is_ruled_out: bool) -> bool | None:
        if taken.intersection(methods):
            return True
        return False if is_ruled_out or said.get(methods[0]) == "no" else None

    no_cards = said.get("cards") == "no" or (is_complete and "cards" not in taken)
    credit = accepts(CREDIT_CARDS, is_ruled_out=no_cards)
    debit = accepts(DEBIT_CARDS, is_ruled_out=no_cards)
    cash_only: bool | None
    if taken.difference(CASH) or said.get("cash") == "no":
        cash_only = False
    else:
        cash_only = True if credit is False and debit is False else None
    return PaymentOptions(
        accepts_cash_only=cash_only,
        accepts_credit_cards=credit,
        accepts_debit_cards=debit,
        accepts_nfc=accepts(CONTACTLESS, is_ruled_out=bool(cash_only)),
    )
