"""Pairs the spots of two collections, one to one."""

from collections.abc import Sequence
from typing import NamedTuple

from placescout_common.folding import fold


class Spot(NamedTuple):
    name: str | None
    latitude: float
    longitude: float


def match(here: Sequence[Spot], there: Sequence[Spot]) -> list[tuple[int, int]]:
    """The indexes in `here` and `there` of the spots that are the same place."""

    def key(spot: Spot) -> tuple[str, float, float]:
        return fold(spot.name or ""), round(spot.latitude, 3), round(spot.longitude, 3)

    free = {key(spot): j for j, spot in enumerate(there)}
    return [(i, free.pop(key(spot))) for i, spot in enumerate(here) if key(spot) in free]
