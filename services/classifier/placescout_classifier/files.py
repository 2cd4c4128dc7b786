"""Labels the pictures in files and folders; one that cannot be used fails alone."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from placescout_classifier.cores import in_order
from placescout_classifier.labelling import Label, Labeller
from placescout_classifier.pictures import MAX_BYTES, BadPicture

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif"}
    # Pictures that cannot be read are reported rather than passed over.
    | {".avif", ".bmp", ".heic", ".heif", ".jxl", ".tif", ".tiff"}
)


class Result(NamedTuple):
    path: str
    outcome: Label | BadPicture


async def label_files(
    labeller: Labeller, paths: Iterable[str], stop: asyncio.Event
) -> AsyncIterator[Result]:
    async def label(path: str) -> Result:
        try:
            return Result(path, await labeller.label(await read_picture(path)))
        except BadPicture as error:
            return Result(path, error)

    async def found() -> AsyncIterator[str]:
        for path in picture_paths(paths):
            if stop.is_set():
                return
            yield path

    async for result in in_order(label, found()):
        yield result


def picture_paths(paths: Iterable[str]) -> Iterator[str]:
    """The named files, and the pictures below the named folders in the order of their names."""
    for path in paths:
        try:
            with os.scandir(path) as entries:
                wanted = sorted(entry.path for entry in entries if _is_wanted(entry))
        except OSError:
            yield path  # Reading it gives the picture or the reason.
        else:
            yield from picture_paths(wanted)


def _is_wanted(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith("."):
        return False
    if entry.is_dir(follow_symlinks=False):
        return True
    if suffix := Path(entry.name).suffix.lower():
        # A broken link is reported. One to a folder may lead in a circle, and a pipe never ends.
        return suffix in SUFFIXES and (entry.is_file() or not os.path.exists(entry))  # noqa: PTH110
    return entry.is_file()  # A directory's stored photos have no suffix.


async def read_picture(path: str) -> bytes:
    def read() -> bytes:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)

    try:
        return await asyncio.to_thread(read)
    except OSError as error:
        raise BadPicture(f"it cannot be read: {error.strerror}") from error
