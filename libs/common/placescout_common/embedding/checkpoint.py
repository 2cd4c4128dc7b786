"""The facts about the published text model, and the files that are made of it."""

from pathlib import Path

from placescout_common.inference.checkpoint import Checkpoint
from placescout_common.inference.files import Files

WEIGHTS = "model.safetensors"
VOCABULARY = "sentencepiece.bpe.model"
CHECKPOINT = Checkpoint(
    title="text model",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    sha256={
        VOCABULARY: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
        WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    conversion=1,
    needed_bytes=650_000_000,
    extra="search",
)

LAYERS = 12
HEADS = 12
WIDTH = 384
MOST_TOKENS = 128
START_TOKEN, END_TOKEN, UNKNOWN_TOKEN = 0, 2, 3


class TextFiles(Files):
    checkpoint = CHECKPOINT

    @property
    def converted(self) -> tuple[Path, ...]:
        return self.vocabulary, self.token_table, self.tower

    @property
    def vocabulary(self) -> Path:
        return self.root / VOCABULARY

    @property
    def token_table(self) -> Path:
        return self.root / "tokens.npy"

    @property
    def tower(self) -> Path:
        return self.root / "encoder.onnx"
