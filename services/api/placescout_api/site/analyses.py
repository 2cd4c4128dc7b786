"""A shop's analysis as its page shows it."""

from typing import NamedTuple

from placescout_catalog.placeholders import PLACEHOLDERS
from placescout_catalog.placeholders.registry import Category
from placescout_common.analysis import Analysis, analysis_of
from placescout_common.place import Place


class Shown(NamedTuple):
    analysis: Analysis
    made_from: list[Category]


def shown_analysis(place: Place) -> Shown | None:
    """None for a shop that is gone, as its text still speaks of hours and prices."""
    if not place.status.in_business or (analysis := analysis_of(place)) is None:
        return None
    used = {PLACEHOLDERS[key].category for key in analysis.inputs if key in PLACEHOLDERS}
    return Shown(analysis, [category for category in Category if category in used])
