"""A group of cells seen along one axis: where its ids lie, as far as that is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from placescout_common.box import Box

MARKS_PER_SPOT = 8


class Spot(NamedTuple):
    """Where an id is: somewhere in its cell if it is new, or at its coordinates if it is known."""

    box: Box
    wanted: bool


class Lane:
    """Positions grow along the lane. Those of a backward lane are the negated coordinates."""

    def __init__(self, spots: Sequence[Spot], axis: int, *, backward: bool = False) -> None:
        self._axis = axis
        self._sign = -1 if backward else 1
        boxes = np.array([spot.box for spot in spots], dtype=float)
        spans = np.sort(self._sign * boxes[:, [axis, axis + 2]], axis=1)
        is_wanted = np.array([spot.wanted for spot in spots])
        self._wanted_boxes = boxes[is_wanted]
        self._wanted_lows, self._wanted_highs = spans[is_wanted].T

        # Each id is spread evenly over its span. The ids of one cell share a span, so their marks
        # are staggered, and the expected count rises smoothly instead of in steps.
        marks = np.arange(len(spots) * MARKS_PER_SPOT).reshape(len(spots), -1)
        shares = (marks * (5**0.5 - 1) / 2) % 1
        self._marks = np.sort(spans[:, :1] + shares * np.diff(spans), axis=None)
        self._counts = (np.arange(self._marks.size) + 0.5) / MARKS_PER_SPOT

    @property
    def end(self) -> float:
        return float(self._wanted_highs.max())

    def start_from(self, position: float = -np.inf) -> float:
        """The first position from here on where a wanted id can lie, or infinity."""
        lows = self._wanted_lows[self._wanted_highs > position]
        return max(position, float(lows.min(initial=np.inf)))

    def position_of(self, latitude: float, longitude: float) -> float:
        return self._sign * (longitude, latitude)[self._axis]

    def count_before(self, position: float) -> float:
        """How many ids are expected up to a position."""
        return float(np.interp(position, self._marks, self._counts, left=0))

    def position_after(self, count: float) -> float:
        """The position up to which that many ids are expected."""
        return float(np.interp(count, self._counts, self._marks, right=np.inf))

    def strip(self, start: float, end: float) -> Box:
        """The rectangle between two positions, no broader than the wanted ids in it need."""
        boxes = self._wanted_boxes[(self._wanted_lows <= end) & (self._wanted_highs >= start)]
        around = Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
        low, high = sorted((self._sign * start, self._sign * end))
        return around.with_span(self._axis, low, min(high, around.span(self._axis)[1]))
