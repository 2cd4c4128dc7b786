"""Runs questions on a few threads, each with a connection of its own."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import LifoQueue
from typing import Concatenate, ParamSpec, TypeVar

from placescout_catalog.read_model import schema
from placescout_catalog.read_model.files import damage_mark_of
from placescout_common.errors import Failure
from placescout_common.storage.embedded.database import is_damage

THREADS = 4
MAPPED_BYTES = 2**30

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Readers:
    _path: Path
    _threads: ThreadPoolExecutor
    _idle: LifoQueue[sqlite3.Connection]
    _own: sqlite3.Connection
    _bulk: "Readers | None" = None

    @property
    def in_bulk(self) -> "Readers":
        """For reading it all: one thread, which holds up no question and maps none of the file."""
        return self._bulk or self

    async def ask(
        self,
        question: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        def answer() -> T:
            db = self._idle.get()
            try:
                return self._answer(db, lambda: question(db, *args, **kwargs))
            finally:
                self._idle.put(db)

        return await asyncio.get_running_loop().run_in_executor(self._threads, answer)

    def look_up(self, question: Callable[[sqlite3.Connection, str], T], key: str) -> T:
        """On the event loop: finding a row by its key takes less time than waking a thread."""
        return self._answer(self._own, lambda: question(self._own, key))

    def _answer(self, db: sqlite3.Connection, work: Callable[[], T]) -> T:
        """All of a question's statements see the read model in one state."""
        try:
            with db:
                db.execute("BEGIN")
                if not schema.is_whole(db):
                    raise Failure(f"{self._path.name} is being built anew. Try again soon.")
                return work()
        except sqlite3.DatabaseError as error:
            way_out = "Deleted, it is built anew."
            if is_damage(error):
                damage_mark_of(self._path).touch()
                way_out = "It will be built anew. Try again."
            raise Failure(f"Cannot read {self._path.name}: {error}. {way_out}") from error


@contextmanager
def open_readers(path: Path) -> Iterator[Readers]:
    with ExitStack() as stack:

        def connect(mapped_bytes: int) -> sqlite3.Connection:
            db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            stack.enter_context(closing(db))
            db.execute("PRAGMA query_only = ON")
            db.execute(f"PRAGMA mmap_size = {mapped_bytes}")
            return db

        own = connect(MAPPED_BYTES)

        def pool(size: int, mapped_bytes: int, bulk: Readers | None = None) -> Readers:
            # The last one used comes first, since each maps the pages that it reads anew.
            idle: LifoQueue[sqlite3.Connection] = LifoQueue()
            for _ in range(size):
                idle.put(connect(mapped_bytes))
            threads = stack.enter_context(ThreadPoolExecutor(size, thread_name_prefix="catalog"))
            return Readers(path, threads, idle, own, bulk)

        yield pool(THREADS, MAPPED_BYTES, bulk=pool(1, 0))
