"""Scores passages by their words, and by their meaning."""

import json
import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from placescout_catalog.passages import slots
from placescout_catalog.passages.ranking import Matches, Tier
from placescout_catalog.passages.terms import Term
from placescout_catalog.read_model.conditions import numbers_of
from placescout_common.embedding.vectors import Vectors, similarities, vectors_in

WEIGHT_OF_A_PART = 0.7
CANDIDATES = 2000
"""So many passages, those with the fewest differing signs, are compared exactly."""
LEAST_SIMILARITY = 0.35
LEAST_SHARE_OF_BEST = 0.8
"""Any dish is somewhat like any other, so the floor rises where something is much closer."""

_HOLDING = "SELECT rowid AS n FROM passage_words WHERE passage_words MATCH ?"

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Meaning:
    """A query as the embedder gave it."""

    profile: str
    vector: Vectors


def by_words(
    db: sqlite3.Connection, terms: Sequence[Term], heads: slots.Heads, allowed: Mask
) -> Matches:
    """The passages with every word. Failing any, those that have half of them as whole words."""
    scores = np.zeros(len(heads), np.float32)
    wholes, parts = np.zeros((2, len(heads)), np.uint8)
    for term in terms:
        whole, anywhere = (
            numbers(db, _HOLDING, term.as_a_whole),
            numbers(db, _HOLDING, term.anywhere),
        )
        rarity = math.log1p(len(heads) / (1 + len(anywhere)))
        scores[anywhere] += rarity * WEIGHT_OF_A_PART
        scores[whole] += rarity * (1 - WEIGHT_OF_A_PART)
        parts[anywhere] += 1
        wholes[whole] += 1
    needed = max(1, len(terms))
    found = np.flatnonzero(allowed & (parts == needed))
    tiers = np.where(wholes[found] == needed, Tier.WHOLE_WORDS, Tier.ALL_WORDS)
    if not len(found):
        found = np.flatnonzero(allowed & (2 * wholes >= needed))
        tiers = np.full(len(found), Tier.VAGUE)
    return Matches(found, scores[found] * heads["weight"][found], tiers)


def by_meaning(
    db: sqlite3.Connection, meaning: Meaning, heads: slots.Heads, allowed: Mask
) -> Matches:
    """A passage is as similar as the most similar of its pieces."""
    candidates = np.flatnonzero(allowed & (heads["profile"] == slots.profile_code(meaning.profile)))
    if len(candidates) > CANDIDATES:
        distances = slots.differing_signs(db, meaning.vector[None])[candidates]
        candidates = candidates[np.argpartition(distances, CANDIDATES)[:CANDIDATES]]
    rows = db.execute(
        "SELECT slot, vectors FROM passages WHERE slot IN (SELECT value FROM json_each(?))",
        [json.dumps(candidates.tolist())],
    ).fetchall()
    if not rows:
        return Matches.none()
    found, stored = zip(*rows, strict=True)
    starts = np.cumsum([0, *map(len, stored[:-1])]) // len(meaning.vector)
    pieces = similarities(vectors_in(b"".join(stored)), meaning.vector)
    scores = np.maximum.reduceat(pieces, starts)
    close = scores >= max(LEAST_SIMILARITY, LEAST_SHARE_OF_BEST * scores.max())
    return Matches(np.array(found)[close], scores[close], np.full(close.sum(), Tier.VAGUE))


def numbers(db: sqlite3.Connection, sql: str, *values: object) -> NDArray[np.int64]:
    """A query's column `n`."""
    return np.fromstring(numbers_of(db, sql, values)[1], np.int64, sep=",")
