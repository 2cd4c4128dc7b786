"""How likely two places with nothing but their positions to go by are one, given their rivals."""

from typing import NamedTuple

import numpy as np

from placescout_addresses.matching.nearby import Floats, Pairs

USUAL = 0.98
"""The share of the named pairs that tells how far apart two sources put one place."""
_RINGS = 8
_ROUNDS = 100
_ALONE = 0.2
"""The neighbours that a place with none in reach is taken to have there, on average."""


class Habits(NamedTuple):
    """What the places with a distinctive name tell about two sources."""

    distances: Floats
    """Between the two points of each pair."""
    lone: float
    """The share of one side that found no partner, times that of the other."""


def chances(found: Pairs, habits: Habits, reach: float) -> Floats:
    """For each pair, the weight of the one-to-one assignments that have it, as a share of all.

    The best assignment alone would not tell a sure pair from a toss-up. The sum over all of them
    is approximated by scaling rows and columns in turn, until no place has more than one partner.
    """
    i, j, metres, _ = found
    # Against a pair stands that each source may have missed the other's place, which is the
    # likelier the more places there are around.
    neighbours = (np.bincount(i)[i] + np.bincount(j)[j]) / 2 - 1 + _ALONE
    crowding = neighbours / (np.pi * reach**2)
    odds = _density(metres, habits.distances, reach) / (crowding * habits.lone)
    chance, theirs = np.zeros(len(odds)), np.ones(len(odds))
    for _ in range(_ROUNDS):
        # Plain scaling is too timid. This makes it exact for two places against two.
        weight = odds / np.sqrt(1 - chance)
        ours = 1 / (1 + np.bincount(i, weight * theirs)[i])
        theirs = 1 / (1 + np.bincount(j, weight * ours)[j])
        chance = np.minimum(weight * ours * theirs, 1 - 1e-9)
    return chance


def _density(metres: Floats, known: Floats, reach: float) -> Floats:
    """How often, per square metre, a partner lies that far away. Further is never likelier."""
    # Each ring holds as many of the known pairs as the next, and has some width even so.
    radii = np.quantile(known, np.linspace(0, USUAL, _RINGS + 1)) + np.arange(_RINGS + 1) / 4
    radii[0] = 0
    rings = np.minimum.accumulate(USUAL / _RINGS / (np.pi * np.diff(radii**2)))
    usual = np.append(rings, 0)[np.searchsorted(radii[1:], metres)]
    return np.asarray(usual + (1 - USUAL) / (np.pi * reach**2))
