"""One metric over a period, as data."""

import datetime as dt
import sqlite3

from pydantic import BaseModel, Field

from placescout_catalog.read_model.prices import find_currency
from placescout_catalog.read_model.writing import WHOLE_DIRECTORY
from placescout_catalog.statistics.methods import METHODS, Method
from placescout_catalog.statistics.metrics import METRICS, Kind, Metric, Series, Unit
from placescout_catalog.statistics.trend import ENOUGH_POINTS, Confidence, Direction, fit
from placescout_common.errors import BadParameter
from placescout_common.folding import fold

DEFAULT_METHODS = {Kind.LEVEL: "latest", Kind.FLOW: "sum"}
HORIZONS = (7, 30, 90)
DIGITS = 4


class Calculation(BaseModel):
    """`raw_value` is the method's result. Direction, confidence and slope are the trend's."""

    raw_value: float | None
    unit: str = Field(description="The metric's, or for money a currency such as EUR.")
    period_days: int
    direction: Direction
    confidence: Confidence
    data_points: int
    slope_per_day: float | None


class Reading(BaseModel):
    date: dt.date
    value: float
    partial: bool
    """The first crawl was still under way. The trend leaves such a day out."""


class Projection(BaseModel):
    date: dt.date
    days_ahead: int
    value: float


class Statistic(BaseModel):
    metric: str
    method: str
    trend: Calculation
    timeseries: list[Reading]
    projections: list[Projection]


def find_statistic(
    db: sqlite3.Connection,
    name: str,
    today: dt.date,
    days: int,
    method_name: str | None = None,
    district: str | None = None,
) -> Statistic:
    metric = _metric(name)
    method = _method(method_name or DEFAULT_METHODS[metric.kind], metric)
    where = _district(db, district, metric) if district else WHOLE_DIRECTORY

    def last(days: int) -> Series:
        return metric.series(db, where, today - dt.timedelta(days=days - 1), today)

    series, period = last(days), method.window_days or days
    trend = calculate(metric, method, series if period == days else last(period), period)
    if trend.unit == Unit.MONEY:
        trend.unit = find_currency(db) or Unit.MONEY
    return Statistic(
        metric=metric.name,
        method=method.value,
        trend=trend,
        timeseries=[Reading(date=d, value=round(v, DIGITS), partial=p) for d, v, p in series],
        projections=project(metric, series, today),
    )


def calculate(metric: Metric, method: Method, series: Series, period_days: int) -> Calculation:
    value, line = method.aggregate(series) if series else None, fit(series)
    return Calculation(
        raw_value=None if value is None else round(value, DIGITS),
        unit=method.unit or metric.unit,
        period_days=period_days,
        direction=line.direction if line else Direction.UNKNOWN,
        confidence=line.confidence if line else Confidence.INSUFFICIENT_DATA,
        data_points=len(series),
        slope_per_day=round(line.slope, DIGITS + 2) if line else None,
    )


def project(metric: Metric, series: Series, today: dt.date) -> list[Projection]:
    """The line carried on, never further than the data reaches back."""
    line = fit(series)
    if line is None or line.points < ENOUGH_POINTS:
        return []
    days = {ahead: today + dt.timedelta(days=ahead) for ahead in HORIZONS}
    return [
        Projection(
            date=day,
            days_ahead=ahead,
            value=round(min(max(0, line.at(day)), metric.highest), DIGITS),
        )
        for ahead, day in days.items()
        if (day - series[-1].day).days <= line.days + 1
    ]


def _metric(name: str) -> Metric:
    if name not in METRICS:
        raise BadParameter("metric", f"The metrics are {', '.join(METRICS)}.")
    return METRICS[name]


def _method(name: str, metric: Metric) -> Method:
    fitting = [key for key, method in METHODS.items() if metric.kind in method.compatible_types]
    if name in fitting:
        return METHODS[name]
    cause = f"{name} does not apply to a {metric.kind}. " if name in METHODS else ""
    raise BadParameter("method", f"{cause}The methods for {metric.name} are {', '.join(fitting)}.")


def _district(db: sqlite3.Connection, name: str, metric: Metric) -> str:
    if metric.is_internal:
        raise BadParameter("district", f"{metric.name} has no districts.")
    if not db.execute("SELECT 1 FROM places WHERE district = ?", [fold(name)]).fetchone():
        raise BadParameter("district", "No place lies in this district.")
    return fold(name)
