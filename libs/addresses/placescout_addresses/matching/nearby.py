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
_FINEST_METRES = 1
# Large odd numbers mix a key and a cell into one code. A clash only adds a pair to be measured.
_MIX = np.array([0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x14057B7EF767814F])


class Entries(NamedTuple):
    """Each point stands here once for each of its keys."""

    points: Indexes
    keys: Indexes
    ranks: Indexes
    """0 for a point's most telling key."""

    def only(self, which: Indexes | NDArray[np.bool_]) -> "Entries":
        return Entries(*(column[which] for column in self))


class Pairs(NamedTuple):
    here: Indexes
    there: Indexes
    metres: Floats
    searched: Floats
    """In a crowd, only the partners within this distance of the point in `here` are all known."""


def in_space(latitudes: Sequence[float], longitudes: Sequence[float]) -> Floats:
    """Metres from the centre of the earth, where neither poles nor the antimeridian are special."""
    lat, lon = np.radians(latitudes), np.radians(longitudes)
    axes = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
    return np.asarray(_EARTH_RADIUS_METRES * np.stack(axes, axis=1))


def _metres(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.linalg.norm(a - b, axis=1))


def close_pairs(here: Floats, ours: Entries, there: Floats, theirs: Entries, reach: float) -> Pairs:
    searched = np.full(len(here), float(reach))
    found = [np.empty(0, np.int64)]
    radius = reach
    while radius and len(ours.points) and len(theirs.points):
        cells = np.floor(there[theirs.points] / (2 * radius)).astype(np.int64)
        codes = theirs.keys + cells @ _MIX
        order = np.argsort(codes, kind="stable")
        buckets, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
        # A ball of this radius touches two cells along each axis.
        corner = np.floor((here[ours.points] - radius) / (2 * radius)).astype(np.int64)
        lowest = ours.keys + corner @ _MIX
        by_code = np.argsort(lowest, kind="stable")
        ours, lowest = ours.only(by_code), lowest[by_code]
        turn = np.arange(len(lowest)) - np.searchsorted(lowest, lowest)
        crowded = np.zeros(len(lowest), bool)
        for step in np.array(list(product((0, 1), repeat=3))) @ _MIX:
            wanted = lowest + step
            bucket = np.minimum(np.searchsorted(buckets, wanted), len(buckets) - 1)
            size = np.where(buckets[bucket] == wanted, sizes[bucket], 0)
            crowded |= size > _CROWD
            # A crowd is passed over, unless it has the point's best key. Then the points take
            # turns at its members, in case it stands on one spot, and smaller cells follow.
            taken = np.where(size > _CROWD, 2 * (ours.ranks == 0), size)
            asker = np.repeat(np.arange(len(size)), taken)
            nth = np.arange(len(asker)) - np.repeat(np.cumsum(taken) - taken, taken)
            member = starts[bucket[asker]] + (turn[asker] + nth) % size[asker]
            i, j = ours.points[asker], theirs.points[order[member]]
            found.append((i * len(there) + j)[_metres(here[i], there[j]) <= reach])
        radius = radius / 3 if radius > 3 * _FINEST_METRES else 0
        searched[ours.points[crowded]] = radius
        ours = ours.only(crowded & (ours.ranks == 0))
        theirs = theirs.only(np.isin(theirs.keys, ours.keys))
    pairs = np.sort(np.concatenate(found))
    i, j = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(there))
    return Pairs(i, j, _metres(here[i], there[j]), searched[i])
