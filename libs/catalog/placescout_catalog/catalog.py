"""Opens a directory's read model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from placescout_catalog.read_model.follower import Follower
from placescout_catalog.read_model.readers import Readers, open_readers
from placescout_common.directory import Directory
from placescout_common.storage.embedded.database import open_database


@dataclass(frozen=True)
class Catalog:
    """Call `follower.catch_up` before the first question."""

    follower: Follower
    readers: Readers


@asynccontextmanager
async def open_catalog(directory: Directory, path: Path) -> AsyncIterator[Catalog]:
    async with open_database(path, durable=False, way_out="Deleted, it is built anew.") as database:
        with open_readers(path) as readers:
            yield Catalog(await Follower.open(directory, database, path), readers)
