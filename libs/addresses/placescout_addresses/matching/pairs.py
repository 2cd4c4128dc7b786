"""Pairs the spots of two collections, one to one, from the surest evidence to the weakest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.process import cpdist

from placescout_addresses.matching.chances import USUAL, Habits, chances
from placescout_addresses.matching.names import Name, Vocabulary
from placescout_addresses.matching.nearby import (
    Entries,
    Floats,
    Indexes,
    Pairs,
    close_pairs,
    in_space,
)

REACH_METRES = 150
VERY_CLOSE_METRES = 25
_CANDIDATES, _ROUNDS = 5, 4
_HOPELESS = 45
"""How far a candidate may be behind the best one in the quick comparison, of 100."""
# A name must be this alike on the same spot, and more so the further apart the two are.
_LIKENESS_HERE, _LIKENESS_AT_REACH = 0.5, 0.72
_PAIRS_TO_LEARN_FROM = 20
_SURE = 0.7
"""The chance from which a pair without telling names is taken."""

Distance = TypeVar("Distance", float, Floats)
Keys = Callable[[Name], Iterable[str]]


class Spot(NamedTuple):
    name: str | None
    latitude: float
    longitude: float


class _Side:
    def __init__(self, spots: Sequence[Spot], vocabulary: Vocabulary) -> None:
        self.names = [vocabulary.names[spot.name] for spot in spots]
        first: dict[Name, int] = {}
        self.namesakes = np.array([first.setdefault(name, n) for n, name in enumerate(self.names)])
        """For each spot, the first that has its name."""
        self.cores = np.array([" ".join(sorted(name.core)) for name in self.names], object)
        self.points = in_space([s.latitude for s in spots], [s.longitude for s in spots])
        self.placed = np.isfinite(self.points[:, 0])
        self.free = self.placed.copy()

    def entries(self, keys_of: Keys, among: list[int]) -> Entries:
        hashed = cache(lambda name: [crc32(key.encode()) for key in dict.fromkeys(keys_of(name))])
        keys = [hashed(self.names[n]) for n in among]
        points = np.repeat(np.array(among, np.int64), list(map(len, keys)))
        ranks = np.arange(len(points)) - np.searchsorted(points, points)
        return Entries(points, np.fromiter(chain.from_iterable(keys), np.int64), ranks)

    def unpaired(self) -> list[int]:
        return list(map(int, np.flatnonzero(self.free)))

    def lone(self) -> float:
        """The share of the distinctive names that have no partner. Never quite none."""
        named = self.cores != ""
        return float((self.free[named].sum() + 1) / (named.sum() + 2))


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
    ) -> Pairs:
        ours, theirs = (
            self.here.entries(keys_of, among_here),
            self.there.entries(keys_of, among_there),
        )
        return close_pairs(self.here.points, ours, self.there.points, theirs, reach)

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
        distances = []
        seekers = self.here.unpaired()
        # One whose few candidates all went to others, as among namesakes in a mall, tries again.
        for _ in range(_ROUNDS):
            i, j, metres = self._offers(seekers)
            offers = zip(i.tolist(), j.tolist(), metres.tolist(), strict=True)
            distances += [apart for a, b, apart in offers if self.pair(a, b)]
            if not (seekers := np.unique(i[self.here.free[i]]).tolist()):
                break
        return distances

    def _offers(self, seekers: list[int]) -> tuple[Indexes, Indexes, Floats]:
        """The pairs that are alike enough for their distance, the best first."""
        i, j, metres, _ = self.candidates(_fragments, REACH_METRES, seekers, self.there.unpaired())
        # A quick comparison leaves a few candidates each for the careful one.
        roughly = cpdist(self.here.cores[i], self.there.cores[j], scorer=fuzz.ratio)
        promise = roughly - 10 * metres / REACH_METRES
        order = np.lexsort((-promise, i))
        first = np.searchsorted(i[order], i[order])
        behind = promise[order[first]] - promise[order]
        best = order[(np.arange(len(order)) - first < _CANDIDATES) & (behind < _HOPELESS)]
        i, j, metres = i[best], j[best], metres[best]
        needed = _LIKENESS_HERE + (_LIKENESS_AT_REACH - _LIKENESS_HERE) * metres / REACH_METRES
        lacking = needed - self._likenesses(i, j)
        order = np.lexsort((j, i, lacking))[: np.count_nonzero(lacking <= 0)]
        return i[order], j[order], metres[order]

    def _likenesses(self, i: Indexes, j: Indexes) -> Floats:
        """Two names are compared once, however many spots bear them. 0 if both are generic."""
        width = len(self.there.names)
        codes = self.here.namesakes[i] * width + self.there.namesakes[j]
        distinct, back = np.unique(codes, return_inverse=True)
        names = (
            (self.here.names[c // width], self.there.names[c % width]) for c in distinct.tolist()
        )
        return np.array([self.likeness(a, b) if a.core or b.core else 0.0 for a, b in names])[back]

    def pair_unrivalled(self, found: Pairs, reach: float) -> None:
        """Takes the candidates that are close, where no other is nearly as close to either end."""
        i, j, metres, searched = found
        rival = np.min([_next_best(i, metres), _next_best(j, metres), searched], axis=0)
        for n in np.flatnonzero((metres <= reach) & (rival >= _rival_within(metres))):
            a, b = int(i[n]), int(j[n])
            name, other = self.here.names[a], self.there.names[b]
            if not name.words or not other.words or self.likeness(name, other):
                self.pair(a, b)

    def generic(self, keys_of: Keys, reach: float) -> Pairs:
        """Among names of generic words alone, and no names. Only their like can be a rival."""
        sides = ([n for n in s.unpaired() if not s.names[n].core] for s in (self.here, self.there))
        return self.candidates(keys_of, _rival_within(reach), *sides)

    def pair_likely(self, found: Pairs, habits: Habits, reach: float) -> None:
        i, j, metres, searched = found
        chance = chances(found, habits, _rival_within(reach))
        # In a crowd, not every rival is known.
        for n in np.flatnonzero((chance >= _SURE) & (_rival_within(metres) <= searched)):
            self.pair(int(i[n]), int(j[n]))
        # One that has a partner among its like, if only we knew which, is not for anyone else.
        for side, points in ((self.here, i), (self.there, j)):
            side.free[np.flatnonzero(np.bincount(points, chance) >= _SURE)] = False

    def pair_by_position(self) -> None:
        """A spot without a name and one with a name. Any other spot is a rival, paired or not."""
        sides = self.here, self.there
        if any(not side.names[n].words for side in sides for n in side.unpaired()):
            everyone = (np.flatnonzero(side.placed).tolist() for side in sides)
            found = self.candidates(lambda _: [""], _rival_within(VERY_CLOSE_METRES), *everyone)
            self.pair_unrivalled(found, VERY_CLOSE_METRES)


def match(here: Sequence[Spot], there: Sequence[Spot]) -> list[tuple[int, int]]:
    """The indexes in `here` and `there` of the spots that are the same place, in order."""
    if not here or not there:
        return []
    matching = _Matching(here, there)
    matching.pair_copies()
    distances = [0.0] * len(matching.pairs) + matching.pair_by_name()
    close = float(VERY_CLOSE_METRES)
    if len(distances) >= _PAIRS_TO_LEARN_FROM:
        # How close is close depends on how well these two sources agree on the named places.
        close = max(close, float(np.quantile(distances, USUAL)))
        habits = Habits(np.array(distances), matching.here.lone() * matching.there.lone())
        matching.pair_likely(matching.generic(_all_words, close), habits, close)
    else:
        matching.pair_unrivalled(matching.generic(_all_words, close), close)
    matching.pair_unrivalled(matching.generic(lambda name: name.words, close), close)
    matching.pair_by_position()
    return sorted(matching.pairs)


def _all_words(name: Name) -> list[str]:
    return ["".join(sorted(name.words))]


def _fragments(name: Name) -> list[str]:
    """The most telling first. A typo leaves at least one of them as it was."""
    keys = ["".join(sorted(name.core)), "".join(name.words)] if name.core else []
    for word in name.core or name.words:
        keys += word, word[:3] + "-", "-" + word[-3:]
        if len(word) < 7:
            keys += word[:2] + "-", "-" + word[-2:]
    return keys


def _rival_within(metres: Distance) -> Distance:
    return 2 * metres + 3


def _next_best(points: Indexes, metres: Floats) -> Floats:
    """For each pair, the shortest distance among the other pairs of the same point."""
    order = np.lexsort((metres, points))
    first = np.searchsorted(points[order], points[order])
    other = first + (first == np.arange(len(order)))
    padded_points, padded_metres = np.append(points[order], -1), np.append(metres[order], np.inf)
    result = np.empty(len(order))
    result[order] = np.where(padded_points[other] == points[order], padded_metres[other], np.inf)
    return result
