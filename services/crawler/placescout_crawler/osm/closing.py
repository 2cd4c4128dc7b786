"""Decides which of the shops that a reading lacks are closed, and which it says nothing about."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
import shapely

from placescout_crawler.osm.elements import Extent, Reading
from placescout_crawler.osm.identity import Known
from placescout_crawler.progress import LONGEST_HOLD, MASS_AT_LEAST, MASS_SHARE

SURROUNDINGS_DEGREES = 0.05
SAME_EDGE_DEGREES = 0.01
FEW = 2


def is_same_extent(
    before: Extent | None, now: Extent | None, unseen: Sequence[Known], new: int, kept: int
) -> bool:
    """A new edition may come under another name, or with slightly other bounds."""
    if before is None or now is None or before.name == now.name:
        return (before is None) == (now is None)
    if before.box and now.box:
        is_cut = not all(now.box.contains(*place.position) for place in unseen)
        is_alike = not is_cut and np.allclose(before.box, now.box, rtol=0, atol=SAME_EDGE_DEGREES)
    else:
        is_alike = before.box == now.box
    return is_alike and kept > 0 and not is_mass(max(new, len(unseen)), kept)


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
    """A small directory cannot lose ten shops, but it can lose most, or all."""
    share = MASS_SHARE * (vanished + remaining)
    most = max(FEW, remaining) if remaining else 1
    return vanished > min(max(MASS_AT_LEAST, share), most)


def has_lasted(held_for: timedelta, vanished: int, remaining: int) -> bool:
    """What a reading still lacks after a week is gone. An empty one proves that only of a few."""
    return held_for >= LONGEST_HOLD and (remaining > 0 or vanished <= MASS_AT_LEAST)
