"""Turns the weight of each prompt or tag that a photo matches into its class."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from placescout_common.place import DISCARD

DIGITS = 4


class Verdict(NamedTuple):
    category: str
    confidence: float
    food: dict[str, float]
    """By class, the share of its weight that lies on the cues of the best food picture."""
    storefront: dict[str, float]


@dataclass(frozen=True)
class Cues:
    """The prompts, or the tags, of all classes."""

    classes: dict[str, str]
    """The class that each cue votes for."""
    food: frozenset[str] = frozenset()
    storefront: frozenset[str] = frozenset()

    @cached_property
    def version(self) -> str:
        """Changes with anything that can change a verdict."""
        content = [sorted(self.classes.items()), sorted(self.food), sorted(self.storefront)]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]

    def verdict(self, weights: Sequence[float]) -> Verdict:
        """`weights` are in the order of the cues. A photo that matches none is discarded."""
        weight_of = dict(zip(self.classes, weights, strict=True))
        # A class's cues describe unlike things, so each competes alone and their weights add up.
        totals = self._by_class(weight_of)
        category, whole = max(totals, key=totals.__getitem__), sum(totals.values())

        def shares(best: frozenset[str]) -> dict[str, float]:
            parts = self._by_class({cue: w for cue, w in weight_of.items() if cue in best})
            return {name: round(part / (totals[name] or 1), DIGITS) for name, part in parts.items()}

        return Verdict(
            category if whole else DISCARD,
            round(totals[category] / (whole or 1), DIGITS),
            shares(self.food),
            shares(self.storefront),
        )

    def _by_class(self, weight_of: dict[str, float]) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for cue, weight in weight_of.items():
            totals[self.classes[cue]] += weight
        return totals
