"""The crawler as a service: one tick at a time, at the start, on a schedule and on request."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from placescout_common.errors import Failure, Paused
from placescout_common.health import Health
from placescout_common.storage.ports import LeaseHeld
from placescout_common.waiting import sleep_unless
from placescout_crawler.gauges import publish_gauges
from placescout_crawler.google.crawler import Crawler
from placescout_crawler.osm.crawler import OsmCrawler

SERVICE = "crawler"
REQUEST_POLL_SECONDS = 3
WORKING_SHARE = 0.9
"""Of the interval. The rest is for finishing what is begun, so a tick ends before the next."""

log = structlog.get_logger()


async def serve(
    crawler: Crawler | OsmCrawler,
    interval: timedelta,
    health: Health,
    stop: asyncio.Event,
    after_tick: Callable[[Callable[[], bool]], Awaitable[None]],
) -> None:
    """`after_tick` gets the rest of a tick's time, and a function that says when that is up."""
    directory, ticking = crawler.records.directory, asyncio.Lock()

    async def scheduled_tick() -> None:
        async with ticking:
            deadline = time.monotonic() + WORKING_SHARE * interval.total_seconds()

            def time_is_up() -> bool:
                return stop.is_set() or time.monotonic() > deadline

            try:
                is_requested = await directory.crawl_request() is not None
                report = await crawler.tick(should_stop=time_is_up, survey_all=is_requested)
                problem = report.problem
                if is_requested:
                    await directory.settle_crawl_request()
                await publish_gauges(crawler)
                await after_tick(time_is_up)
            except LeaseHeld:
                log.info("crawl.lease_held")
                with suppress(Failure):
                    await publish_gauges(crawler)
                return
            except Failure as failure:
                problem = failure
            except Exception as error:
                log.exception("crawl.error")
                problem = Failure(f"The last tick failed with {type(error).__name__}.")
            # A spent budget or quota is how things should be, and no sign of ill health.
            fault = None if problem is None or isinstance(problem, Paused) else str(problem)
            if fault:
                log.error("crawl.failed", cause=fault)
            health.report(SERVICE, fault)

    health.report(SERVICE, None)
    with suppress(Failure):  # The first tick meets the same trouble, and reports it.
        await publish_gauges(crawler)
    scheduler = AsyncIOScheduler(timezone=UTC)
    job = scheduler.add_job(
        scheduled_tick,
        "interval",
        seconds=interval.total_seconds(),
        next_run_time=datetime.now(UTC),
        max_instances=1,
        coalesce=True,
        misfire_grace_time=None,
    )
    scheduler.start()
    try:
        while not stop.is_set():
            await sleep_unless(stop, REQUEST_POLL_SECONDS)
            was_set_back = job.next_run_time > datetime.now(UTC) + interval
            with suppress(Failure):
                if not ticking.locked() and (was_set_back or await directory.crawl_request()):
                    job.modify(next_run_time=datetime.now(UTC))
        scheduler.pause()
        await ticking.acquire()
    finally:
        scheduler.shutdown(wait=False)
