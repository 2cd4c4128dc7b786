"""Embeds passages and queries with the text model."""

import asyncio
import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from placescout_common.embedding.checkpoint import CHECKPOINT, WIDTH
from placescout_common.embedding.encoder import Encoder
from placescout_common.embedding.vectors import pieces_of, write_vectors

RECIPE = 1
"""Raise this when the same text gets other vectors, so that stored pages are embedded again."""
THREADS = 2
GIBBERISH_SAMPLES = 48


class TextModel:
    """The model takes all words that it does not know for alike, be they `hjkl` or `Lahmacun`.

    That direction is taken out of every vector. Gibberish is then left with a short one, which
    is similar to nothing.
    """

    profile = f"{CHECKPOINT.name}.{RECIPE}"

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="embedding")
        unknown = np.sum([encoder.encode(_gibberish(n)) for n in range(GIBBERISH_SAMPLES)], axis=0)
        self._unknown: NDArray[np.float32] = unknown / np.linalg.norm(unknown)

    async def embed(self, texts: Sequence[str]) -> list[str]:
        """One text at a time, so that a visitor's query does not wait for a whole document."""
        loop = asyncio.get_running_loop()
        return [await loop.run_in_executor(self._threads, self._stored, text) for text in texts]

    def _stored(self, text: str) -> str:
        return write_vectors(np.array([self._vector(piece) for piece in pieces_of(text)]))

    def _vector(self, piece: str) -> NDArray[np.float32]:
        """Prices and allergen codes are left out: they make every menu resemble every other."""
        words = [word for word in piece.split() if _is_prose(word)]
        if not words:
            return np.zeros(WIDTH, np.float32)
        vector = self._encoder.encode(" ".join(words))
        vector -= (vector * self._unknown).sum() * self._unknown
        return vector


def _is_prose(word: str) -> bool:
    return sum(map(str.isalpha, word)) > max(1, sum(map(str.isdigit, word)))


def _gibberish(number: int) -> str:
    """One or two words of random letters, the same on every machine."""
    noise = hashlib.sha256(bytes([number])).digest()
    letters = "".join(chr(ord("a") + byte % 26) for byte in noise)
    return f"{letters[: 3 + number % 7]} {letters[16 : 16 + number % 2 * (3 + number % 5)]}"
