"""Decides whether a shop is worth a call. Every call costs money, so the answer is mostly no."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from placescout_analyzer import foreign
from placescout_analyzer.attempts import Attempt, attempt_of
from placescout_analyzer.photos import food_photos
from placescout_catalog.placeholders import Subject
from placescout_catalog.placeholders.freshness import has_drifted, has_same_facts, input_hash
from placescout_catalog.placeholders.templates import keys_of
from placescout_common.analysis import (
    Analysis,
    Author,
    Basis,
    Recipe,
    analysis_of,
    digest,
    wants_analysis,
)
from placescout_common.prompts import Again, Prompt
from placescout_common.sources import SIMULATOR

DRIFT_PATIENCE = timedelta(days=14)
"""Other shops can have a text rewritten only once in this time."""


class Need(StrEnum):
    DUE = "due"
    WAITING = "waiting"
    """Due once its photos are classified."""
    BUSY = "busy"
    CURRENT = "current"
    FAILED = "failed"
    FOREIGN = "foreign"
    """Its `ai_analysis` holds another program's work."""
    UNWANTED = "unwanted"


@dataclass(frozen=True)
class Order:
    """How shops are to be written up at the moment."""

    author: Author
    language: str
    prompt: Prompt
    again: Again | None

    @property
    def recipe(self) -> Recipe:
        prompt_hash = digest(self.prompt.template)
        return Recipe(**dict(self.author), language=self.language, prompt_hash=prompt_hash)

    def basis(self, subject: Subject) -> Basis:
        keys = keys_of(self.prompt.template)
        return Basis(
            recipe=self.recipe,
            prompt_version=self.prompt.version,
            placeholders=keys,
            input_hash=input_hash(subject, keys),
            best_photo_id=_best_photo_id(subject, self.author),
            round=self.again.round if self.again else 0,
        )


def need_of(subject: Subject, order: Order, now: datetime) -> Need:
    place = subject.place
    if not wants_analysis(place) or (place.source == SIMULATOR and not order.author.simulated):
        return Need.UNWANTED
    if foreign.is_kept(place):
        return Need.FOREIGN
    analysis = analysis_of(place)
    if analysis and analysis.recipe.simulated != order.author.simulated:
        if order.author.simulated:  # It would replace a text that was paid for.
            return Need.UNWANTED
        analysis = None
    if (attempt := attempt_of(place)) and attempt.is_held(now):
        return Need.BUSY
    if analysis and _is_current(analysis, subject, order, now):
        return Need.CURRENT
    if (attempt := attempt_so_far(subject, order)) and attempt.is_given_up(now):
        return Need.FAILED
    return Need.DUE if place.is_complete else Need.WAITING


def calls_for(needs: Mapping[Need, Sized]) -> int:
    """If no reply has to be asked for again."""
    return sum(len(needs[need]) for need in (Need.DUE, Need.WAITING, Need.BUSY))


def attempt_so_far(subject: Subject, order: Order) -> Attempt | None:
    """Tries count until the shop changes, or until "analyse again"."""
    attempt = attempt_of(subject.place)
    if attempt is None or _is_ordered_again(attempt.basis, order):
        return None
    return attempt if _is_unchanged(attempt.basis, subject) else None


def _is_current(analysis: Analysis, subject: Subject, order: Order, now: datetime) -> bool:
    again = order.again
    if again and _is_ordered_again(analysis, order) and analysis.recipe != again.recipe:
        return False
    if not set(analysis.photo_ids) <= set(food_photos(subject.place)):
        return False
    if now - analysis.created_at >= DRIFT_PATIENCE and has_drifted(subject, analysis):
        return False
    return _is_unchanged(analysis, subject)


def _is_unchanged(basis: Basis, subject: Subject) -> bool:
    best = _best_photo_id(subject, basis.recipe)
    return basis.best_photo_id == best and has_same_facts(subject, basis)


def _best_photo_id(subject: Subject, author: Author) -> str | None:
    return next(iter(food_photos(subject.place)), None) if author.max_photos else None


def _is_ordered_again(basis: Basis, order: Order) -> bool:
    return order.again is not None and basis.round != order.again.round
