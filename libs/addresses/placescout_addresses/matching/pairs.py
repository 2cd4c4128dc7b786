"""Pairs the spots of two collections, one to one, from the surest evidence to the weakest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.process import cpdist

from placescout_addresses.matching.names import Name, Vocabulary
from placescout_addresses.matching.nearby import (
    Entries,
    Floats,
    Indexes,
    close_pairs,
    in_space,
    metres_between,
)

REACH_METRES = 150
VERY_CLOSE_METRES = 25
_SAME_SPOT_METRES = 3
_CANDIDATES = 5
# A name must be this alike on the same spot, and more so the further apart the two are.
_LIKENESS_HERE, _LIKENESS_AT_REACH = 0.5, 0.72
_PAIRS_TO_LEARN_FROM = 20

Keys = Callable[[Name], Iterable[str]]


class Spot(NamedTuple):
    name: str | None
    latitude: float
    longitude: float


class _Side:
    def __init__(self, spots: Sequence[Spot], vocabulary: Vocabulary) -> None:
        self.names = [vocabulary.names[spot.name] for spot in spots]
        self.points = in_space([s.latitude for s in spots], [s.longitude for s in spots])
        self.placed = np.isfinite(self.points).all(axis=1)
        self.free = self.placed.copy()

    def entries(self, keys_of: Keys, among: Iterable[int]) -> Entries:
        hashed = cache(lambda name: {crc32(key.encode()) << 24 for key in keys_of(name)})
        flat = [number for i in among for key in hashed(self.names[i]) for number in (i, key)]
        return Entries(*np.array(flat, np.int64).reshape(-1, 2).T)

    def unpaired(self) -> list[int]:
        return list(map(int, np.flatnonzero(self.free)))


class _Matching:
    def __init__(self, here: Sequence[Spot], there: Sequence[Spot]) -> None:
        self.vocabulary = Vocabulary(spot.name for spots in (here, there) for spot in spots)
        self.likeness = cache(self.vocabulary.likeness)
        self.here, self.there = _Side(here, self.vocabulary), _Side(there, self.vocabulary)
        self.pairs: list[tuple[int, int]] = []

    def pair(self, i: int, j: int) -> bool:
        if not (self.here.free[i] and self.there.free[j]):
            return False
        self.here.free[i] = self.there.free[j] = False
        self.pairs.append((i, j))
        return True

    def candidates(
        self, keys_of: Keys, reach: float, among_here: list[int], among_there: list[int]
    ) -> tuple[Indexes, Indexes, Floats]:
        ours, theirs = (
            self.here.entries(keys_of, among_here),
            self.there.entries(keys_of, among_there),
        )
        i, j = close_pairs(self.here.points, ours, self.there.points, theirs, reach)
        return i, j, metres_between(self.here.points[i], self.there.points[j])

    def pair_copies(self) -> None:
        """The same words at the same point need no search, however many others stand there."""
        waiting = defaultdict(list)
        for j in reversed(self.there.unpaired()):
            waiting[self.there.names[j].words, self.there.points[j].tobytes()].append(j)
        for i in self.here.unpaired():
            if same := waiting.get((self.here.names[i].words, self.here.points[i].tobytes())):
                self.pair(i, same.pop())

    def pair_by_name(self) -> list[float]:
        """Pairs names with a distinctive word in common, and gives the pairs' distances."""
        i, j, metres = self.candidates(
            _fragments, REACH_METRES, self.here.unpaired(), self.there.unpaired()
        )
        ours, theirs = (
            np.array([" ".join(sorted(name.core)) for name in side.names], object)
            for side in (self.here, self.there)
        )
        # A quick comparison leaves a few candidates each for the careful one.
        promise = cpdist(ours[i], theirs[j], scorer=fuzz.ratio) - 10 * metres / REACH_METRES
        order = np.lexsort((-promise, i))
        best = order[np.arange(len(order)) - np.searchsorted(i[order], i[order]) < _CANDIDATES]
        rated = []
        for a, b, apart in zip(*(x[best].tolist() for x in (i, j, metres)), strict=True):
            name, other = self.here.names[a], self.there.names[b]
            needed = _LIKENESS_HERE + (_LIKENESS_AT_REACH - _LIKENESS_HERE) * apart / REACH_METRES
            if (name.core or other.core) and (likeness := self.likeness(name, other)) >= needed:
                rated.append((needed - likeness, a, b, apart))
        return [apart for _, a, b, apart in sorted(rated) if self.pair(a, b)]

    def pair_unrivalled(self, i: Indexes, j: Indexes, metres: Floats, reach: float) -> None:
        """Takes the candidates that are close, where no other is nearly as close to either end."""
        rival = np.minimum(_next_best(i, metres), _next_best(j, metres))
        for n in np.flatnonzero((metres <= reach) & (rival > 2 * metres + _SAME_SPOT_METRES)):
            a, b = int(i[n]), int(j[n])
            name, other = self.here.names[a], self.there.names[b]
            if not name.words or not other.words or self.likeness(name, other):
                self.pair(a, b)

    def pair_generic(self, reach: float) -> None:
        """Names of generic words alone, and no names. Only their like can be a rival."""
        for keys_of in (lambda name: ["".join(sorted(name.words))], lambda name: name.words):
            sides = (
                [n for n in s.unpaired() if not s.names[n].core] for s in (self.here, self.there)
            )
            self.pair_unrivalled(*self.candidates(keys_of, 2 * reach, *sides), reach)

    def pair_by_position(self) -> None:
        """A spot without a name and one with a name. Any other spot is a rival, paired or not."""
        sides = self.here, self.there
        if any(not side.names[n].words for side in sides for n in side.unpaired()):
            everyone = (np.flatnonzero(side.placed).tolist() for side in sides)
            i, j, metres = self.candidates(lambda _: [""], 2 * VERY_CLOSE_METRES, *everyone)
            self.pair_unrivalled(i, j, metres, VERY_CLOSE_METRES)


def match(here: Sequence[Spot], there: Sequence[Spot]) -> list[tuple[int, int]]:
    """The indexes in `here` and `there` of the spots that are the same place, in order."""
    if not here or not there:
        return []
    matching = _Matching(here, there)
    matching.pair_copies()
    distances = [0.0] * len(matching.pairs) + matching.pair_by_name()
    # How close is very close depends on how well these two sources agree on the named places.
    close = float(VERY_CLOSE_METRES)
    if len(distances) >= _PAIRS_TO_LEARN_FROM:
        close = max(close, float(np.quantile(distances, 0.98)))
    matching.pair_generic(close)
    matching.pair_by_position()
    return sorted(matching.pairs)


def _fragments(name: Name) -> list[str]:
    """A single typo leaves at least one of them as it was."""
    whole, core = "".join(name.words), "".join(name.core)
    keys = (
        [whole, core] if core else [key for w in name.words for key in (w[:3] + "-", "-" + w[-3:])]
    )
    for word in name.core:
        keys += word, word[:3] + "-", "-" + word[-3:]
        if len(word) < 7:
            keys += word[:2] + "-", "-" + word[-2:]
    return keys


def _next_best(points: Indexes, metres: Floats) -> Floats:
    """For each pair, the shortest distance among the other pairs of the same point."""
    order = np.lexsort((metres, points))
    first = np.searchsorted(points[order], points[order])
    other = first + (first == np.arange(len(order)))
    padded_points, padded_metres = np.append(points[order], -1), np.append(metres[order], np.inf)
    result = np.empty(len(order))
    result[order] = np.where(padded_points[other] == points[order], padded_metres[other], np.inf)
    return result
