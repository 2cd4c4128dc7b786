"""Brings the read model up to the store's latest change."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import filelock
import structlog

from placescout_catalog.passages.writing import write_page
from placescout_catalog.read_model import schema
from placescout_catalog.read_model.writing import (
    write_event,
    write_menu,
    write_place,
    write_snapshot,
)
from placescout_catalog.statistics.snapshots import SNAPSHOTS
from placescout_common.directory import EVENTS, PLACES, Directory
from placescout_common.menu import MENUS
from placescout_common.pages import PAGES
from placescout_common.storage.embedded.database import Database
from placescout_common.storage.following import Position, follow
from placescout_common.storage.ports import Change, Document, Documents

PAGE = 500

Writer = Callable[[sqlite3.Connection, str, Document | None], None]

log = structlog.get_logger()


@dataclass
class _Feed:
    name: str
    documents: Documents
    write: Writer
    reached: Position = field(default_factory=Position)
    """By this process. Another may have gone further since."""


@dataclass
class Follower:
    """Any number of processes may follow into one file. They take turns."""

    _directory: Directory
    _database: Database
    _lock: filelock.AsyncFileLock
    _feeds: list[_Feed]
    timer: Callable[[], float] = time.monotonic
    _is_checked: bool = False
    applied: int = field(default=0, init=False)
    """How many changes have been read, for a progress bar."""

    @classmethod
    async def open(cls, directory: Directory, database: Database, path: Path) -> "Follower":
        writers = {
            PLACES: write_place,
            EVENTS: write_event,
            MENUS: write_menu,
            SNAPSHOTS: write_snapshot,
            PAGES: write_page,
        }
        feeds = [
            _Feed(container.name, await directory.backend.documents(container), write)
            for container, write in writers.items()
        ]
        lock = filelock.AsyncFileLock(path.with_suffix(".following"), run_in_executor=False)
        return cls(directory, database, lock, feeds)

    async def catch_up(self) -> None:
        async with self._lock:
            epoch = f"{schema.VERSION}:{await self._directory.epoch()}"
            if await self._database.transact(schema.built_for) != epoch or await self._is_ahead():
                await self._database.transact(partial(schema.create_anew, epoch=epoch))
                await self._database.compact()
            for feed in self._feeds:
                await self._follow(feed)

    async def _is_ahead(self) -> bool:
        """Whether someone has put an older copy of the store in its place."""
        if self._is_checked:
            return False
        places, self._is_checked = self._feeds[0], True
        _, newest = await self._position(places)
        return bool(newest) and not await places.documents.changed_since(newest, "", 1)

    async def _follow(self, feed: _Feed) -> None:
        stored = await self._position(feed)
        seen_at = feed.reached.seen_at if feed.reached.newest == stored[1] else None
        feed.reached = Position(*stored, seen_at)
        async for changes, position in follow(feed.documents, feed.reached, self.timer, PAGE):
            if changes or position.floor > feed.reached.floor:
                await self._database.transact(partial(_apply, feed, changes, position))
            self.applied += len(changes)
            feed.reached = position

    async def _position(self, feed: _Feed) -> tuple[int, int]:
        rows = await self._database.execute(
            "SELECT floor, newest FROM positions WHERE container = ?", [feed.name]
        )
        return rows[0] if rows else (0, 0)


def _apply(feed: _Feed, changes: list[Change], position: Position, db: sqlite3.Connection) -> None:
    for change in changes:
        try:
            feed.write(db, change.id, change.document)
        except (ValueError, OverflowError) as error:
            # Only another program can have stored it. Its last readable version stays.
            log.warning("catalog.unreadable", id=change.id, cause=type(error).__name__)
    db.execute(
        "REPLACE INTO positions VALUES (?, ?, ?)", [feed.name, position.floor, position.newest]
    )
