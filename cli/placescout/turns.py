"""Waits for the directory's lease, which a crawler holds for the length of a tick."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import TypeVar

import structlog

from placescout_common.storage.ports import Backend, LeaseHeld
from placescout_common.waiting import sleep_unless
from placescout_crawler.records import LEASE

POLL_SECONDS = 0.5

T = TypeVar("T")

log = structlog.get_logger()


async def in_turn(
    work: Callable[[], Awaitable[T]], stop: asyncio.Event, on_wait: Callable[[], None] | None = None
) -> T | None:
    """Tries work that takes the lease until it gets it. None if the process is stopped first."""
    is_waiting = False
    while not stop.is_set():
        try:
            return await work()
        except LeaseHeld:
            if not is_waiting:
                log.info("crawl.waiting_for_lease")
                if on_wait:
                    on_wait()
            is_waiting = True
            await sleep_unless(stop, POLL_SECONDS)
    return None


async def keep_crawlers_out(stack: AsyncExitStack, backend: Backend, stop: asyncio.Event) -> bool:
    """Holds the lease until the stack ends. False if the process is stopped first."""

    async def take() -> bool:
        await stack.enter_async_context(backend.lease(LEASE))
        return True

    return bool(await in_turn(take, stop))
