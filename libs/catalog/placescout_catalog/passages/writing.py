"""Keeps a page's passages in the index. Only those that differ from before are touched."""

import sqlite3
from contextlib import suppress
from typing import NamedTuple

from placescout_catalog.passages import slots
from placescout_catalog.passages.terms import tokens_of, weight_of
from placescout_common.clock import stamp
from placescout_common.embedding.vectors import read_vectors, vectors_in
from placescout_common.pages import Chunk, Page
from placescout_common.storage.ports import Document


class _Passage(NamedTuple):
    profile: str | None
    vectors: bytes
    text: str


def write_page(db: sqlite3.Connection, page_id: str, document: Document | None) -> None:
    page = Page.model_validate(document) if document else None
    if page and not page.is_searchable:
        page = None
    number, owner, place_id = db.execute(
        """SELECT pages.n, owner, place_id FROM pages JOIN owners ON owners.n = owner
        WHERE id = ?""",
        [page_id],
    ).fetchone() or (None, None, None)
    if number and owner and (page is None or page.place_id != place_id):
        _remove(db, number, owner)
        number = owner = None
    if page is None:
        return
    owner = owner or _owner(db, page.place_id)
    date = page.changed_at or page.lifecycle[-1].at
    row = [number, page_id, owner, page.url, page.title, stamp(date)]
    number = db.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid
    _replace_passages(db, number, owner, [_passage(chunk) for chunk in page.chunks])


def _passage(chunk: Chunk) -> _Passage:
    """Vectors that this release cannot read are another model's. The text is still found."""
    with suppress(ValueError):
        if vectors := read_vectors(chunk.embedding or "").tobytes():
            return _Passage(chunk.metadata.embedding_profile, vectors, chunk.text)
    return _Passage(None, b"", chunk.text)


def _owner(db: sqlite3.Connection, place_id: str | None) -> int:
    known = db.execute("SELECT n FROM owners WHERE place_id = ?", [place_id]).fetchone()
    sql = "INSERT INTO owners VALUES (NULL, ?)"
    return int(known[0] if known else db.execute(sql, [place_id]).lastrowid or 0)


def _remove(db: sqlite3.Connection, page: int, owner: int) -> None:
    _replace_passages(db, page, owner, [])
    db.execute("DELETE FROM pages WHERE n = ?", [page])
    if not db.execute("SELECT 1 FROM pages WHERE owner = ?", [owner]).fetchone():
        db.execute("DELETE FROM owners WHERE n = ?", [owner])


def _replace_passages(
    db: sqlite3.Connection, page: int | None, owner: int, passages: list[_Passage]
) -> None:
    rows = db.execute("SELECT slot, profile, vectors, text FROM passages WHERE page = ?", [page])
    known = {_Passage(*values): slot for slot, *values in rows}
    wanted = dict.fromkeys(passages)
    for passage, slot in known.items():
        if passage not in wanted:
            db.execute("DELETE FROM passages WHERE slot = ?", [slot])
            # The index keeps no text, so it has to be told which tokens to forget.
            db.execute(
                "INSERT INTO passage_words (passage_words, rowid, text) VALUES ('delete', ?, ?)",
                [slot, " ".join(tokens_of(passage.text))],
            )
            slots.release(db, slot)
    for passage in wanted:
        if passage not in known:
            profile, vectors, text = passage
            slot = slots.take(db, owner, weight_of(text), profile, vectors_in(vectors))
            db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", [slot, page, *passage])
            db.execute(
                "INSERT INTO passage_words (rowid, text) VALUES (?, ?)",
                [slot, " ".join(tokens_of(text))],
            )
