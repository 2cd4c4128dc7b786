"""`placescout run`: the long-running services, in one process."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from datetime import timedelta
from functools import partial

import structlog

from placescout import classifying
from placescout.chores import do_chores
from placescout.crawling import open_crawler, wish_of
from placescout.monitoring import serve_monitoring
from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import Wiring, wire
from placescout_common.directory import Directory
from placescout_common.errors import BadInput, Failure
from placescout_common.google.client import GoogleClient
from placescout_common.health import Health
from placescout_common.sources import OSM
from placescout_common.waiting import sleep_unless
from placescout_crawler import service as crawler_service
from placescout_crawler.crawler import Crawler
from placescout_crawler.osm.crawler import OsmCrawler

MODEL_RETRY_SECONDS = 300

log = structlog.get_logger()


def run(settings: Settings, named: Collection[str]) -> None:
    wish = wish_of(settings)
    if classifying.SERVICE in named:
        classifying.require_extra(settings)

    async def command(stop: asyncio.Event) -> None:
        health = Health()
        services: list[Callable[[], Coroutine[None, None, None]]] = []
        async with wire(settings) as wiring:
            monitoring = serve_monitoring(settings.metrics_host, settings.metrics_port, health)
            await wiring.stack.enter_async_context(monitoring)
            if not named or crawler_service.SERVICE in named:
                crawler, _ = await open_crawler(wiring, wish, attended=False)
                services.append(lambda: keep_crawling(wiring, crawler, health, stop))
            if not named or "api" in named:
                services.append(await open_api(wiring, health, stop))
            if classifying.SERVICE in named or (not named and _has_classifier(settings)):
                records = await wiring.records()
                definition = await records.definition()
                region = await records.region(definition) if definition else wish.region
                source = definition.source if definition else wish.source
                if source == OSM and (definition or settings.asks_for_osm):
                    services.append(partial(_rest, stop))
                else:
                    region = region or wish.default_region
                    google = await wiring.google(source, region, patient=True)
                    services.append(
                        lambda: _serve_classifier(wiring, records.directory, google, health, stop)
                    )
            async with asyncio.TaskGroup() as group:
                for service in services:
                    group.create_task(service())
        log.info("run.stopped")

    run_command(settings, command, is_service=True)


def serve(settings: Settings) -> None:
    async def command(stop: asyncio.Event) -> None:
        health = Health()
        async with wire(settings) as wiring:
            await wiring.directory()
            monitoring = serve_monitoring(settings.metrics_host, settings.metrics_port, health)
            await wiring.stack.enter_async_context(monitoring)
            await (await open_api(wiring, health, stop))()

    run_command(settings, command, is_service=True)


async def _rest(stop: asyncio.Event) -> None:
    """OpenStreetMap has no photos. A classifier that ended would only be restarted."""
    await stop.wait()


async def keep_crawling(
    wiring: Wiring, crawler: Crawler | OsmCrawler, health: Health, stop: asyncio.Event
) -> None:
    interval = timedelta(minutes=wiring.settings.tick_minutes)
    chores = partial(do_chores, wiring, attended=False)
    await crawler_service.serve(crawler, interval, health, stop, chores)


async def open_api(
    wiring: Wiring, health: Health, stop: asyncio.Event
) -> Callable[[], Coroutine[None, None, None]]:
    from placescout.serving import address_of, open_context, open_port
    from placescout_api import service as api_service

    listener = open_port(wiring)
    context = await open_context(wiring, listener)
    print(f"The site is at {address_of(listener)}", flush=True)
    return lambda: api_service.serve(context, listener, health, stop)


def _has_classifier(settings: Settings) -> bool:
    try:
        classifying.require_extra(settings)
    except BadInput as missing:
        log.warning("run.without_classifier", cause=f"Photos stay queued. {missing}")
        return False
    return True


async def _serve_classifier(
    wiring: Wiring, directory: Directory, google: GoogleClient, health: Health, stop: asyncio.Event
) -> None:
    health.report(classifying.SERVICE, "The model is loading.")
    while not stop.is_set():
        try:
            labeller = await classifying.load_labeller(
                wiring, stop, wiring.source_of(await wiring.find_directory())
            )
        except Failure as unavailable:
            log.error("model.unavailable", cause=str(unavailable))
            health.report(classifying.SERVICE, str(unavailable))
            await sleep_unless(stop, MODEL_RETRY_SECONDS)
            continue
        if labeller:
            _, worker = await classifying.open_classifier(
                wiring, directory, google, labeller, health
            )
            await worker.run(stop)
