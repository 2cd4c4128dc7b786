"""Decides which of the shops that a reading lacks are closed, and which it says nothing about."""

from collections.abc import Sequence
from datetime import datetime

import shapely

from placescout_crawler.missing import LONGEST_HOLD, MASS_AT_LEAST, MASS_SHARE
from placescout_crawler.osm.elements import Reading
from placescout_crawler.osm.identity import Known
from placescout_crawler.osm.twins import near_pairs

SURROUNDINGS_METRES = 5000


def within_sight(unseen: Sequence[Known], reading: Reading, read_since: datetime) -> list[Known]:
    """Those that the reading would hold if they were still mapped.

    The extract of a state has a box that takes in much of its neighbours. So a shop is in its sight
    only if an earlier edition held it, or if it lies amid the shops of this one.
    """
    if reading.extent is None:
        return list(unseen)
    box = reading.extent.box
    strangers = [
        place
        for place in unseen
        if place.fetched_at < read_since and (box is None or box.contains(*place.position))
    ]
    points = [element.position for element in reading.elements if element.position]
    around: list[list[tuple[float, float]]] = [[] for _ in strangers]
    for pair in near_pairs([place.position for place in strangers], points, SURROUNDINGS_METRES):
        around[pair.first].append(points[pair.second])
    return [place for place in unseen if place.fetched_at >= read_since] + [
        place
        for place, neighbours in zip(strangers, around, strict=True)
        if shapely.MultiPoint(neighbours).convex_hull.contains(shapely.Point(place.position))
    ]


def is_mass(vanished: int, remaining: int) -> bool:
    """A small directory cannot lose ten shops, but it can lose most."""
    share = MASS_SHARE * (vanished + remaining)
    return vanished > max(MASS_AT_LEAST, share) or vanished > max(1, remaining)


def has_lasted(since: datetime, data_of: datetime, remaining: int) -> bool:
    """What later data still lacks after a week is gone. An empty reading never proves that."""
    return remaining > 0 and data_of - since >= LONGEST_HOLD
