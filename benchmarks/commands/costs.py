"""What a piece of work costs, and whether that grows faster than it may."""

from enum import StrEnum
from typing import NamedTuple

FACTOR = 10
LEEWAY = 1.5


class Growth(StrEnum):
    FIXED = "not at all"
    LINEAR = "in step"


FIXED, LINEAR = Growth


class Cost(NamedTuple):
    seconds: float = 0
    """Of CPU time."""
    megabytes: float = 0
    requests: float = 0
    """To Cosmos DB and Blob Storage."""


class Timing(NamedTuple):
    name: str
    growth: Growth
    cost: Cost = Cost()
    start: Cost = Cost()
    """The part of the cost that any such work has. It would hide the growth of the rest."""
    failure: str | None = None


def outgrown(small, large, noise):
    """The measures that grow too fast. Differences below `noise` say nothing."""
    names = []
    for name, before, after, start, least in zip(
        Cost._fields, small.cost, large.cost, small.start, noise, strict=True
    ):
        if small.growth == FIXED:
            most = before + (LEEWAY - 1) * max(before - start, 0) + least
        else:
            most = start + LEEWAY * FACTOR * (max(before - start, 0) + least)
        if after > most:
            names.append(name)
    return names
