"""Blobs as the files of one folder."""

import asyncio
import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from placescout_common.errors import Failure
from placescout_common.storage.embedded.database import disk_trouble

NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,199}")
PARTIAL = "." + "[0-9a-f]" * 16
ABANDONED_AFTER_SECONDS = 600


class FolderBlobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._is_swept = False

    async def put(self, name: str, data: bytes) -> None:
        path = self._path(name)
        try:
            await self._sweep_once()
            try:
                await asyncio.to_thread(self._write, path, data)
            except FileNotFoundError:  # To a clock that has jumped, its file looked abandoned.
                await asyncio.to_thread(self._write, path, data)
        except OSError as error:
            other = Failure(f"Cannot write {path}: {error.strerror}.")
            raise disk_trouble(f"write {path}", error) or other from error

    async def get(self, name: str) -> bytes | None:
        try:
            return await asyncio.to_thread(self._path(name).read_bytes)
        except FileNotFoundError:
            return None

    async def names(self) -> list[str]:
        return await asyncio.to_thread(
            lambda: sorted(path.name for path in self._folder.glob("[!.]*"))
        )

    async def delete(self, name: str) -> None:
        await self._sweep_once()
        await asyncio.to_thread(self._path(name).unlink, missing_ok=True)

    async def _sweep_once(self) -> None:
        """A writer that is killed leaves its file, which no purge would find by a name."""

        def sweep() -> None:
            for path in self._folder.glob(PARTIAL):
                with suppress(FileNotFoundError):
                    if abs(time.time() - path.stat().st_mtime) > ABANDONED_AFTER_SECONDS:
                        path.unlink()

        if not self._is_swept:
            self._is_swept = True
            await asyncio.to_thread(sweep)

    def _path(self, name: str) -> Path:
        if not NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a blob name")
        return self._folder / name

    def _write(self, path: Path, data: bytes) -> None:
        self._folder.mkdir(exist_ok=True)
        partial = self._folder / f".{secrets.token_hex(8)}"
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
