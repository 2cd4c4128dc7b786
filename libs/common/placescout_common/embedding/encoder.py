"""The prepared text model, which computes what sentence-transformers would."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from placescout_common.embedding.checkpoint import (
    CHECKPOINT,
    END_TOKEN,
    MOST_TOKENS,
    START_TOKEN,
    UNKNOWN_TOKEN,
    TextFiles,
)
from placescout_common.inference.child import prepare_in_child
from placescout_common.inference.tower import Tower


class Encoder:
    """Threads may share one."""

    def __init__(self, files: TextFiles) -> None:
        from sentencepiece import SentencePieceProcessor

        vocabulary = files.verified(files.vocabulary).read_bytes()
        self._tokenizer = SentencePieceProcessor(model_proto=vocabulary)
        self._table = np.load(files.verified(files.token_table), mmap_mode="r")
        self._tower = Tower(files.verified(files.tower))

    def encode(self, text: str) -> NDArray[np.float32]:
        """A unit vector for as much of the text as the model was trained to read."""
        # The model numbers its tokens one higher than SentencePiece, whose 0 is the unknown.
        tokens = [token + 1 if token else UNKNOWN_TOKEN for token in self._tokenizer.encode(text)]
        rows = self._table[[START_TOKEN, *tokens[: MOST_TOKENS - 2], END_TOKEN]]
        return self._tower.embed(rows["steps"] * rows["scale"][:, None])


def prepare(folder: Path) -> Encoder:
    """Downloads 476 MB, unless the folder has the model. Blocks, or raises `ModelUnavailable`."""
    files = TextFiles(folder.absolute())
    with CHECKPOINT.explaining_errors(folder):
        if not files.are_converted():
            prepare_in_child(f"{__package__}.preparation", files)
        return Encoder(files)
