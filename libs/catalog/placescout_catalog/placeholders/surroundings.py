"""The placeholders for other shops. They are coarse, so that one more shop seldom moves them."""

from datetime import UTC, datetime, time
from enum import StrEnum
from typing import Any, NamedTuple

from placescout_catalog.geometry import Point
from placescout_catalog.placeholders.phrasing import Money, Phrasing, roughly, round_down
from placescout_catalog.placeholders.registry import Category, Change, Subject, placeholder
from placescout_catalog.read_model.overview import IN_BUSINESS
from placescout_catalog.read_model.places import Page, find_places
from placescout_catalog.read_model.prices import Prices, find_prices
from placescout_catalog.selection import Selection
from placescout_catalog.statistics.calculation import Calculation, find_statistic
from placescout_catalog.statistics.trend import Confidence, Direction
from placescout_catalog.statistics.wording import DIRECTIONS
from placescout_common.folding import fold
from placescout_common.place import Address, Status

FEWEST_PRICES = 5
"""A median of fewer says little."""
USUAL_WITHIN = 0.1
NEARBY_METRES = 500
FARTHEST_METRES = 5000
TREND_DAYS = 90


class Standing(StrEnum):
    CHEAPER = "cheaper"
    USUAL = "usual"
    DEARER = "dearer"


class Neighbour(NamedTuple):
    name: str
    metres: int


def _standing(say: Phrasing, standing: Standing) -> str:
    return {
        Standing.CHEAPER: say("günstiger als üblich", "cheaper than usual"),
        Standing.USUAL: say("etwa wie üblich", "about as usual"),
        Standing.DEARER: say("teurer als üblich", "dearer than usual"),
    }[standing]


def _neighbour(say: Phrasing, neighbour: Neighbour) -> str:
    return f"{neighbour.name}, {say('etwa', 'about')} {say.number(neighbour.metres)} m"


def _direction(say: Phrasing, direction: Direction) -> str:
    return DIRECTIONS[say.language][direction].lower()


@placeholder(
    Category.COMPARISON,
    "text",
    "Der Preis gegen den Median des Stadtteils, in Worten",
    "The price against the district's median, in words",
    _standing,
    Change.OVERTURNS,
)
def _price_vs_district(subject: Subject) -> Standing | None:
    price, median = subject.place.reference_price, _median_around(subject)
    if price is None or median is None or price.currency != median.currency:
        return None
    if abs(price.amount - median.amount) <= USUAL_WITHIN * median.amount:
        return Standing.USUAL
    return Standing.CHEAPER if price.amount < median.amount else Standing.DEARER


@placeholder(
    Category.COMPARISON,
    "money",
    "Der Median des Preises im Stadtteil, gerundet",
    "The district's median price, rounded",
    Phrasing.about_money,
    Change.DRIFTS,
)
def _district_median_price(subject: Subject) -> Money | None:
    median = _median_around(subject)
    return Money(roughly(median.amount), median.currency) if median else None


@placeholder(
    Category.NEIGHBOURS,
    "number",
    f"Andere Läden im Umkreis von {NEARBY_METRES} m, abgerundet",
    f"Other shops within {NEARBY_METRES} m, rounded down",
    Phrasing.at_least,
    Change.DRIFTS,
)
def _neighbour_count(subject: Subject) -> int:
    page = _around(subject, NEARBY_METRES)
    return int(round_down(page.total - (subject.place.status == Status.OPEN)))


@placeholder(
    Category.NEIGHBOURS,
    "text",
    "Der nächste andere Laden und die Entfernung",
    "The nearest other shop, and how far it is",
    _neighbour,
    Change.DRIFTS,
)
def _nearest_shop(subject: Subject) -> Neighbour | None:
    place = subject.place
    for hit in _around(subject, FARTHEST_METRES).hits:
        if hit.place.id != place.id and hit.place.name:
            metres = hit.metres_from(Point(place.latitude, place.longitude))
            return Neighbour(hit.place.name, max(10, round(roughly(metres))))
    return None


@placeholder(
    Category.DIRECTORY,
    "number",
    "Die Läden im Verzeichnis, abgerundet",
    "The shops in the directory, rounded down",
    Phrasing.at_least,
    Change.DRIFTS,
)
def _directory_shop_count(subject: Subject) -> int:
    return int(round_down(subject.once(_count_shops)))


@placeholder(
    Category.DIRECTORY,
    "money",
    "Der Median des Preises im Verzeichnis, gerundet",
    "The directory's median price, rounded",
    Phrasing.about_money,
    Change.DRIFTS,
)
def _directory_median_price(subject: Subject) -> Money | None:
    prices = subject.once(_prices)
    if prices.median is None or prices.currency is None or prices.shops < FEWEST_PRICES:
        return None
    return Money(roughly(prices.median), prices.currency)


@placeholder(
    Category.DIRECTORY,
    "number",
    "Die mittlere Bewertung im Verzeichnis",
    "The directory's mean rating",
    Phrasing.stars,
    Change.DRIFTS,
)
def _directory_mean_rating(subject: Subject) -> float | None:
    mean = subject.once(_statistic, "rating").raw_value
    return None if mean is None else round(mean, 1)


@placeholder(
    Category.DIRECTORY,
    "trend",
    f"Wohin die Preise im Verzeichnis seit {TREND_DAYS} Tagen gehen",
    f"Where the directory's prices have been going for {TREND_DAYS} days",
    _direction,
    Change.DRIFTS,
)
def _directory_price_trend(subject: Subject) -> Direction | None:
    trend = subject.once(_statistic, "price")
    return trend.direction if trend.confidence in (Confidence.MEDIUM, Confidence.HIGH) else None


def _median_around(subject: Subject) -> Money | None:
    district = (subject.place.address or Address()).sublocality
    return subject.once(_district_medians).get(fold(district or ""))


def knowing(prices: Prices) -> dict[object, Any]:
    """`Subject.known` for a caller who has the prices already. Finding them reads every shop."""
    return {(_prices,): prices}


def _prices(subject: Subject) -> Prices:
    return find_prices(subject.db)


def _district_medians(subject: Subject) -> dict[str, Money]:
    prices = subject.once(_prices)
    return {
        fold(district.name): Money(district.median, prices.currency)
        for district in prices.districts
        if district.shops >= FEWEST_PRICES and prices.currency
    }


def _around(subject: Subject, metres: int) -> Page:
    """The nearest open shops, the shop itself among them."""
    near = f"{subject.place.latitude},{subject.place.longitude}"
    selection = Selection(near=near, radius=metres, status=[Status.OPEN])
    return find_places(subject.db, selection, datetime.combine(subject.today, time(), UTC), 3)


def _count_shops(subject: Subject) -> int:
    sql = f"SELECT count(*) FROM places WHERE status IN ({IN_BUSINESS})"
    return int(subject.db.execute(sql).fetchone()[0])


def _statistic(subject: Subject, metric: str) -> Calculation:
    return find_statistic(subject.db, metric, subject.today, TREND_DAYS).trend
