"""The child process that fills a model folder; it prints the embeddings, or why it failed."""

import io
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from rich.progress import track

from placescout_classifier.siglip import checkpoint
from placescout_classifier.siglip.files import ModelFiles
from placescout_classifier.siglip.prompts import Prompts
from placescout_common.inference.child import answer_parent
from placescout_common.inference.filling import alone_in, console, fill
from placescout_common.inference.tower import Tower


def prepare(files: ModelFiles, prompts: Prompts) -> bytes:
    """Makes whichever files are missing. Several processes may call this at once."""
    fill(files, _convert)
    embeddings = _embed(files, prompts)
    # Where the folder is read-only, as in a container, new prompts are embedded at each start.
    with suppress(OSError), alone_in(files):
        if not files.prompt_embeddings.is_file():
            files.publish(files.prompt_embeddings, embeddings)
    return embeddings


def _convert(files: ModelFiles, downloads: Mapping[str, Path]) -> None:
    # Imported late, so that a missing extra is explained.
    from placescout_classifier.siglip import conversion

    weights = downloads[checkpoint.WEIGHTS]
    files.publish(files.vocabulary, downloads[checkpoint.VOCABULARY].read_bytes())
    files.publish(files.text_tower, conversion.text_tower(weights))
    files.publish(files.image_tower, conversion.image_tower(weights))


def _embed(files: ModelFiles, prompts: Prompts) -> bytes:
    from sentencepiece import SentencePieceProcessor

    tokenizer = SentencePieceProcessor(model_proto=files.verified(files.vocabulary).read_bytes())
    tower = Tower(files.verified(files.text_tower))
    tokens = np.full(
        (len(prompts.sentences), checkpoint.TEXT_TOKENS), checkpoint.END_TOKEN, np.int64
    )
    for row, sentence in zip(tokens, prompts.sentences, strict=True):
        words = tokenizer.encode(sentence)[: checkpoint.TEXT_TOKENS - 1]
        row[: len(words)] = words
    rows = track(
        tokens,
        "Embedding the prompts",
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    embeddings = io.BytesIO()
    np.save(embeddings, np.array([tower.embed(row) for row in rows], np.float32))
    return embeddings.getvalue()


def _answer(folder: Path, request: list[list[str]]) -> bytes:
    prompts = Prompts(*map(tuple, request))
    return prepare(ModelFiles(folder, prompts.version), prompts)


if __name__ == "__main__":
    sys.exit(answer_parent(checkpoint.CHECKPOINT, _answer))
