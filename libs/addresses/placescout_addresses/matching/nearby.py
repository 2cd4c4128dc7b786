"""Finds the pairs of points that are close and share a key, in time that grows linearly."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]

_EARTH_RADIUS_METRES = 6_371_000
_CROWD = 16
_FINEST_METRES = 2
# Large odd numbers mix a key and a cell into one code. A clash only adds a pair to be measured.
_MIX = np.array([0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x14057B7EF767814F])


class Entries(NamedTuple):
    """Each point stands here once for each of its keys."""

    points: Indexes
    keys: Indexes


def in_space(latitudes: Sequence[float], longitudes: Sequence[float]) -> Floats:
    """Metres from the centre of the earth, where neither poles nor the antimeridian are special."""
    lat, lon = np.radians(latitudes), np.radians(longitudes)
    axes = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
    return _EARTH_RADIUS_METRES * np.stack(axes, axis=1)


def metres_between(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.linalg.norm(a - b, axis=1))


def close_pairs(
    here: Floats, ours: Entries, there: Floats, theirs: Entries, reach: float
) -> tuple[Indexes, Indexes]:
    """Indexes in `here` and `there`. In a crowd, a point gets only some of its closest partners."""
    found = [np.empty(0, np.int64)]
    radius = reach
    while len(ours.points) and len(theirs.points):
        finest = radius < 4 * _FINEST_METRES
        cells = np.floor(there[theirs.points] / (2 * radius)).astype(np.int64)
        codes = theirs.keys + cells @ _MIX
        order = np.argsort(codes, kind="stable")
        buckets, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
        # A ball of this radius touches two cells along each axis.
        corner = np.floor((here[ours.points] - radius) / (2 * radius)).astype(np.int64)
        lowest = ours.keys + corner @ _MIX
        by_code = np.argsort(lowest, kind="stable")
        ours, lowest = Entries(ours.points[by_code], ours.keys[by_code]), lowest[by_code]
        turn = np.arange(len(lowest)) - np.searchsorted(lowest, lowest)
        crowded = np.zeros(len(lowest), bool)
        for step in np.array(list(product((0, 1), repeat=3))) @ _MIX:
            wanted = lowest + step
            bucket = np.minimum(np.searchsorted(buckets, wanted), len(buckets) - 1)
            size = np.where(buckets[bucket] == wanted, sizes[bucket], 0)
            crowded |= size > _CROWD
            # The askers of a crowded bucket take turns at its members, so that all are offered.
            taken = np.where(size > _CROWD, 3 if finest else 2, size)
            asker = np.repeat(np.arange(len(size)), taken)
            nth = np.arange(len(asker)) - np.repeat(np.cumsum(taken) - taken, taken)
            member = starts[bucket[asker]] + (turn[asker] + nth) % size[asker]
            i, j = ours.points[asker], theirs.points[order[member]]
            found.append((i * len(there) + j)[metres_between(here[i], there[j]) <= reach])
        if finest:
            break
        ours = Entries(ours.points[crowded], ours.keys[crowded])
        theirs = Entries(*(column[np.isin(theirs.keys, ours.keys)] for column in theirs))
        radius /= 3
    return np.divmod(np.unique(np.concatenate(found)), max(1, len(there)))
