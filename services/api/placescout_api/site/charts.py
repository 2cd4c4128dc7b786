"""Lays a statistic out in per cent of a chart's width and height, from its top left corner."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from placescout_catalog.statistics.calculation import Statistic
from placescout_catalog.statistics.metrics import Kind, Metric, Unit

VALUE_STEPS = 4
DATE_STEPS = 4
FINEST_STEP = {Unit.SHOPS: 1.0}


class Mark(NamedTuple):
    x: float
    y: float
    day: date
    value: float
    partial: bool = False


@dataclass(frozen=True)
class Chart:
    has_bars: bool
    day_width: float
    readings: list[Mark]
    projections: list[Mark]
    values: list[tuple[float, float]]
    """The height and the value of each grid line."""
    days: list[tuple[float, date]]

    @property
    def line(self) -> str:
        """An SVG path, broken where days have no value."""
        first = self.readings[0]
        return f"M{first.x} {first.y}h0" + "".join(
            f"{'L' if (mark.day - before.day).days == 1 else 'M'}{mark.x} {mark.y}h0"
            for before, mark in pairwise(self.readings)
        )

    @property
    def projected_line(self) -> str:
        marks = self.projections if self.has_bars else [self.readings[-1], *self.projections]
        return "M" + "L".join(f"{mark.x} {mark.y}" for mark in marks)


def lay_out(statistic: Statistic, metric: Metric, *, projected: bool = True) -> Chart | None:
    """Flows are bars, which start at zero. Levels are a line."""
    readings, ahead = statistic.timeseries, statistic.projections if projected else []
    if not readings:
        return None
    has_bars = metric.kind == Kind.FLOW
    values = [r.value for r in readings] + [p.value for p in ahead] + [0] * has_bars
    lines = round_values(min(values), max(values), FINEST_STEP.get(metric.unit, 0.01))
    first, last = readings[0].date, ahead[-1].date if ahead else readings[-1].date
    count = (last - first).days + 1

    def x(day: date) -> float:
        return round(100 * ((day - first).days + 0.5) / count, 3)

    def y(value: float) -> float:
        return round(100 * (lines[-1] - value) / (lines[-1] - lines[0]), 3)

    step = math.ceil(count / DATE_STEPS)
    labelled = [first + timedelta(days=days) for days in range(step // 2, count, step)]
    return Chart(
        has_bars=has_bars,
        day_width=100 / count,
        readings=[Mark(x(r.date), y(r.value), r.date, r.value, r.partial) for r in readings],
        projections=[Mark(x(p.date), y(p.value), p.date, p.value) for p in ahead],
        values=[(y(value), value) for value in lines],
        days=[(x(day), day) for day in labelled],
    )


def round_values(low: float, high: float, finest: float) -> list[float]:
    """At least two, evenly spaced at 1, 2 or 5 times a power of ten, that span low to high."""
    rough = max((high - low) / VALUE_STEPS, finest)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    bottom, top = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
    if bottom == top:
        bottom, top = (bottom - 1, top) if bottom else (0, 1)
    return [round(index * step, 9) for index in range(bottom, top + 1)]
