"""The API as a service: answers on a socket, while the read model follows the store."""

import asyncio
import socket
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import structlog
import uvicorn
from prometheus_client import Gauge
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from placescout_api.app import create_app
from placescout_api.context import Context
from placescout_common.errors import Failure
from placescout_common.health import Health
from placescout_common.waiting import sleep_unless

SERVICE = "api"
POLL_SECONDS = 2
SHUTDOWN_SECONDS = 3
BROWSER_PATIENCE_SECONDS = 2
NOT_YET = "placescout is reading the directory, which can take a minute. This page reloads itself."

CAUGHT_UP = Gauge("api_caught_up_timestamp_seconds", "When the read model was last up to date")

log = structlog.get_logger()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process has other services, and stops them all together."""
        yield


def _once_ready(app: ASGIApp, ready: asyncio.Event) -> ASGIApp:
    """A program waits for its answer. A browser is told why there is none yet."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if not ready.is_set():
            is_browser = "text/html" in Headers(scope=scope).get("accept", "")
            with suppress(TimeoutError):
                async with asyncio.timeout(BROWSER_PATIENCE_SECONDS if is_browser else None):
                    await ready.wait()
        if ready.is_set():
            await app(scope, receive, send)
        else:
            again = {"Retry-After": "2", "Refresh": "2"}
            await PlainTextResponse(NOT_YET, 503, again)(scope, receive, send)

    return answer


@asynccontextmanager
async def answering(
    context: Context, listener: socket.socket, ready: asyncio.Event | None = None
) -> AsyncIterator[None]:
    app = create_app(context)
    config = uvicorn.Config(
        _once_ready(app, ready) if ready else app,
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
    """Requests wait for the first pass. A whole read model then answers through any outage."""
    health.report(SERVICE, "The read model is catching up.")
    ready = asyncio.Event()
    async with answering(context, listener, ready):
        while not stop.is_set():
            await _follow(context, health)
            ready.set()
            await sleep_unless(stop, POLL_SECONDS)


async def _follow(context: Context, health: Health) -> None:
    try:
        await context.catch_up()
        context.scope = await context.operations.scope()
    except (Failure, OSError, sqlite3.DatabaseError) as failure:
        # A damaged read model must not end the crawler that shares this process.
        if health.problems.get(SERVICE) != str(failure):
            log.error("api.behind", cause=str(failure))
        health.report(SERVICE, str(failure))
        return
    CAUGHT_UP.set(time.time())
    health.report(SERVICE, None)
