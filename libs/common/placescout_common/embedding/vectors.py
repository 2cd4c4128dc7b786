"""How a text is cut into pieces that each get a vector, and how those vectors are stored."""

import base64
import re

import numpy as np
from numpy.typing import NDArray

from placescout_common.embedding.checkpoint import WIDTH

PIECE_CHARACTERS = 240
"""One vector for many more dishes than fit in here resembles none of them."""
STEPS_IN_ONE = 300
"""Hardly any part of a unit vector exceeds 127 such steps."""

Vectors = NDArray[np.int8]

_PIECE = re.compile(
    rf"\S.{{,{PIECE_CHARACTERS - 1}}}(?=\n|\Z)"
    rf"|\S.{{,{PIECE_CHARACTERS - 1}}}(?=\s)"
    rf"|\S{{1,{PIECE_CHARACTERS}}}",
    re.DOTALL,
)


def pieces_of(text: str) -> list[str]:
    """Whole lines where they fit, or else whole words."""
    return _PIECE.findall(text)


def write_vectors(vectors: NDArray[np.floating]) -> str:
    steps = np.clip(np.rint(vectors * STEPS_IN_ONE), -127, 127).astype(np.int8)
    return base64.b64encode(steps.tobytes()).decode()


def read_vectors(stored: str) -> Vectors:
    """A row for each piece. Raises `ValueError` for anything that `write_vectors` cannot give."""
    return vectors_in(base64.b64decode(stored, validate=True))


def vectors_in(content: bytes) -> Vectors:
    return np.frombuffer(content, np.int8).reshape(-1, WIDTH)


def similarities(vectors: Vectors, other: Vectors) -> NDArray[np.float32]:
    """From -1 to 1, of each row with one vector."""
    # Not `@`, which may wake the BLAS thread pool.
    products: NDArray[np.float32] = np.einsum("ij,j->i", vectors, other, dtype=np.float32)
    return products / np.float32(STEPS_IN_ONE**2)
