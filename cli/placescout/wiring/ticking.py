"""Puts the crawler service together: its ticks, and the chores after each."""

import asyncio
from datetime import timedelta

import structlog

from placescout.wiring import Wiring
from placescout.wiring.chores import Chores
from placescout.wiring.crawling import names_a_crawl, open_crawler
from placescout_common.errors import Failure
from placescout_common.health import Health
from placescout_common.waiting import sleep_unless
from placescout_crawler import service as crawler_service
from placescout_crawler.definition import Wish
from placescout_crawler.google.crawler import Crawler
from placescout_crawler.osm.crawler import OsmCrawler

log = structlog.get_logger()


async def serve_crawler(wish: Wish, wiring: Wiring, health: Health, stop: asyncio.Event) -> None:
    """Döner shops in Stuttgart are the default, but not for someone's imported list."""
    chores = Chores(wiring)
    while not names_a_crawl(wiring.settings) and await wiring.holds_lists_alone():
        try:
            await chores(stop.is_set)
            health.report(crawler_service.SERVICE, None)
        except Failure as failure:
            log.error("chores.failed", cause=str(failure))
            health.report(crawler_service.SERVICE, str(failure))
        await sleep_unless(stop, wiring.settings.tick_minutes * 60)
        if stop.is_set():
            return
    crawler, _ = await open_crawler(wiring, wish, attended=False)
    await keep_crawling(wiring, crawler, health, stop)


async def keep_crawling(
    wiring: Wiring, crawler: Crawler | OsmCrawler, health: Health, stop: asyncio.Event
) -> None:
    interval = timedelta(minutes=wiring.settings.tick_minutes)
    await crawler_service.serve(crawler, interval, health, stop, Chores(wiring))
