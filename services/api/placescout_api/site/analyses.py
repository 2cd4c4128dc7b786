"""A shop's analysis as its page shows it."""

from typing import NamedTuple

from placescout_api.site.visit import Visit
from placescout_catalog.analyses import current_analysis
from placescout_catalog.placeholders import PLACEHOLDERS
from placescout_catalog.placeholders.registry import Category
from placescout_common.analysis import Analysis
from placescout_common.place import Place


class Shown(NamedTuple):
    analysis: Analysis
    made_from: list[Category]


async def shown_analysis(visit: Visit, place: Place) -> Shown | None:
    """None also for a text that is out of date."""
    known = (await visit.context.choices()).known
    analysis = await visit.context.readers.ask(current_analysis, place, visit.now.date(), known)
    if analysis is None:
        return None
    used = {PLACEHOLDERS[key].category for key in analysis.inputs if key in PLACEHOLDERS}
    return Shown(analysis, [category for category in Category if category in used])
