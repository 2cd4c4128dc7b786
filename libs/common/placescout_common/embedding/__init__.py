"""Text as vectors, which lie close together where the meanings do."""

from collections.abc import Sequence
from typing import Protocol


class Embedder(Protocol):
    @property
    def profile(self) -> str:
        """Names the model and its version. Vectors of different profiles cannot be compared."""

    async def embed(self, texts: Sequence[str]) -> list[str]:
        """A vector for each text, in the form in which it is stored."""
