"""Brings the read model up to the store's latest change."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import filelock
import structlog

from placescout_catalog.passages.writing import write_page
from placescout_catalog.read_model import schema
from placescout_catalog.read_model.files import damage_mark_of, lock_of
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
from placescout_common.storage.embedded.database import Damaged, Database
from placescout_common.storage.following import Position, follow
from placescout_common.storage.ports import Change, Document, Documents

PAGE = 500

T = TypeVar("T")
Writer = Callable[[sqlite3.Connection, str, Document | None], None]

log = structlog.get_logger()


@dataclass(frozen=True)
class _Feed:
    name: str
    documents: Documents
    write: Writer


@dataclass
class Follower:
    """Any number of processes may follow into one file. They take turns."""

    _directory: Directory
    _database: Database
    _lock: filelock.AsyncFileLock
    _damage: Path
    _feeds: list[_Feed]
    timer: Callable[[], float] = time.monotonic
    """The same in every process of a machine."""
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
        return cls(directory, database, lock_of(path), damage_mark_of(path), feeds)

    async def catch_up(self) -> None:
        async with self._lock:
            try:
                await self._catch_up()
            except Damaged:
                if not self._damage.exists():
                    raise  # It is the store.
                await self._catch_up()

    async def _catch_up(self) -> None:
        epoch = f"{schema.VERSION}:{await self._directory.epoch()}"
        if is_damaged := self._damage.exists():
            log.warning("catalog.damaged")
        if is_damaged or await self._transact(schema.built_for) != epoch or await self._is_ahead():
            await self._transact(partial(schema.begin, epoch=epoch))
            await self._database.compact()
            self._damage.unlink(missing_ok=True)
        for feed in self._feeds:
            await self._follow(feed)
        if not await self._transact(schema.is_whole):
            await self._transact(schema.finish)

    async def _is_ahead(self) -> bool:
        """Whether someone has put an older copy of the store in its place."""
        if self._is_checked:
            return False
        places, self._is_checked = self._feeds[0], True
        newest = (await self._transact(partial(_position, places))).newest
        return bool(newest) and not await places.documents.changed_since(newest, "", 1)

    async def _follow(self, feed: _Feed) -> None:
        stored = await self._transact(partial(_position, feed))
        async for changes, position in follow(feed.documents, stored, self.timer, PAGE):
            if changes or position != stored:
                await self._transact(partial(_apply, feed, changes, position))
            self.applied += len(changes)

    async def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return await self._database.transact(work)
        except Damaged:
            self._damage.touch()
            raise


def _position(feed: _Feed, db: sqlite3.Connection) -> Position:
    sql = "SELECT floor, newest, seen_at FROM positions WHERE container = ?"
    return Position(*db.execute(sql, [feed.name]).fetchone() or ())


def _apply(feed: _Feed, changes: list[Change], position: Position, db: sqlite3.Connection) -> None:
    for change in changes:
        try:
            feed.write(db, change.id, change.document)
        except (ValueError, OverflowError) as error:
            # Only another program can have stored it. Its last readable version stays.
            log.warning("catalog.unreadable", id=change.id, cause=type(error).__name__)
    db.execute("REPLACE INTO positions VALUES (?, ?, ?, ?)", [feed.name, *position])
