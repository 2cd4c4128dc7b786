"""Opens a directory's read model."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import structlog

from placescout_catalog.read_model import files
from placescout_catalog.read_model.follower import Follower
from placescout_catalog.read_model.readers import Readers, open_readers
from placescout_common.directory import Directory
from placescout_common.storage.embedded.database import Damaged, Database, open_database

log = structlog.get_logger()


@dataclass(frozen=True)
class Catalog:
    """Call `follower.catch_up` before the first question."""

    follower: Follower
    readers: Readers


@asynccontextmanager
async def open_catalog(directory: Directory, path: Path) -> AsyncIterator[Catalog]:
    async with AsyncExitStack() as stack:
        database = await _open_file(stack, path)
        readers = stack.enter_context(open_readers(path))
        yield Catalog(await Follower.open(directory, database, path), readers)


async def _open_file(stack: AsyncExitStack, path: Path) -> Database:
    """It holds nothing of its own, so one that is too damaged to open is deleted."""

    async def opened() -> Database:
        way_out = "Deleted, it is built anew."
        return await stack.enter_async_context(open_database(path, durable=False, way_out=way_out))

    with suppress(Damaged):
        return await opened()
    async with files.lock_of(path):
        with suppress(Damaged):  # Another process may have been first.
            return await opened()
        log.warning("catalog.damaged")
        files.delete(path)
        return await opened()
