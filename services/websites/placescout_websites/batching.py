"""Lets the single reads and writes of many visits reach the store as a few large ones.

A call to the embedded store costs far more than a document in it.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar, cast

from placescout_common.storage.ports import Documents, Queue, Stored, Write
from placescout_common.storage.table import BATCH

GATHERING_SECONDS = 0.005
"""Nothing beside a request to a site, and it halves the calls."""

T = TypeVar("T")
V = TypeVar("V")


class _Line(Generic[T, V]):
    """Whatever is asked within a moment, or while one call is under way, goes into one call."""

    def __init__(
        self, call: Callable[[list[T]], Awaitable[Sequence[V]]], key: Callable[[T], str]
    ) -> None:
        self._call, self._key = call, key
        self._waiting: list[tuple[Sequence[T], asyncio.Future[Sequence[V]]]] = []
        self._task: asyncio.Task[None] | None = None

    async def ask(self, items: Sequence[T]) -> Sequence[V]:
        if not items:
            return []
        answer: asyncio.Future[Sequence[V]] = asyncio.get_running_loop().create_future()
        self._waiting.append((items, answer))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._serve())
        return await answer

    async def _serve(self) -> None:
        await asyncio.sleep(GATHERING_SECONDS)
        while taken := self._take():
            try:
                results = iter(await self._call([item for items, _ in taken for item in items]))
            except Exception as error:  # noqa: BLE001 - raised in those who asked
                for _, answer in taken:
                    if not answer.done():
                        answer.set_exception(error)
                continue
            for items, answer in taken:
                own = [next(results) for _ in items]
                if not answer.done():
                    answer.set_result(own)

    def _take(self) -> list[tuple[Sequence[T], asyncio.Future[Sequence[V]]]]:
        """No id comes twice in a call, so no two askers share a document."""
        waiting, self._waiting = self._waiting, []
        taken, keys = [], set[str]()
        for items, answer in waiting:
            own = set(map(self._key, items))
            if keys and (len(keys) + len(own) > BATCH or not keys.isdisjoint(own)):
                self._waiting.append((items, answer))
            elif not answer.cancelled():
                taken.append((items, answer))
                keys |= own
        return taken


class _Documents:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._reads: _Line[str, Stored | None] = _Line(self._read, str)
        self._writes: _Line[Write, str | None] = _Line(documents.put, lambda write: write.id)

    async def get(self, ids: Sequence[str]) -> dict[str, Stored]:
        found = zip(ids, await self._reads.ask(ids), strict=True)
        return {key: stored for key, stored in found if stored}

    async def put(self, writes: Sequence[Write]) -> Sequence[str | None]:
        return await self._writes.ask(writes)

    async def _read(self, ids: list[str]) -> list[Stored | None]:
        return list(map((await self._documents.get(ids)).get, ids))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._documents, name)


class _Queue:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._sends: _Line[str, str] = _Line(self._send, str)

    async def send(self, bodies: Sequence[str]) -> None:
        await self._sends.ask(bodies)

    async def _send(self, bodies: list[str]) -> list[str]:
        await self._queue.send(bodies)
        return bodies

    def __getattr__(self, name: str) -> Any:
        return getattr(self._queue, name)


def batched(documents: Documents) -> Documents:
    return cast(Documents, _Documents(documents))


def batched_queue(queue: Queue) -> Queue:
    return cast(Queue, _Queue(queue))
