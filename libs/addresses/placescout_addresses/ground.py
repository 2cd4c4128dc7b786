"""Points, and what lists need to know of the directory that they go into."""

import math
from typing import Annotated, NamedTuple, Protocol

from pydantic import Field

from placescout_common.box import METRES_PER_DEGREE, Box

Latitude = Annotated[float, Field(ge=-90, le=90, allow_inf_nan=False)]
Longitude = Annotated[float, Field(ge=-180, le=180, allow_inf_nan=False)]


class Point(NamedTuple):
    latitude: float
    longitude: float


class Area(Protocol):
    @property
    def bounds(self) -> Box: ...

    def contains(self, latitude: float, longitude: float) -> bool: ...


class Ground(NamedTuple):
    """A directory that has never been crawled has no region and no source."""

    area: Area | None = None
    source: str | None = None
    language: str = "de"

    def covers(self, point: Point) -> bool:
        return self.area is None or self.area.contains(*point)


def metres_between(one: Point, other: Point) -> float:
    """Exact enough over the length of a town."""
    east = math.remainder(one.longitude - other.longitude, 360)
    east *= math.cos(math.radians(one.latitude))
    return METRES_PER_DEGREE * math.hypot(one.latitude - other.latitude, east)
