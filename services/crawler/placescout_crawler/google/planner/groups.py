"""Gathers surveyed cells into rectangular groups, across the borders of cells and roots."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from placescout_common.box import Box
from placescout_crawler.google.planner.listing import Listing

WIDEST_DEGREES = 180
"""Google refuses a wider rectangle."""
SHORT_AXIS_PENALTY = 0.2


def joined(leaves: Sequence[Listing]) -> Listing:
    ids = dict.fromkeys(key for leaf in leaves for key in leaf.ids)
    return Listing(Box.around(leaf.box for leaf in leaves), list(ids))


def groups(leaves: Sequence[Listing], most_ids: int) -> Iterator[Sequence[Listing]]:
    """Cut along lines that cross no cell until each part is small enough.

    The groups depend on the cells alone, so a purchase that broke off finds the same ones again.
    """
    if not leaves:
        return
    bounds = Box.around(leaf.box for leaf in leaves)
    too_wide = bounds.east - bounds.west > WIDEST_DEGREES
    if len(leaves) == 1 or (sum(len(leaf.ids) for leaf in leaves) <= most_ids and not too_wide):
        yield leaves
        return
    for part in halves(leaves):
        yield from groups(part, most_ids)


def halves(leaves: Sequence[Listing]) -> tuple[list[Listing], list[Listing]]:
    """The most even cut of two or more cells, preferably across their longer side."""
    bounds = Box.around(leaf.box for leaf in leaves)
    total = sum(len(leaf.ids) for leaf in leaves) or 1
    rows = [sorted(leaves, key=lambda leaf: leaf.box.span(axis)) for axis in (0, 1)]
    cuts = []
    for axis, row in enumerate(rows):
        reaches = accumulate((leaf.box.span(axis)[1] for leaf in row), max)
        counts = accumulate(len(leaf.ids) for leaf in row)
        for index, (reach, count, behind) in enumerate(zip(reaches, counts, row[1:], strict=False)):
            crosses_a_cell = reach > behind.box.span(axis)[0]
            unevenness = abs(count / total - 0.5) + SHORT_AXIS_PENALTY * (axis != bounds.long_axis)
            cuts.append((crosses_a_cell, unevenness, axis, index + 1))
    *_, axis, index = min(cuts)
    return rows[axis][:index], rows[axis][index:]
