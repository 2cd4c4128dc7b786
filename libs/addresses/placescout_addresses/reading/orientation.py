"""Decides which of two numbers is the latitude."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from placescout_addresses.reading.address import BRITISH_POSTCODE, is_german_street
from placescout_addresses.reading.coordinates import Pair
from placescout_common.box import Box

GERMAN_SPEAKING = Box(5.5, 45.5, 17.5, 55.5)
_BRITAIN = Box(-11, 49.5, 2, 61)
_INHABITED = Box(-180, -60, 180, 84)
_GERMAN = re.compile(
    r"[äöüß]|\b(plz|postleitzahl|strasse|ort|standort|adresse|anschrift|breite(ngrad)?"
    r"|bezeichnung|koordinaten?|gmbh|\d{5})\b(?![.,]\d)",
    re.IGNORECASE,
)
_MARGIN_DEGREES = 5


class Clue(NamedTuple):
    box: Box
    place: str
    """Completes "they lie …"."""


def clues(texts: Sequence[str], near: Box | None) -> list[Clue]:
    """Where the places may be expected, the best reason first. `texts` are cells of the file."""
    found = [Clue(_INHABITED, "where people live")]
    if near:
        found.append(Clue(near, "in the directory's region"))
    if any(_GERMAN.search(text) or is_german_street(text) for text in texts):
        found.append(Clue(GERMAN_SPEAKING, "in or near Germany, as the file's text suggests"))
    if any(BRITISH_POSTCODE.search(text) for text in texts):
        found.append(Clue(_BRITAIN, "in Britain, as the postcodes suggest"))
    if near:
        found.append(Clue(_widened(near), "near the directory's region"))
    return found


def verdict(pairs: Sequence[Pair], known: Sequence[Clue]) -> tuple[bool, Clue] | None:
    """Whether the pairs are longitude first, by the first clue that tells the orders apart."""
    for clue in known:
        votes = [clue.box.contains(b, a) - clue.box.contains(a, b) for a, b in pairs]
        against, for_swap = votes.count(-1), votes.count(1)
        # In a list of the whole world, only the far east and west can tell.
        if clue.box == _INHABITED:
            lead = abs(for_swap - against)
            telling = lead > min(len(pairs) / 2, max(2, len(pairs) / 10))
        else:
            telling = against + for_swap > len(pairs) / 2
        if telling:
            return for_swap > against, clue
    return None


def looks_swapped(pairs: Sequence[Pair]) -> bool:
    """With nothing in the file to go by: would the other order put it in western Europe?"""
    found = verdict(pairs, [Clue(GERMAN_SPEAKING, ""), Clue(_BRITAIN, "")])
    return bool(found and found[0])


def home_of(pairs: Sequence[Pair], within: Box | None) -> Box | None:
    """The surroundings of a list whose places lie together, so that a swapped row stands out."""
    inside = sorted(pair for pair in pairs if (within or _INHABITED).contains(*pair))
    if not inside:
        return None
    home = _widened(Box.at(*inside[len(inside) // 2]))
    strays = sum(not home.contains(a, b) and not home.contains(b, a) for a, b in pairs)
    return home if strays <= max(1, len(pairs) / 10) else None


def _widened(box: Box) -> Box:
    west, south, east, north = box
    return Box(
        west - _MARGIN_DEGREES,
        south - _MARGIN_DEGREES,
        east + _MARGIN_DEGREES,
        north + _MARGIN_DEGREES,
    )
