"""Fuses the ranking by words with the ranking by meaning."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

RANK_OFFSET = 60
"""The usual constant of reciprocal rank fusion. It also keeps a fused score below 1."""

Numbers = NDArray[np.int64]


class Tier(IntEnum):
    """No score lifts a match over one of a higher tier."""

    VAGUE = 0
    ALL_WORDS = 1
    WHOLE_WORDS = 2


@dataclass(frozen=True)
class Matches:
    """Three arrays with an entry for each passage. Scores are positive."""

    slots: Numbers
    scores: NDArray[np.float32]
    tiers: Numbers

    @classmethod
    def none(cls) -> "Matches":
        return cls(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.int64))

    def among(self, chosen: NDArray[np.bool_]) -> "Matches":
        return Matches(self.slots[chosen], self.scores[chosen], self.tiers[chosen])


def fuse(rankings: list[Matches], groups: list[Numbers], size: int) -> NDArray[np.float64]:
    """A score for each group below `size`, by its best passage in each ranking; 0 for no match.

    `groups` names the group of each passage of each ranking.
    """
    tiers, fused = np.zeros(size, np.int64), np.zeros(size)
    for matches, group in zip(rankings, groups, strict=True):
        best = np.zeros(size, np.float32)
        np.maximum.at(best, group, matches.scores)
        np.maximum.at(tiers, group, matches.tiers)
        found = np.flatnonzero(best)
        # Equal scores share a rank, so that the other ranking decides between them.
        better = np.searchsorted(np.sort(-best[found]), -best[found])
        fused[found] += 1 / (RANK_OFFSET + better)
    return tiers + fused


def best_slot(rankings: list[Matches]) -> int:
    slots = np.unique(np.concatenate([matches.slots for matches in rankings]))
    each_alone = [np.searchsorted(slots, matches.slots) for matches in rankings]
    return int(slots[fuse(rankings, each_alone, len(slots)).argmax()])
