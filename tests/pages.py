"""Makes stored pages, and embeds their text with a model that knows a few synonyms."""

import sqlite3
import zlib
from contextlib import closing

import numpy as np

from placescout_catalog.passages.writing import write_page
from placescout_catalog.read_model.schema import create_anew
from placescout_common.embedding.checkpoint import WIDTH
from placescout_common.embedding.vectors import pieces_of, write_vectors
from placescout_common.folding import words_of
from placescout_common.inference.files import default_folder
from placescout_common.pages import Chunk, ChunkMetadata, Page, PageState
from tests.places import FIRST_SEEN

TEXT_MODEL_FOLDER = default_folder() / "tests"
"""Beside the user's models, since a model among those would be used by every command."""
SYNONYMS = {"chickpeas": "falafel", "kichererbsen": "falafel", "soup": "suppe"}


class Thesaurus:
    """A text's vector is the sum of a random one for each word."""

    profile = "thesaurus"

    async def embed(self, texts):
        return [self.stored(text) for text in texts]

    @staticmethod
    def stored(text):
        def vector(piece):
            total = np.zeros(WIDTH)
            for word in words_of(piece):
                seed = zlib.crc32(SYNONYMS.get(word, word).encode())
                total += np.random.default_rng(seed).normal(size=WIDTH)
            return total / max(1, np.linalg.norm(total))

        return write_vectors(np.array([vector(piece) for piece in pieces_of(text)]))


def make_page(page_id, *texts, place_id=None, vectors=None, profile=Thesaurus.profile, title=None):
    url = f"https://example.org/{page_id}"
    metadata = ChunkMetadata(
        source_url=url, content_hash="", chunk_hash="", embedding_profile=profile, run_id="run"
    )
    vectors = vectors or [profile and Thesaurus.stored(text) for text in texts]
    chunks = [
        Chunk(text=text, embedding=stored, metadata=metadata)
        for text, stored in zip(texts, vectors, strict=True)
    ]
    page = Page(id=page_id, place_id=place_id, url=url, title=title, chunks=chunks)
    page.move_to(PageState.ACTIVE, FIRST_SEEN, "new")
    return page


def new_index(path=":memory:"):
    """A read model with no store behind it."""
    db = sqlite3.connect(path)
    create_anew(db, "")
    return closing(db)


def write(db, page_id, *texts, **fields):
    write_page(db, page_id, make_page(page_id, *texts, **fields).model_dump(mode="json"))
