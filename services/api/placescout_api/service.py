"""The API as a service: answers on a socket, while the read model follows the store."""

import asyncio
import socket
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import structlog
import uvicorn
from prometheus_client import Gauge

from placescout_api.app import create_app
from placescout_api.context import Context
from placescout_common.errors import Failure
from placescout_common.health import Health
from placescout_common.waiting import sleep_unless

SERVICE = "api"
POLL_SECONDS = 2
SHUTDOWN_SECONDS = 3

CAUGHT_UP = Gauge("api_caught_up_timestamp_seconds", "When the read model was last up to date")

log = structlog.get_logger()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process has other services, and stops them all together."""
        yield


@asynccontextmanager
async def answering(context: Context, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        create_app(context),
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        # A sign-in link holds the token.
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving


async def serve(
    context: Context, listener: socket.socket, health: Health, stop: asyncio.Event
) -> None:
    """Requests wait until the read model is whole. Later, it answers through any outage."""
    health.report(SERVICE, "The read model is catching up.")
    while not stop.is_set() and not await _follow(context, health):
        await sleep_unless(stop, POLL_SECONDS)
    # A long first pass leaves much to be read again, which would slow the first requests.
    await _follow(context, health)
    async with answering(context, listener):
        while not stop.is_set():
            await sleep_unless(stop, POLL_SECONDS)
            await _follow(context, health)


async def _follow(context: Context, health: Health) -> bool:
    try:
        await context.catch_up()
        context.scope = await context.operations.scope()
    except (Failure, OSError, sqlite3.DatabaseError) as failure:
        # A damaged read model must not end the crawler that shares this process.
        if health.problems.get(SERVICE) != str(failure):
            log.error("api.behind", cause=str(failure))
        health.report(SERVICE, str(failure))
        return False
    CAUGHT_UP.set(time.time())
    health.report(SERVICE, None)
    return True
