"""One SQLite connection on its own thread, so that the event loop never waits for the disk."""

import asyncio
import errno
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import filelock

from placescout_common.errors import BadInput, Failure

FORMAT_VERSION = 1
BUSY_SECONDS = 60
CHECKPOINT_PAGES = 8000
CACHE_KIB = 32_000

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
MAKE_ROOM = "Make room; nothing that was stored is lost."

T = TypeVar("T")


class Damaged(BadInput):
    """The file is not a database, or no longer a whole one."""


def disk_trouble(doing: str, error: OSError | sqlite3.Error) -> Failure | None:
    """Under a quota, and for its shared memory, SQLite knows a full disk only as an I/O error."""
    if isinstance(error, OSError):
        is_full, may_be_full = error.errno in NO_ROOM, False
    else:
        is_full = _code(error) == sqlite3.SQLITE_FULL
        may_be_full = _code(error) == sqlite3.SQLITE_IOERR
    if is_full:
        return Failure(f"Cannot {doing}: the disk is full. {MAKE_ROOM}")
    return Failure(f"Cannot {doing}: {error}. The disk may be full.") if may_be_full else None


class Database:
    def __init__(self, path: Path, connection: sqlite3.Connection, thread: ThreadPoolExecutor):
        self._path = path
        self._connection = connection
        self._thread = thread

    async def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Run one statement, which is atomic by itself, and return its rows."""
        return await self._run(lambda: self._connection.execute(sql, parameters).fetchall())

    async def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def in_transaction() -> T:
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                return work(self._connection)

        return await self._run(in_transaction)

    async def compact(self) -> None:
        """Leave nothing of deleted rows in the file or its log."""
        await self.execute("VACUUM")
        await self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    async def _run(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except sqlite3.DatabaseError as error:
            message = f"Cannot use {self._path}: {error}."
            if is_damage(error):
                raise Damaged(message) from error
            if isinstance(error, sqlite3.OperationalError):
                raise disk_trouble(f"use {self._path}", error) or Failure(message) from error
            raise


@asynccontextmanager
async def open_database(
    path: Path, durable: bool, way_out: str = "Check the folder's setting."
) -> AsyncIterator[Database]:
    loop = asyncio.get_running_loop()
    with ThreadPoolExecutor(1, thread_name_prefix="sqlite") as thread:
        try:
            connection = await loop.run_in_executor(thread, _connect, path, durable)
        except (OSError, sqlite3.DatabaseError) as error:
            kind = Damaged if is_damage(error) else BadInput
            other = kind(f"Cannot open {path}: {error}. {way_out}")
            raise disk_trouble(f"open {path}", error) or other from error
        try:
            yield Database(path, connection, thread)
        finally:
            await loop.run_in_executor(thread, connection.close)


def _code(error: Exception) -> int:
    """SQLite's primary result code, or 0 for an error that is not SQLite's own."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _connect(path: Path, durable: bool) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    # SQLite does not wait its turn when two processes switch a new file to WAL at once.
    with filelock.FileLock(path.with_suffix(".lock")), ExitStack() as unless_usable:
        connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        unless_usable.callback(connection.close)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise BadInput(
                f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade placescout."
            )
        if version == 0:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        unless_usable.pop_all()
    connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
    connection.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
    connection.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection
