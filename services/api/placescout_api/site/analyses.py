"""A shop's analysis as its page shows it."""

import sqlite3
from typing import NamedTuple

from placescout_api.site.visit import Visit
from placescout_catalog.placeholders import PLACEHOLDERS, Subject
from placescout_catalog.placeholders.freshness import has_drifted, has_same_facts
from placescout_catalog.placeholders.registry import Category
from placescout_catalog.placeholders.surroundings import knowing
from placescout_common.analysis import Analysis, analysis_of
from placescout_common.clock import NEVER
from placescout_common.menu import Menu, MenuItem
from placescout_common.place import DISCARD, Place


class Shown(NamedTuple):
    analysis: Analysis
    made_from: list[Category]


async def shown_analysis(visit: Visit, place: Place, items: list[MenuItem]) -> Shown | None:
    """None also for a text that is out of date, as it may name a price or hours that are gone."""
    if not place.status.in_business or (analysis := analysis_of(place)) is None:
        return None
    menu = Menu(id=place.id, items=items, changed_at=NEVER)
    known = knowing((await visit.choices()).prices)

    def holds(db: sqlite3.Connection) -> bool:
        subject = Subject(place, menu, db, visit.now.date(), known)
        return has_same_facts(subject, analysis) and not has_drifted(subject, analysis)

    photos = {photo.id for photo in place.photos if photo.category != DISCARD}
    if not (photos.issuperset(analysis.photo_ids) and await visit.context.readers.ask(holds)):
        return None
    used = {PLACEHOLDERS[key].category for key in analysis.inputs if key in PLACEHOLDERS}
    return Shown(analysis, [category for category in Category if category in used])
