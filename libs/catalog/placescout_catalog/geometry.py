"""Distances and map cells as plain arithmetic, which any build of SQLite can do."""

import math
from typing import NamedTuple

from placescout_common.box import Box

EARTH_METRES = 6_371_008.8
MAP_BITS = 28
"""The web map's square has two to the power of this many steps a side."""
MAP_LATITUDE = 85.0511


class Point(NamedTuple):
    latitude: float
    longitude: float

    @property
    def vector(self) -> tuple[float, float, float]:
        """On the unit sphere. The straight line between two is their chord."""
        latitude, longitude = math.radians(self.latitude), math.radians(self.longitude)
        across = math.cos(latitude)
        return across * math.cos(longitude), across * math.sin(longitude), math.sin(latitude)

    @property
    def on_map(self) -> tuple[int, int]:
        """In Web Mercator, from the south-west corner."""
        latitude = math.radians(min(max(self.latitude, -MAP_LATITUDE), MAP_LATITUDE))
        up = math.asinh(math.tan(latitude)) / math.tau
        return int((self.longitude / 360 + 0.5) * 2**MAP_BITS), int((up + 0.5) * 2**MAP_BITS)

    def surroundings(self, metres: float) -> list[Box]:
        """Boxes that hold everything within this distance."""
        angle = metres / EARTH_METRES
        south, north = self.latitude - math.degrees(angle), self.latitude + math.degrees(angle)
        if south <= -90 or north >= 90:
            return [Box(-180, south, 180, north)]
        sine = math.sin(angle) / math.cos(math.radians(self.latitude))
        reach = math.degrees(math.asin(min(1, sine)))
        west, east = ((self.longitude + side + 180) % 360 - 180 for side in (-reach, reach))
        return boxes_of(west, south, east, north)


def boxes_of(west: float, south: float, east: float, north: float) -> list[Box]:
    """Two, if west lies east of east: the box then crosses the antimeridian."""
    if west <= east:
        return [Box(west, south, east, north)]
    return [Box(west, south, 180, north), Box(-180, south, east, north)]


def squared_chord(metres: float) -> float:
    return (2 * math.sin(min(metres / EARTH_METRES, math.pi) / 2)) ** 2


def metres_between(one: Point, other: Point) -> float:
    return 2 * EARTH_METRES * math.asin(min(1, math.dist(one.vector, other.vector) / 2))
