"""`placescout demo`: the whole product against the simulator, in a folder of its own."""

import asyncio
import secrets
import sys
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import HttpUrl, SecretStr

from placescout.analyzing import open_service, serve_analyzer
from placescout.chores import take_snapshot
from placescout.classifying import require_extra
from placescout.commands import classify
from placescout.commands.crawl import print_summary, status_of, tick_in_turn
from placescout.commands.run import keep_crawling
from placescout.crawling import open_crawler
from placescout.process import run_command, together
from placescout.serving import address_of, open_context, open_port
from placescout.settings import Settings, load_settings
from placescout.settings.crawl import STUTTGART
from placescout.sites import one_pass, open_websites, serve_websites
from placescout.wiring import SIMULATED_SHOPS, SIMULATOR_KEY, Wiring, wire
from placescout_api import service as api
from placescout_api.guard import SIGN_IN
from placescout_common.box import Box
from placescout_common.clock import system_clock
from placescout_common.errors import Failure
from placescout_common.health import Health
from placescout_common.sources import SIMULATOR
from placescout_crawler.crawler import Crawler
from placescout_crawler.definition import Wish
from placescout_crawler.region import Region
from placescout_simulator import Behaviour, Simulator, generate_city

PAST_DAYS = 35
CHANGING = Behaviour(daily_openings=0.003, daily_closures=0.0015, daily_moves=0.0003)
DAYS_BETWEEN_NEW_RATINGS = 3
# Of the user's settings only these apply, so the demo cannot reach real data or a real key.
USERS_OWN = ("model_dir", "log_format", "host", "port", "tile_url", "tile_credit")


@dataclass
class _Calendar:
    days_ago: int = PAST_DAYS

    def __call__(self) -> datetime:
        return system_clock() - timedelta(days=self.days_ago)


def demo(folder: Path, port: int | None, *, serve: bool) -> None:
    own, token = load_settings(port=port), secrets.token_urlsafe(16)
    settings = Settings.model_construct(
        data_dir=folder,
        log_level=own.log_level or "warning",
        admin_token=SecretStr(token),
        llm_per_month=100_000,
        title="Döner in Stuttgart",
        **{name: getattr(own, name) for name in USERS_OWN},
    )

    async def command(stop: asyncio.Event) -> None:
        print("Every shop and photo here is simulated. Google is not called.\n", flush=True)
        async with wire(settings) as wiring:
            listener = open_port(wiring) if serve else None
            if (crawler := await _crawl_the_past(wiring, stop)) is None:
                return
            if listener is None:
                await _classify(wiring, crawler, stop)
                await (await open_service(wiring, Health(), wait_for_photos=False)).drain(stop)
                print(f"\nNext: placescout serve --data-dir {folder}")
                return
            context, address = await open_context(wiring, listener), address_of(listener)
            print(f"\nThe site     {address}/\nAs operator  {address}{SIGN_IN}?token={token}")
            print("Ctrl-C ends the demo. Photos appear as they are classified.\n", flush=True)
            await together(
                api.serve(context, listener, Health(), stop),
                keep_crawling(wiring, crawler, Health(), stop),
                serve_websites(wiring, Health(), stop),
                serve_analyzer(wiring, Health(), stop, wait_for_photos=False),
                _classify(wiring, crawler, stop),
            )

    run_command(settings, command, is_service=serve)


async def _crawl_the_past(wiring: Wiring, stop: asyncio.Event) -> Crawler | None:
    """The city changes the same way each time, so a second demo finds it as the first left it."""
    calendar = _Calendar()
    city = Simulator(generate_city(SIMULATED_SHOPS), CHANGING, SIMULATOR_KEY, calendar)
    await wiring.stack.enter_async_context(city)
    wiring.settings.simulator_url = HttpUrl(city.url)
    is_new = await wiring.find_directory() is None
    wish = Wish(source=SIMULATOR, default_region=Region.of_boxes(Box(*STUTTGART)))
    crawler, definition = await open_crawler(wiring, wish, attended=True)
    assert isinstance(crawler, Crawler)
    crawler.clock, websites = calendar, await open_websites(wiring, calendar)
    for calendar.days_ago in range(PAST_DAYS, -1, -1):
        shop = list(city.shops.values())[calendar.days_ago]
        if calendar.days_ago % DAYS_BETWEEN_NEW_RATINGS == 0:
            city.put(replace(shop, overrides={"rating": 4 + calendar.days_ago % 10 / 10}))
        if is_new or not calendar.days_ago:
            if (report := await tick_in_turn(crawler, stop)) is None:
                return None
            if report.problem:
                raise report.problem
            await one_pass(wiring, websites, stop)
            await take_snapshot(wiring, calendar())
    city.behaviour = Behaviour()
    print(f"The last of {PAST_DAYS} simulated days:")
    assert report is not None
    print_summary(report, await status_of(crawler, definition))
    return crawler


async def _classify(wiring: Wiring, crawler: Crawler, stop: asyncio.Event) -> None:
    sys.stdout.flush()
    try:
        require_extra(wiring.settings)
        await classify.drain(wiring, crawler.records.directory, crawler.google, stop)
    except Failure as failure:
        print(f"placescout: {failure}", file=sys.stderr)
    sys.stdout.flush()
