"""`placescout estimate`: a free survey, and what buying its result would take."""

import asyncio
from datetime import datetime, timedelta

from placescout.commands.crawl import status_of, tick_in_turn
from placescout.display import dollars, number_of, print_rows, refresh_interval
from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import wire
from placescout.wiring.crawling import open_crawler, wish_of
from placescout_common.errors import Paused
from placescout_crawler import estimate as calculation
from placescout_crawler.definition import Definition
from placescout_crawler.estimate import Cost, Estimate
from placescout_crawler.freshness import Pace
from placescout_crawler.osm.crawler import OsmCrawler
from placescout_crawler.osm.source import read_shops, source_for


def estimate(settings: Settings, *, as_json: bool) -> None:
    wish = wish_of(settings)

    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            crawler, definition = await open_crawler(
                wiring, wish, attended=True, keep_if_in_use=True
            )
            if isinstance(crawler, OsmCrawler):
                await _estimate_osm(crawler, definition, as_json=as_json)
                return
            report = await tick_in_turn(crawler, stop, may_buy=False)
            if report is None:
                return
            if report.problem and not isinstance(report.problem, Paused):
                raise report.problem
            status = await status_of(crawler, definition)
            result = calculation.estimate(
                definition,
                await crawler.records.region(definition),
                await crawler.records.progress(),
                crawler.pace,
                await crawler.google.ledger.spending(),
                per_minute=crawler.google.access.per_minute,
                survey_complete=not status.cells.pending,
                now=crawler.clock(),
            )
        if as_json:
            print(result.model_dump_json())
        else:
            _print(result, ", ".join(definition.queries), crawler.pace, crawler.clock())
        if report.problem:
            raise report.problem

    run_command(settings, command)


async def _estimate_osm(crawler: OsmCrawler, definition: Definition, *, as_json: bool) -> None:
    """Overpass's reply is kept, so a crawl within a day does not ask again."""
    region = await crawler.records.region(definition)
    source = source_for(definition.osm_file, crawler.overpass)
    shops = await read_shops(source, definition.tags or (), region, crawler.clock().year)
    result = calculation.free_estimate(region, len(shops), await crawler.ledger.spending())
    if as_json:
        print(result.model_dump_json())
        return
    print_rows(
        [
            ("Region", result.region),
            ("Shops", f"{result.shops:,} for {', '.join(definition.queries)}"),
            ("Cost", "none, now or later: OpenStreetMap is free"),
        ]
    )


def _print(result: Estimate, queries: str, pace: Pace, now: datetime) -> None:
    so_far = "" if result.survey_complete else " so far; the survey is not finished"
    takes = _duration(result.days_to_finish, now)
    refresh = refresh_interval(result.refresh_days, pace.refresh_interval)
    photos = _within_budget(result.photos, result.photos_this_month, "of them")
    shops, pages = number_of(result.shops_to_buy, "shop"), number_of(result.now.calls, "page")
    upkeep = _cost(result.each_month)
    if result.each_month.billed_dollars > result.budget_dollars:
        upkeep = "all that the budget covers"
    print_rows(
        [
            ("Region", result.region),
            ("Shops", f"up to {result.shops:,} for {queries}{so_far}"),
            ("To buy", f"{shops} in about {pages}"),
            ("Takes", f"about {result.requests:,} requests, {takes}"),
            ("Now", _within_budget(result.now, result.pages_this_month, "pages")),
            ("Each month", f"{upkeep}, with a refresh {refresh}"),
            ("Photos", f"up to {result.photos.calls:,}: {photos}"),
            ("Budget", f"{dollars(result.budget_dollars)} a month, which is never passed"),
        ]
    )


def _within_budget(cost: Cost, this_month: int, what: str) -> str:
    """A price that the budget rules out must not read like a bill."""
    if this_month >= cost.calls:
        return _cost(cost)
    return (
        f"the budget covers {this_month:,} {what} this month, and the rest wait; "
        f"all at once would be {_cost(cost)}"
    )


def _cost(cost: Cost) -> str:
    return (
        f"{dollars(cost.billed_dollars)} beyond the free allowances "
        f"({dollars(cost.list_dollars)} at list price)"
    )


def _duration(days: float | None, now: datetime) -> str:
    if days is None:
        return "but the budget allows none"
    if days >= 1:
        return f"over {days:,.0f} days, until {now + timedelta(days):%Y-%m-%d}"
    minutes = days * 24 * 60
    return "under a minute" if minutes < 1 else f"{minutes:,.0f} minutes"
