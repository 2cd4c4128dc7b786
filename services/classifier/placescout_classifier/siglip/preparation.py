"""The child process that fills a model folder; it prints the embeddings, or why it failed."""

import io
import json
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock
from rich.console import Console
from rich.progress import track

from placescout_classifier.siglip import checkpoint
from placescout_classifier.siglip.files import ModelFiles, ModelUnavailable, unusable_folder
from placescout_classifier.siglip.prompts import Prompts
from placescout_classifier.siglip.tower import Tower

# The download and the converted towers exist side by side for a moment.
NEEDED_BYTES = 1_200_000_000

_console = Console(stderr=True)


def prepare(files: ModelFiles, prompts: Prompts) -> bytes:
    """Makes whichever files are missing. Several processes may call this at once."""
    if not files.have_towers():
        with _alone_in(files):
            if not files.have_towers():
                _download_and_convert(files)
    embeddings = _embed(files, prompts)
    # Where the folder is read-only, as in a container, new prompts are embedded at each start.
    with suppress(OSError), _alone_in(files):
        if not files.prompt_embeddings.is_file():
            files.publish(files.prompt_embeddings, embeddings)
    return embeddings


@contextmanager
def _alone_in(files: ModelFiles) -> Iterator[None]:
    files.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(files.lock)
    with _console.status("Waiting for another process that prepares the photo model"):
        lock.acquire()
    try:
        shutil.rmtree(files.scratch, ignore_errors=True)  # what a killed run leaves
        files.scratch.mkdir(exist_ok=True)
        yield
    finally:
        shutil.rmtree(files.scratch, ignore_errors=True)
        lock.release()


def _download_and_convert(files: ModelFiles) -> None:
    # Imported late, so that `main` can report a missing extra.
    from placescout_classifier.siglip import conversion, hub

    free = shutil.disk_usage(files.root).free
    if free < NEEDED_BYTES:
        raise unusable_folder(
            files.folder,
            f"the disk is too full, with {free // 10**6} MB free of {NEEDED_BYTES // 10**6} needed",
        )
    if _console.is_terminal:
        _console.print("Downloading the photo model. This is needed once.")
    vocabulary = hub.fetch(checkpoint.VOCABULARY, files.scratch)
    weights = hub.fetch(checkpoint.WEIGHTS, files.scratch)
    with _console.status("Converting the photo model"):
        files.publish(files.vocabulary, vocabulary.read_bytes())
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
        console=_console,
        transient=True,
        disable=not _console.is_terminal,
    )
    embeddings = io.BytesIO()
    np.save(embeddings, np.array([tower.embed(row) for row in rows], np.float32))
    return embeddings.getvalue()


def _exit_with_parent() -> None:
    """Standard input is a pipe that only the parent holds open."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(folder: Path) -> int:
    prompts = Prompts(*map(tuple, json.loads(sys.stdin.readline())))
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        sys.stdout.buffer.write(prepare(ModelFiles(folder, prompts.version), prompts))
    except ModelUnavailable as error:
        print(error)
    except OSError as error:
        print(unusable_folder(folder, error))
    except ImportError as error:
        print(f"Cannot prepare the photo model: {error}. Run: pip install 'placescout[classifier]'")
    except KeyboardInterrupt:
        print("Preparing the photo model was interrupted. It starts again on the next use.")
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
