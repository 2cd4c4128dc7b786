"""The straight line through a series, and how far it can be trusted."""

import math
import statistics
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from placescout_catalog.statistics.metrics import Series

FEWEST_POINTS = 3
ENOUGH_POINTS = 7
MANY_POINTS = 14


class Direction(StrEnum):
    RISING = "rising"
    FALLING = "falling"
    STABLE = "stable"
    UNKNOWN = "unknown"


class Confidence(StrEnum):
    INSUFFICIENT_DATA = "insufficient_data"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True)
class Line:
    slope: float
    """A day."""
    intercept: float
    explained: float
    """The share of the variation that it explains; 1 if there is none."""
    points: int
    days: int

    def at(self, day: date) -> float:
        return self.intercept + self.slope * day.toordinal()

    @property
    def direction(self) -> Direction:
        """Stable, unless the slope is at least twice its standard error."""
        if not self.slope or self.explained * (self.points - 2) < 4 * (1 - self.explained):
            return Direction.STABLE
        return Direction.RISING if self.slope > 0 else Direction.FALLING

    @property
    def confidence(self) -> Confidence:
        is_noise = self.direction == Direction.STABLE
        if self.points < ENOUGH_POINTS or (self.explained < 0.4 and not is_noise):
            return Confidence.LOW
        if self.points >= MANY_POINTS and self.explained >= 0.7:
            return Confidence.HIGH
        return Confidence.MEDIUM


def fit(series: Series) -> Line | None:
    """By least squares. None for too few days."""
    points = [(point.day.toordinal(), point.value) for point in series if not point.partial]
    if len(points) < FEWEST_POINTS:
        return None
    days, values = zip(*points, strict=True)
    span = days[-1] - days[0]
    if math.isclose(min(values), max(values), abs_tol=1e-9):
        return Line(0, values[0], 1, len(points), span)
    slope, intercept = statistics.linear_regression(days, values)
    return Line(slope, intercept, statistics.correlation(days, values) ** 2, len(points), span)
