"""Serves `/metrics`, `/healthz` and `/readyz` for the services of one process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from placescout.listening import listen
from placescout_common.health import Health

DEFAULT_PORT = 9464

log = structlog.get_logger()


@asynccontextmanager
async def serve_monitoring(host: str, port: int | None, health: Health) -> AsyncIterator[None]:
    async def alive(_: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def ready(_: web.Request) -> web.Response:
        if health.problems:
            return web.json_response({"status": "unready", "problems": health.problems}, status=503)
        return web.json_response({"status": "ok"})

    app = web.Application()
    app.router.add_get("/metrics", make_aiohttp_handler())
    app.router.add_get("/healthz", alive)
    app.router.add_get("/readyz", ready)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        settings = "PLACESCOUT_METRICS_HOST and PLACESCOUT_METRICS_PORT"
        await web.SockSite(runner, listen(host, port, DEFAULT_PORT, settings)).start()
        log.info("monitoring.listening", host=host, port=runner.addresses[0][1])
        yield
    finally:
        await runner.cleanup()
