"""What can be followed over time, and each one's value for each day."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from placescout_catalog.read_model.prices import find_currency
from placescout_catalog.read_model.writing import WHOLE_DIRECTORY
from placescout_catalog.statistics.snapshots import Tally


class Kind(StrEnum):
    LEVEL = "level"
    """A state on each day. Adding days up means nothing."""
    FLOW = "flow"
    """What happened during each day."""


class Unit(StrEnum):
    SHOPS = "shops"
    STARS = "stars"
    PERCENT = "percent"
    USD = "usd"
    DAYS = "days"
    MONEY = "money"
    """In the commonest currency of the directory's menus."""


class DayValue(NamedTuple):
    day: date
    value: float
    partial: bool = False


Series = list[DayValue]


@dataclass(frozen=True)
class Metric:
    name: str
    label_de: str
    label_en: str
    kind: Kind
    unit: Unit
    series: Callable[[sqlite3.Connection, str, date, date], Series]
    """The values of a folded district from one day to another. A day without one is left out."""
    highest: float = float("inf")
    is_internal: bool = False
    """It is about the operator's account, and so has no districts and is not for visitors."""


def _tallied(
    value_of: Callable[[Tally], float | None],
    db: sqlite3.Connection,
    district: str,
    first: date,
    last: date,
) -> Series:
    rows = db.execute(
        """SELECT whole.day, whole.json, part.json FROM tallies AS whole
        LEFT JOIN tallies AS part ON part.day = whole.day AND part.district = ?
        WHERE whole.district = ? AND whole.day BETWEEN ? AND ? ORDER BY whole.day""",
        [district, WHOLE_DIRECTORY, first.isoformat(), last.isoformat()],
    )
    return [
        DayValue(date.fromisoformat(day), value, Tally.model_validate_json(whole).partial)
        for day, whole, part in rows
        if (value := value_of(Tally.model_validate_json(part or "{}"))) is not None
    ]


def _happened(
    effect: int, db: sqlite3.Connection, district: str, first: date, last: date
) -> Series:
    """A day without events counts as zero, from the day on which they could first be seen."""
    (watched_since,) = db.execute(
        """SELECT min(day) FROM (
            SELECT substr(min(at), 1, 10) AS day FROM events UNION ALL
            SELECT min(day) FROM tallies WHERE district = ? AND NOT json_extract(json, '$.partial')
        )""",
        [WHOLE_DIRECTORY],
    ).fetchone()
    if watched_since is None:
        return []
    first = max(first, date.fromisoformat(watched_since))
    counts = dict(
        db.execute(
            """SELECT substr(at, 1, 10), count(*) FROM events JOIN places ON places.id = place_id
            WHERE effect = ? AND at >= ? AND ? IN (district, ?) GROUP BY 1""",
            [effect, first.isoformat(), district, WHOLE_DIRECTORY],
        )
    )
    days = (first + timedelta(days=step) for step in range((last - first).days + 1))
    return [DayValue(day, counts.get(day.isoformat(), 0)) for day in days]


def _median_prices(db: sqlite3.Connection, district: str, first: date, last: date) -> Series:
    currency = find_currency(db) or ""
    return _tallied(lambda tally: tally.median_prices.get(currency), db, district, first, last)


def _ratio(part: float, whole: int) -> float | None:
    return part / whole if whole else None


METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "shop_count",
            "Läden",
            "Shops",
            Kind.LEVEL,
            Unit.SHOPS,
            partial(_tallied, lambda tally: tally.shops),
        ),
        Metric("openings", "Eröffnungen", "Openings", Kind.FLOW, Unit.SHOPS, partial(_happened, 1)),
        Metric(
            "closures", "Schließungen", "Closures", Kind.FLOW, Unit.SHOPS, partial(_happened, -1)
        ),
        Metric("price", "Preis (Median)", "Median price", Kind.LEVEL, Unit.MONEY, _median_prices),
        Metric(
            "rating",
            "Mittlere Bewertung",
            "Mean rating",
            Kind.LEVEL,
            Unit.STARS,
            partial(_tallied, lambda tally: _ratio(tally.rating_sum, tally.rated)),
            highest=5,
        ),
        Metric(
            "card_share",
            "Anteil mit Kartenzahlung",
            "Share taking cards",
            Kind.LEVEL,
            Unit.PERCENT,
            partial(_tallied, lambda tally: _ratio(100 * tally.taking_cards, tally.payment_known)),
            highest=100,
        ),
        Metric(
            "freshness",
            "Mittleres Alter der Daten",
            "Mean age of the data",
            Kind.LEVEL,
            Unit.DAYS,
            partial(_tallied, lambda tally: _ratio(tally.age_days_sum, tally.crawled)),
        ),
        Metric(
            "spend",
            "Ausgaben",
            "Spend",
            Kind.FLOW,
            Unit.USD,
            partial(_tallied, lambda tally: tally.spent_dollars),
            is_internal=True,
        ),
    )
}
