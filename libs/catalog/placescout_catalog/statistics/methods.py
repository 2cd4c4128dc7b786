"""The ways to make one number of a series. Each registers itself, described by its docstring."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass

from placescout_catalog.statistics.metrics import Kind, Series, Unit
from placescout_catalog.statistics.trend import fit

Aggregate = Callable[[Series], float | None]
"""Gets at least one day. None if that is too little."""


@dataclass(frozen=True)
class Method:
    value: str
    label_de: str
    label_en: str
    description: str
    aggregate: Aggregate
    compatible_types: tuple[Kind, ...]
    requires_numeric: bool
    window_days: int | None
    """Its own period, whatever period was asked for."""
    unit: Unit | None
    """Where that is not the metric's."""


METHODS: dict[str, Method] = {}


def method(
    label_de: str,
    label_en: str,
    *,
    only_for: Kind | None = None,
    requires_numeric: bool = True,
    window_days: int | None = None,
    unit: Unit | None = None,
) -> Callable[[Aggregate], Aggregate]:
    def register(aggregate: Aggregate) -> Aggregate:
        name = aggregate.__name__.lstrip("_")
        METHODS[name] = Method(
            name,
            label_de,
            label_en,
            aggregate.__doc__ or "",
            aggregate,
            (only_for,) if only_for else tuple(Kind),
            requires_numeric,
            window_days,
            unit,
        )
        return aggregate

    return register


@method("Letzter Wert", "Latest", requires_numeric=False)
def _latest(series: Series) -> float:
    """The value of the last day that has one."""
    return series[-1].value


@method("Mittel über 7 Tage", "7-day average", window_days=7)
def _avg_7d(series: Series) -> float:
    """The mean of the last 7 days' values."""
    return statistics.fmean(point.value for point in series)


@method("Mittel über 30 Tage", "30-day average", window_days=30)
def _avg_30d(series: Series) -> float | None:
    """The mean of the last 30 days' values."""
    return _avg_7d(series)


@method("Median", "Median")
def _median(series: Series) -> float:
    """The middle one of the days' values."""
    return statistics.median(point.value for point in series)


@method("Minimum", "Minimum")
def _min(series: Series) -> float:
    """The lowest value of a day."""
    return min(point.value for point in series)


@method("Maximum", "Maximum")
def _max(series: Series) -> float:
    """The highest value of a day."""
    return max(point.value for point in series)


@method("Summe", "Sum", only_for=Kind.FLOW)
def _sum(series: Series) -> float:
    """All days' values added up."""
    return sum(point.value for point in series)


@method("Tage mit Daten", "Days with data", requires_numeric=False, unit=Unit.DAYS)
def _count(series: Series) -> float:
    """How many days have a value."""
    return len(series)


@method("Veränderung", "Change")
def _trend(series: Series) -> float | None:
    """How much the straight line through the days' values rises from the first to the last."""
    line = fit(series)
    return line.slope * line.days if line else None
