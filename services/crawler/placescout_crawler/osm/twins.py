"""Tells one shop that is mapped twice, or mapped anew, from two branches or neighbours."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from placescout_common.box import METRES_PER_DEGREE
from placescout_common.folding import words_of
from placescout_crawler.osm.elements import KINDS, Element, Position, Tags
from placescout_crawler.osm.selection import MAIN_KEYS

REACH_METRES = 50
"""From a node to the middle of the building that it stands for."""
SAME_KIND_METRES = 15
UNNAMED_METRES = 10
TELLING_KEYS = ("addr:housenumber", "branch", "ref", "level")
"""Objects that differ in one of these are two shops."""
GENERIC_WORDS = frozenset(
    {"doner", "kebab", "kebap", "imbiss", "grill", "restaurant", "bistro", "haus", "und", "the"}
)


@dataclass(frozen=True)
class Shop:
    elements: Sequence[Element]
    """The first gives the id, and wins where tags differ."""
    position: Position

    @cached_property
    def tags(self) -> Tags:
        return {key: value for e in reversed(self.elements) for key, value in e.tags.items()}


class Pair(NamedTuple):
    metres: float
    first: int
    second: int


def shops_of(elements: Iterable[Element]) -> list[Shop]:
    """The nearest join first, and each must be the twin of all in its group, so nothing chains."""
    ordered = sorted(elements, key=lambda element: (KINDS.index(element.kind), element.id))
    located = [element for element in ordered if element.position]
    positions = [element.position for element in located if element.position]
    twins = [
        (first, second)
        for metres, first, second in near_pairs(positions, positions, REACH_METRES)
        if first < second and _are_twins(located[first], located[second], metres)
    ]
    known, groups = set(twins), [[index] for index in range(len(located))]
    for first, second in twins:
        ours, theirs = groups[first], groups[second]
        if ours is not theirs and all(
            (min(a, b), max(a, b)) in known for a in ours for b in theirs
        ):
            joined = sorted(ours + theirs)
            for index in joined:
                groups[index] = joined
    return [
        Shop([located[member] for member in group], positions[index])
        for index, group in enumerate(groups)
        if group[0] == index
    ]


def near_pairs(firsts: Sequence[Position], seconds: Sequence[Position], reach: float) -> list[Pair]:
    """Every pair of indexes that lie within so many metres, the nearest first."""
    if not (firsts and seconds):
        return []
    a, b = np.array(firsts), np.array(seconds)
    east_metres = METRES_PER_DEGREE * np.maximum(np.cos(np.radians(a[:, 0])), 0.01)
    scale = np.column_stack([np.full(len(a), METRES_PER_DEGREE), east_metres])
    boxes = shapely.box(*(a - reach / scale).T, *(a + reach / scale).T)
    left, right = shapely.STRtree(np.asarray(shapely.points(b))).query(boxes)
    metres = np.hypot(*((a[left] - b[right]) * scale[left]).T)
    found = zip(metres.tolist(), left.tolist(), right.tolist(), strict=True)
    return sorted(Pair(*pair) for pair in found if pair[0] <= reach)


def same_name(first: str, second: str) -> bool:
    """Efes is Efes Döner, but neither Döner nor Efes Grill is."""
    a, b = words_of(first), words_of(second)
    if "".join(a) == "".join(b):
        return True
    shorter, longer = sorted((set(a), set(b)), key=len)
    return bool(shorter - GENERIC_WORDS) and shorter <= longer <= shorter | GENERIC_WORDS


def _are_twins(a: Element, b: Element, metres: float) -> bool:
    is_other_trade = any(_differ(a.tags, b.tags, key) for key in MAIN_KEYS)
    if a.kind == b.kind and (
        metres > SAME_KIND_METRES
        or is_other_trade
        or GENERIC_WORDS.issuperset(words_of(a.tags.get("name", "")))
    ):
        return False
    if any(_differ(a.tags, b.tags, key) for key in TELLING_KEYS):
        return False
    if "name" in a.tags and "name" in b.tags:
        return same_name(a.tags["name"], b.tags["name"])
    return a.kind != b.kind and metres <= UNNAMED_METRES and not is_other_trade


def _differ(a: Tags, b: Tags, key: str) -> bool:
    return key in a and key in b and "".join(words_of(a[key])) != "".join(words_of(b[key]))
