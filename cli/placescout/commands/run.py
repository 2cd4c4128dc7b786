"""`placescout run` and `placescout serve`: the long-running services, in one process."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from functools import partial

import structlog

from placescout.monitoring import serve_monitoring
from placescout.process import run_command, together
from placescout.settings import Settings
from placescout.wiring import Wiring, analyzing, classifying, wire
from placescout.wiring.chores import take_snapshot
from placescout.wiring.crawling import wish_of
from placescout.wiring.sites import serve_websites
from placescout.wiring.ticking import serve_crawler
from placescout_common.clock import system_clock
from placescout_common.errors import BadInput, Failure
from placescout_common.health import Health

Service = Callable[[Wiring, Health, asyncio.Event], Coroutine[None, None, None]]

log = structlog.get_logger()


def run(settings: Settings, named: Collection[str]) -> None:
    """Bad settings are refused before any service starts."""
    services: list[Service] = []
    if not named or "crawler" in named:
        services.append(partial(serve_crawler, wish_of(settings)))
    if (not named or "classifier" in named) and _has_classifier(settings, is_named=bool(named)):
        classifying.check_classifier(settings)
        services.append(classifying.serve_classifier)
    if not named or "websites" in named:
        services.append(serve_websites)
    if "analyzer" in named or (not named and analyzing.is_set_up(settings)):
        if not (analyzing.is_set_up(settings) or settings.dry_run):
            raise BadInput(analyzing.NO_ENDPOINT)
        services.append(analyzing.serve_analyzer)
    if not named or "api" in named:
        services.append(_serve_api)
    _run(settings, services, needs_directory=False)


def serve(settings: Settings) -> None:
    _run(settings, [_serve_api, _count_today], needs_directory=True)


def _run(settings: Settings, services: list[Service], *, needs_directory: bool) -> None:
    async def command(stop: asyncio.Event) -> None:
        health = Health()
        async with wire(settings) as wiring:
            if needs_directory:
                await wiring.directory()
            async with serve_monitoring(settings.metrics_host, settings.metrics_port, health):
                await together(*(service(wiring, health, stop) for service in services))
        log.info("run.stopped")

    run_command(settings, command, is_service=True)


async def _serve_api(wiring: Wiring, health: Health, stop: asyncio.Event) -> None:
    # Imported here, so that the other services' containers do not carry it in memory.
    from placescout.wiring.serving import address_of, open_context, open_port
    from placescout_api import service

    listener = open_port(wiring)
    context = await open_context(wiring, listener)
    print(f"The site is at {address_of(listener)}/", flush=True)
    await service.serve(context, listener, health, stop)


async def _count_today(wiring: Wiring, _: Health, __: asyncio.Event) -> None:
    """An import takes no snapshot, and today's statistics would be empty."""
    try:
        await take_snapshot(wiring, system_clock())
    except Failure as failure:
        log.warning("snapshot.failed", cause=str(failure))


def _has_classifier(settings: Settings, *, is_named: bool) -> bool:
    try:
        classifying.require_extra(settings)
    except BadInput as missing:
        if is_named:
            raise
        log.warning("run.without_classifier", cause=f"Photos stay queued. {missing}")
        return False
    return True
