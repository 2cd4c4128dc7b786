"""Reads a field mask, prices it and trims replies to it."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from placescout_simulator import errors
from placescout_simulator.fields import (
    DETAILS_TIERS,
    PLACE,
    SEARCH_REPLY,
    SEARCH_TIERS,
    UNCHECKED,
    Tier,
    Tree,
)

_WHOLE_PLACE: Tree = {name: {} for name in PLACE}


class Mask(NamedTuple):
    place: Tree
    """The Place fields asked for; one with no parts listed is wanted whole."""
    sku: str
    page_token: bool = False


@lru_cache(maxsize=256)
def details_mask(text: str) -> Mask:
    place = _parse(text, PLACE)
    return Mask(place, f"details_{max(DETAILS_TIERS[name] for name in place).name.lower()}")


@lru_cache(maxsize=256)
def search_mask(text: str) -> Mask:
    reply = _parse(text, SEARCH_REPLY)
    place = (reply["places"] or _WHOLE_PLACE) if "places" in reply else {}
    tier = max((SEARCH_TIERS[name] for name in place), default=Tier.IDS)
    if "searchUri" in reply:
        tier = max(tier, Tier.PRO)
    if "routingSummaries" in reply or "contextualContents" in reply:
        tier = Tier.ATMOSPHERE
    return Mask(place, f"search_{tier.name.lower()}", "nextPageToken" in reply)


def trim(value: Any, wanted: Tree) -> Any:
    """Only the wanted parts of a value."""
    if wanted and isinstance(value, list):
        return [trim(item, wanted) for item in value]
    if wanted and isinstance(value, dict):
        return {name: trim(part, wanted[name]) for name, part in value.items() if name in wanted}
    return value


def _parse(text: str, known: Tree) -> Tree:
    if not text:
        raise errors.invalid(
            "FieldMask is a required parameter. Set the header X-Goog-FieldMask, "
            "or the URL parameter $fields, to the fields you want, or to '*' for all."
        )
    paths = [_steps(path, known) for path in text.split(",")]
    if [] in paths:
        return {name: {} for name in known}
    wanted: Tree = {}
    # Longer paths go first, so that a path to a whole message replaces those to its parts.
    for *parents, last in sorted(paths, key=len, reverse=True):
        branch = wanted
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[last] = {}
    return wanted


def _steps(path: str, known: Tree) -> list[str]:
    """The names along one path, which Google also takes in snake case."""
    steps = re.sub(r"_([a-z])", lambda match: match[1].upper(), path).split(".")
    if steps[-1] == "*":
        steps.pop()
    for step in steps:
        if known is UNCHECKED:
            break
        if step not in known:
            raise errors.unknown_path(path)
        known = known[step]
    return steps
