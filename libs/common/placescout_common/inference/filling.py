"""Fills a model's folder, one process at a time."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from rich.console import Console

from placescout_common.inference.files import Files

F = TypeVar("F", bound=Files)

console = Console(stderr=True)


def fill(files: F, convert: Callable[[F, Mapping[str, Path]], None]) -> None:
    """Unless that is done, has `convert` publish what it makes of the files downloaded by name."""
    if files.are_converted():
        return
    with alone_in(files):
        if not files.are_converted():
            downloads = _download(files)
            with console.status(f"Converting the {files.checkpoint.title}"):
                convert(files, downloads)


@contextmanager
def alone_in(files: Files) -> Iterator[None]:
    files.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(files.lock)
    with console.status(f"Waiting for another process that prepares the {files.checkpoint.title}"):
        lock.acquire()
    try:
        shutil.rmtree(files.scratch, ignore_errors=True)  # what a killed run leaves
        files.scratch.mkdir(exist_ok=True)
        yield
    finally:
        shutil.rmtree(files.scratch, ignore_errors=True)
        lock.release()


def _download(files: Files) -> dict[str, Path]:
    # Imported late, so that a missing extra is explained.
    from placescout_common.inference import hub

    checkpoint = files.checkpoint
    free, needed = shutil.disk_usage(files.root).free, checkpoint.needed_bytes
    if free < needed:
        raise checkpoint.unusable_folder(
            files.folder,
            f"the disk is too full, with {free // 10**6} MB free of {needed // 10**6} needed",
        )
    if console.is_terminal:
        console.print(f"Downloading the {checkpoint.title}. This is needed once.")
    return {name: hub.fetch(checkpoint, name, files.scratch) for name in checkpoint.sha256}
