"""Finds the shops and documents that speak of something, each with its best passage."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import numpy as np

from placescout_catalog.passages import slots
from placescout_catalog.passages.excerpts import lines_with, piece_like
from placescout_catalog.passages.matching import Mask, Meaning, by_meaning, by_words, numbers
from placescout_catalog.passages.ranking import Matches, Tier, best_slot, fuse
from placescout_catalog.passages.terms import Term, terms_of
from placescout_catalog.read_model.bookmarks import read_bookmark, write_bookmark
from placescout_catalog.read_model.conditions import conditions_of
from placescout_catalog.read_model.places import Hit, find_place
from placescout_catalog.selection import Selection
from placescout_common.clock import Timestamp
from placescout_common.embedding.vectors import vectors_in
from placescout_common.errors import BadParameter
from placescout_common.place import Status
from placescout_common.storage.table import Model

ORDER = "passages"
NO_FILTERS = frozenset({"q", "near", "sort", "status"})


class Match(StrEnum):
    WORDS = "words"
    MEANING = "meaning"
    SOME_WORDS = "some_words"


class Source(Model):
    url: str
    title: str | None
    date: Timestamp


@dataclass(frozen=True)
class Finding:
    shop: Hit | None
    passage: str
    match: Match
    source: Source


@dataclass(frozen=True)
class Findings:
    items: list[Finding]
    total: int
    after: str | None
    used_embeddings: bool


def find_passages(
    db: sqlite3.Connection,
    selection: Selection,
    meaning: Meaning | None,
    now: datetime,
    limit: int,
    after: str | None = None,
) -> Findings:
    """Here `selection.q` is looked for in passages, not in the names of places."""
    terms, heads = terms_of(selection.q or ""), slots.read_heads(db)
    if meaning and not (heads["profile"] == slots.profile_code(meaning.profile)).any():
        meaning = None
    owners, wanted = heads["owner"], _wanted_owners(db, selection, now)
    allowed = wanted[owners]
    rankings = [
        by_words(db, terms, heads, allowed),
        by_meaning(db, meaning, heads, allowed) if meaning else Matches.none(),
    ]
    groups = [owners[matches.slots].astype(np.int64) for matches in rankings]
    scores = fuse(rankings, groups, len(wanted))
    found = np.flatnonzero(scores)
    ahead = found
    if after:
        score, owner = _read_position(after)
        ahead = found[(scores[found] < score) | (scores[found] == score) & (found > owner)]
    listed = ahead[np.argsort(-scores[ahead], kind="stable")[:limit]].tolist()
    items = [
        _finding(
            db, terms, meaning, [m.among(g == owner) for m, g in zip(rankings, groups, strict=True)]
        )
        for owner in listed
    ]
    bookmark = None
    if len(ahead) > limit:
        bookmark = write_bookmark(ORDER, float(scores[listed[-1]]), str(listed[-1]))
    return Findings(items, len(found), bookmark, meaning is not None)


def _wanted_owners(db: sqlite3.Connection, selection: Selection, now: datetime) -> Mask:
    """A document without a shop meets no condition on shops, but counts as open."""
    (highest,) = db.execute("SELECT coalesce(max(n), 0) FROM owners").fetchone()
    wanted = np.zeros(highest + 1, np.bool_)
    where = conditions_of(db, selection.model_copy(update={"q": None}), now)
    chosen = numbers(db, f"SELECT n FROM {where.rows}", *where.values)
    # Two indexes read side by side: five times as fast as looking up each chosen place's owner.
    pairs = """SELECT owners.n << 32 | places.n AS n
        FROM owners CROSS JOIN places ON id = place_id ORDER BY place_id"""
    owners, places = np.divmod(numbers(db, pairs), 2**32)
    wanted[owners[np.isin(places, chosen)]] = True
    filters = selection.model_dump(
        include=Selection.model_fields.keys() - NO_FILTERS, exclude_defaults=True
    )
    if not filters and Status.OPEN in selection.statuses:
        wanted[numbers(db, "SELECT n FROM owners WHERE place_id IS NULL")] = True
    return wanted


def _read_position(after: str) -> tuple[float, float]:
    _, score, owner = read_bookmark(after, ORDER)
    try:
        return float(score), float(owner)
    except ValueError:
        raise BadParameter("after", "`after` is damaged. Start from the first page.") from None


def _finding(
    db: sqlite3.Connection, terms: Sequence[Term], meaning: Meaning | None, rankings: list[Matches]
) -> Finding:
    """From the rankings of one owner's passages."""
    worded, meant = rankings
    has_all_words = (worded.tiers > Tier.VAGUE).any()
    slot = best_slot([worded] if has_all_words else rankings)
    text, vectors, url, title, at, place_id = db.execute(
        """SELECT text, vectors, url, title, at, place_id FROM passages
        JOIN pages ON pages.n = page JOIN owners ON owners.n = owner WHERE slot = ?""",
        [slot],
    ).fetchone()
    if has_all_words:
        match, passage = Match.WORDS, lines_with(terms, text)
    elif meaning and slot in meant.slots:
        match, passage = Match.MEANING, piece_like(meaning.vector, text, vectors_in(vectors))
    else:
        match, passage = Match.SOME_WORDS, lines_with(terms, text)
    shop = find_place(db, place_id) if place_id is not None else None
    return Finding(shop, passage, match, Source(url=url, title=title, date=at))
