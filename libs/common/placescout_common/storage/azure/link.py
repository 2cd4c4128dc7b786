"""One Service Bus sender or receiver, which is a connection and serves one caller at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Generic, TypeVar

from azure.servicebus.aio import ServiceBusReceiver, ServiceBusSender
from azure.servicebus.exceptions import ServiceBusServerBusyError

from placescout_common.errors import Failure
from placescout_common.storage.ports import LockLost

ANSWER_SECONDS = 10
CLOSE_SECONDS = 3

H = TypeVar("H", ServiceBusSender, ServiceBusReceiver)


class Link(Generic[H]):
    """Connects on use, and disconnects after an error or `idle_seconds` without use."""

    def __init__(self, make: Callable[[], H], idle_seconds: float | None) -> None:
        self._make: Callable[[], H] = make
        self._idle_seconds = idle_seconds
        self._turn = asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None
        self._closing: set[asyncio.Task[None]] = set()
        self.handler: H | None = None

    @asynccontextmanager
    async def use(self) -> AsyncIterator[H]:
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            is_open = self.handler is not None
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    if self.handler is None:
                        self.handler = self._make()
                        await self.handler.__aenter__()
                    yield self.handler
            except (LockLost, Failure):
                raise
            except ServiceBusServerBusyError:
                if not is_open:
                    self._disconnect()
                raise  # An open connection is sound, and holds the locks of other messages.
            except Exception:
                self._disconnect()
                raise
            finally:
                if self._idle_seconds is not None:
                    loop = asyncio.get_running_loop()
                    self._idle = loop.call_later(self._idle_seconds, self._disconnect)

    async def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._disconnect()
        await asyncio.gather(*self._closing)

    def _disconnect(self) -> None:
        """In the background, because the SDK takes up to a second over it."""
        handler, self.handler = self.handler, None
        if handler is not None:
            task = asyncio.create_task(_close(handler))
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)


async def _close(handler: ServiceBusSender | ServiceBusReceiver) -> None:
    # On a broken connection the SDK raises its private errors here, and nothing is left to save.
    with suppress(Exception):
        await asyncio.wait_for(handler.close(), CLOSE_SECONDS)
