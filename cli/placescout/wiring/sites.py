"""Puts the websites service together from settings."""

import asyncio
from datetime import timedelta
from functools import partial

import structlog

from placescout.process import together
from placescout.settings import Settings
from placescout.wiring import Wiring, wire
from placescout.wiring.searching import open_embedder
from placescout.wiring.web import has_simulated_shops, open_fetcher_for
from placescout_common.clock import Clock, system_clock
from placescout_common.errors import BadInput, Failure
from placescout_common.health import Health
from placescout_common.waiting import sleep_unless
from placescout_common.web.problems import NotRead, Problem
from placescout_common.worker import Worker
from placescout_websites.caller import Caller, Web
from placescout_websites.due import send_due
from placescout_websites.reading import Parsed, open_reader
from placescout_websites.records import Stores
from placescout_websites.rules import Rules
from placescout_websites.scope import Owner, Scope, normalised
from placescout_websites.service import SERVICE, Websites
from placescout_websites.turns import Turns
from placescout_websites.visit import Visit

TIDY_SECONDS = 60
POLL_SECONDS = 1

log = structlog.get_logger()


async def open_stores(wiring: Wiring) -> Stores:
    directory = (await wiring.records()).directory
    return await wiring.once("website stores", lambda: Stores.open(directory))


async def send_due_sites(wiring: Wiring) -> None:
    await send_due(await open_stores(wiring), system_clock)


async def open_websites(wiring: Wiring, clock: Clock = system_clock) -> Websites:
    """Simulated sites, where the directory has them, follow the same clock."""
    is_simulated = await has_simulated_shops(wiring)
    settings, stores = wiring.settings, await open_stores(wiring)
    rules = _rules(settings, is_simulated)
    turns = Turns(stores, rules, clock, most_waiting=settings.sites_at_once // 2)
    web = Web(await open_fetcher_for(wiring, is_simulated, clock), rules, clock, turns)
    reader = await wiring.stack.enter_async_context(open_reader())
    return Websites(stores, web, reader, partial(open_embedder, wiring))


async def one_pass(
    wiring: Wiring, websites: Websites, stop: asyncio.Event, *, everything: bool = False
) -> None:
    """Visits what is due, and does the runs that wait."""
    await send_due(websites.stores, websites.clock, everything=everything, lost_after=timedelta())
    await _worker(wiring, websites, Health()).run(stop, drain=True)
    await websites.tidy(stop.is_set)


async def serve_websites(wiring: Wiring, health: Health, stop: asyncio.Event) -> None:
    """It begins with the directory, whose source says whether the web may be asked."""
    health.report(SERVICE, None)
    while not stop.is_set():
        try:
            if await wiring.has_directory() or not await _is_idle(wiring):
                break
        except Failure as trouble:
            health.report(SERVICE, str(trouble))
        await sleep_unless(stop, POLL_SECONDS)
    if not stop.is_set():
        websites = await open_websites(wiring)
        await together(_worker(wiring, websites, health).run(stop), _keep_tidy(websites, stop))


async def read_site(settings: Settings, url: str) -> list[tuple[str, Parsed]]:
    """The documents that a visit from this address reads, by their addresses. Stores nothing."""
    rules = _rules(settings, settings.dry_run)
    try:
        start = normalised(url)
    except NotRead as error:
        raise BadInput(str(error)) from None
    async with wire(settings) as wiring, open_reader() as reader:
        fetcher = await open_fetcher_for(wiring, settings.dry_run, system_clock)
        web = Web(fetcher, rules, system_clock, None)
        async with Caller(web, "") as caller:
            visit = Visit(web, caller, reader, start, Owner(), Scope.of(start, Owner()))
            await visit.walk()
    read = [
        (case.new.url, case.parsed)
        for case in visit.cases.values()
        if case.new and case.parsed and case.new.kind != "sitemap" and not case.new.is_duplicate
    ]
    if not any(parsed.items for _, parsed in read):
        scans = [case for case in visit.cases.values() if case.problem == Problem.NEEDS_OCR]
        if scans or visit.first.parsed is None:
            case = scans[0] if scans else visit.first
            kind = BadInput if case.problem == Problem.POLICY_DENY else Failure
            raise kind(
                f"Cannot read {case.url} ({case.problem or Problem.RATE_LIMIT}). {case.reason}"
            )
    return read


def _rules(settings: Settings, is_simulated: bool) -> Rules:
    return Rules(
        user_agent=settings.user_agent,
        dish=settings.reference_dish,
        delay=timedelta(seconds=0 if is_simulated else settings.site_delay),
        interval=timedelta(hours=settings.site_interval) if settings.site_interval else None,
        pages=settings.pages_per_site,
        photos=settings.photos_per_site,
        document_bytes=settings.document_bytes,
        requests_per_day=settings.requests_per_day,
        requests_per_host=settings.requests_per_host,
        blocked_hosts=tuple(settings.blocked_hosts),
        blocked_media_types=tuple(settings.blocked_media_types),
    )


def _worker(wiring: Wiring, websites: Websites, health: Health) -> Worker:
    queue, at_once = websites.stores.directory.site_queue, wiring.settings.sites_at_once
    return Worker(SERVICE, queue, websites.handle, websites.give_up, at_once, health)


async def _is_idle(wiring: Wiring) -> bool:
    return await (await wiring.records()).directory.site_queue.is_empty()


async def _keep_tidy(websites: Websites, stop: asyncio.Event) -> None:
    while not stop.is_set():
        try:
            await send_due(websites.stores, websites.clock)
            await websites.tidy(stop.is_set)
        except Failure as failure:
            log.warning("websites.untidy", cause=str(failure))
        await sleep_unless(stop, TIDY_SECONDS)
