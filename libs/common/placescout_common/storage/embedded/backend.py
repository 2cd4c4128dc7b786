"""Opens the stores in a data folder."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

import filelock

from placescout_common.clock import Clock, system_clock
from placescout_common.storage.embedded.blobs import FolderBlobs
from placescout_common.storage.embedded.database import Database, open_database
from placescout_common.storage.embedded.documents import SqliteDocuments
from placescout_common.storage.embedded.queue import SqliteQueue
from placescout_common.storage.ports import Backend, Blobs, Container, Documents, LeaseHeld, Queue


class EmbeddedBackend:
    def __init__(self, folder: Path, database: Database, clock: Clock) -> None:
        self._folder = folder
        self._database = database
        self._clock = clock

    async def documents(self, container: Container) -> Documents:
        documents = SqliteDocuments(self._database, container, self._clock)
        await documents.create()
        return documents

    async def queue(self, name: str, keep: timedelta | None = None) -> Queue:
        queue = SqliteQueue(self._database, name, keep, self._clock)
        await queue.create()
        return queue

    async def blobs(self, name: str) -> Blobs:
        return FolderBlobs(self._folder / name)

    async def compact(self) -> None:
        await self._database.compact()

    @asynccontextmanager
    async def lease(self, name: str) -> AsyncIterator[None]:
        # The operating system releases a file lock the moment its holder dies.
        lock = filelock.FileLock(self._folder / f"{name}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise LeaseHeld(name) from None
        try:
            yield
        finally:
            lock.release()


@asynccontextmanager
async def open_embedded(
    folder: Path, name: str = "placescout", *, durable: bool = False, clock: Clock = system_clock
) -> AsyncIterator[Backend]:
    """Every write survives a crash of the process; `durable` ones survive a power cut too."""
    async with open_database(folder / f"{name}.sqlite", durable) as database:
        yield EmbeddedBackend(folder, database, clock)
