"""The placeholders for a shop's facts, hours and photos."""

from collections import Counter

from placescout_catalog.hours import Week
from placescout_catalog.placeholders.phrasing import Phrasing, round_down
from placescout_catalog.placeholders.registry import Category, Change, Subject, placeholder
from placescout_common.place import DISCARD, WEEKDAYS, Address, PhotoState, Weekday

Timetable = dict[Weekday, list[tuple[str, str]]]

GERMAN_DAYS = ("Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag")
TERMS = {
    "dine_in": ("Essen vor Ort", "dine-in"),
    "takeout": ("zum Mitnehmen", "takeaway"),
    "delivery": ("Lieferung", "delivery"),
    "vegetarian": ("vegetarisch", "vegetarian"),
    "CASH": ("nur Bargeld", "cash only"),
    "CREDIT_CARD": ("Kreditkarte", "credit card"),
    "DEBIT_CARD": ("Debitkarte", "debit card"),
    "NFC": ("kontaktlos", "contactless"),
}


def _terms(say: Phrasing, names: list[str]) -> list[str]:
    return [say(*TERMS.get(name, (name, name))) for name in names]


def _yes_or_no(say: Phrasing, is_so: bool) -> str:
    return say("ja", "yes") if is_so else say("nein", "no")


def _timetable(say: Phrasing, days: Timetable) -> list[str]:
    return [
        f"{say(german, day.title())} "
        + (", ".join(map("–".join, days[day])) or say("geschlossen", "closed"))
        for day, german in zip(WEEKDAYS, GERMAN_DAYS, strict=True)
    ]


def _counts(say: Phrasing, counts: dict[str, int]) -> list[str]:
    return [f"{name}: {say.number(count)}" for name, count in counts.items()]


@placeholder(Category.SHOP, "text", "Der Name", "The name", Phrasing.text)
def _shop_name(subject: Subject) -> str | None:
    return subject.place.name


@placeholder(Category.SHOP, "text", "Straße und Ort", "Street and town", Phrasing.text)
def _address(subject: Subject) -> str | None:
    address = subject.place.address or Address()
    parts = address.street_address, address.locality
    return ", ".join(filter(None, parts)) or subject.place.formatted_address


@placeholder(Category.SHOP, "text", "Der Stadtteil", "The district", Phrasing.text)
def _district(subject: Subject) -> str | None:
    return (subject.place.address or Address()).sublocality


@placeholder(Category.SHOP, "number", "Die Bewertung", "The rating", Phrasing.stars)
def _rating(subject: Subject) -> float | None:
    return subject.place.rating


@placeholder(
    Category.SHOP,
    "number",
    "Die Zahl der Bewertungen, abgerundet",
    "The number of ratings, rounded down",
    Phrasing.at_least,
    Change.DRIFTS,
)
def _rating_count(subject: Subject) -> int | None:
    return int(round_down(subject.place.user_rating_count or 0)) or None


@placeholder(
    Category.SHOP, "list", "Vor Ort, Mitnehmen, Lieferung", "Dine-in, takeaway, delivery", _terms
)
def _services(subject: Subject) -> list[str]:
    return [name for name in ("dine_in", "takeout", "delivery") if getattr(subject.place, name)]


@placeholder(Category.SHOP, "list", "Bediente Ernährungsweisen", "The diets it serves", _terms)
def _diets(subject: Subject) -> list[str]:
    place = subject.place
    return sorted({*(place.diets or []), *(["vegetarian"] if place.serves_vegetarian_food else [])})


@placeholder(Category.SHOP, "list", "Die Zahlungsarten", "The ways to pay", _terms)
def _payment(subject: Subject) -> list[str]:
    methods = set[str](subject.place.payment_methods or [])
    return sorted(methods - {"CASH"} or methods)


@placeholder(Category.HOURS, "list", "Die Zeiten der Woche", "The week's hours", _timetable)
def _opening_hours(subject: Subject) -> Timetable | None:
    hours = subject.place.opening_hours
    return Week.of(hours).timetable() if hours else None


@placeholder(
    Category.HOURS,
    "text",
    "Ob an einem Tag um 23 Uhr noch offen ist",
    "Whether it is still open at 23:00 on some day",
    _yes_or_no,
)
def _open_late(subject: Subject) -> bool | None:
    hours = subject.place.opening_hours
    return Week.of(hours).is_open_late if hours else None


@placeholder(
    Category.PHOTOS,
    "list",
    "Die Zahl der Fotos je Klasse",
    "The number of photos in each class",
    _counts,
    Change.DRIFTS,
)
def _photo_counts(subject: Subject) -> dict[str, int]:
    photos = subject.place.photos_in(PhotoState.DONE)
    kept = (p.category for p in photos if p.category != DISCARD and not p.duplicate_of)
    return dict(Counter(sorted(kept)))
