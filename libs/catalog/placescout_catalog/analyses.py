"""Whether a shop's write-up may be shown. An old one can name a price or hours that are gone."""

import sqlite3
from dataclasses import replace
from datetime import date
from typing import Any

from placescout_catalog.placeholders import Subject
from placescout_catalog.placeholders.freshness import has_drifted, has_same_facts
from placescout_catalog.public import public_json
from placescout_catalog.read_model.places import Hit
from placescout_catalog.read_model.prices import find_menu
from placescout_common.analysis import Analysis, analysis_of
from placescout_common.clock import NEVER
from placescout_common.menu import Menu
from placescout_common.place import DISCARD, Place

Known = dict[object, Any]
"""See `Subject.known`."""

OWN_FORMAT = '"format":"placescout/1"'


def current_analysis(
    db: sqlite3.Connection, place: Place, today: date, known: Known
) -> Analysis | None:
    if not place.status.in_business or (analysis := analysis_of(place)) is None:
        return None
    photos = {photo.id for photo in place.photos if photo.category != DISCARD}
    menu = Menu(id=place.id, items=find_menu(db, place).items, changed_at=NEVER)
    subject = Subject(place, menu, db, today, known)
    holds = (
        photos.issuperset(analysis.photo_ids)
        and has_same_facts(subject, analysis)
        and not has_drifted(subject, analysis)
    )
    return analysis if holds else None


def may_have_analysis(hit: Hit) -> bool:
    """Told without parsing, so that places without a write-up cost nothing."""
    return OWN_FORMAT in hit.json


def without_outdated(
    db: sqlite3.Connection, hits: list[Hit], today: date, known: Known
) -> list[Hit]:
    """What another program keeps in `ai_analysis` cannot be judged, and stays whole."""

    def shown(hit: Hit) -> Hit:
        if not (may_have_analysis(hit) and analysis_of(hit.place)):
            return hit
        if current_analysis(db, hit.place, today, known):
            return hit
        return replace(hit, json=public_json(hit.place.model_copy(update={"ai_analysis": None})))

    return list(map(shown, hits))
