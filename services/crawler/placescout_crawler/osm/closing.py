"""Decides which of the shops that a reading lacks are closed, and which it says nothing about."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import shapely

from placescout_crawler.missing import LONGEST_HOLD, MASS_AT_LEAST, MASS_SHARE
from placescout_crawler.osm.elements import Reading
from placescout_crawler.osm.identity import Known

SURROUNDINGS_DEGREES = 0.05


def within_sight(unseen: Sequence[Known], reading: Reading, read_since: datetime) -> list[Known]:
    """Those that the reading would hold if they were still mapped.

    The extract of a state has a box that takes in much of its neighbours. So a shop is in its sight
    only if an earlier edition held it, or if it lies amid the shops of this one.
    """
    if reading.extent is None:
        return list(unseen)
    box = reading.extent.box
    points = np.array([element.position for element in reading.elements if element.position])
    tree = shapely.STRtree(np.asarray(shapely.points(points.reshape(-1, 2))))

    def is_amid(place: Known) -> bool:
        here = shapely.Point(place.position)
        near = points[tree.query(here, "dwithin", SURROUNDINGS_DEGREES)]
        return shapely.MultiPoint(near).convex_hull.contains(here)

    return [
        place
        for place in unseen
        if place.fetched_at >= read_since
        or ((box is None or box.contains(*place.position)) and is_amid(place))
    ]


def is_mass(vanished: int, remaining: int) -> bool:
    """A small directory cannot lose ten shops, but it can lose most."""
    share = MASS_SHARE * (vanished + remaining)
    return vanished > max(MASS_AT_LEAST, share) or vanished > max(1, remaining)


def has_lasted(since: datetime, data_of: datetime, remaining: int) -> bool:
    """What later data still lacks after a week is gone. An empty reading never proves that."""
    return remaining > 0 and data_of - since >= LONGEST_HOLD
