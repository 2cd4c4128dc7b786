"""The demo's Stuttgart: its simulators, five weeks of its past, and a list to compare it with."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pydantic import HttpUrl

from placescout.commands.crawl import print_summary, status_of, tick_in_turn
from placescout.settings.crawl import STUTTGART
from placescout.wiring import UNTHROTTLED, Wiring
from placescout.wiring.chores import take_snapshot
from placescout.wiring.crawling import open_crawler
from placescout.wiring.google import SIMULATED_SHOPS, SIMULATOR_KEY
from placescout.wiring.listing import open_lists
from placescout.wiring.sites import one_pass, open_websites
from placescout_common.box import Box
from placescout_common.clock import system_clock
from placescout_common.sources import SIMULATOR
from placescout_crawler.definition import Wish
from placescout_crawler.google.crawler import Crawler
from placescout_crawler.region import Region
from placescout_simulator import Behaviour, Shop, Simulator, generate_city
from placescout_simulator.geocoders import Geocoders, House
from placescout_simulator.overpass import OverpassSimulator

PAST_DAYS = 35
CHANGING = Behaviour(daily_openings=0.003, daily_closures=0.0015, daily_moves=0.0003)
DAYS_BETWEEN_NEW_RATINGS = 3
KNOWN_HOUSE = House("Beispielstraße", "1", "70173", "Stuttgart", 48.781, 9.178)
LIST = """Name;Straße;PLZ;Ort;Breitengrad;Längengrad
Simulated Wochenmarkt Döner;Musterweg 3;70372;Stuttgart;48,805;9,214
Simulated Nacht Kebap;Beispielstr. 1;70173;Stuttgart;;
Simulated Waldrand Grill;Beispielstrase 1x;70173;Stuttgart;;
"""
"""One row has its position, the geocoder finds one, and one is left for the operator."""


@dataclass
class _Calendar:
    days_ago: int = PAST_DAYS

    def __call__(self) -> datetime:
        return system_clock() - timedelta(days=self.days_ago)


async def crawl_the_past(wiring: Wiring, stop: asyncio.Event) -> Crawler | None:
    """The city changes the same way each time, so a second demo finds it as the first left it."""
    calendar = _Calendar()
    city = await _simulate(wiring, calendar)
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
            if is_new and not calendar.days_ago:
                await _bring_lists(wiring)
            await one_pass(wiring, websites, stop)
            await take_snapshot(wiring, calendar())
    city.behaviour = Behaviour()
    print(f"The last of {PAST_DAYS} simulated days:")
    assert report is not None
    print_summary(report, await status_of(crawler, definition))
    return crawler


async def _simulate(wiring: Wiring, calendar: _Calendar) -> Simulator:
    enter, settings = wiring.stack.enter_async_context, wiring.settings
    city = await enter(Simulator(generate_city(SIMULATED_SHOPS), CHANGING, SIMULATOR_KEY, calendar))
    overpass = await enter(OverpassSimulator(_known_elsewhere()))
    settings.simulator_url = HttpUrl(city.url)
    settings.overpass_url = HttpUrl(overpass.interpreter_url)
    settings.geocoder, settings.geocoder_per_minute = "photon", UNTHROTTLED
    settings.geocoder_url = HttpUrl((await enter(Geocoders([KNOWN_HOUSE]))).url)
    return city


async def _bring_lists(wiring: Wiring) -> None:
    lists, register = await open_lists(wiring), "simulated-register.csv"
    await lists.import_list(LIST.encode(), "simulated-list.csv")
    rows = "".join(f"{s.name},{s.latitude},{s.longitude}\n" for s in _known_elsewhere())
    await lists.check_list(await lists.read(f"name,lat,lon\n{rows}".encode(), register), register)


def _known_elsewhere() -> list[Shop]:
    """Other sources lack some of the shops, and have a few more."""
    return generate_city(SIMULATED_SHOPS)[25:] + generate_city(6, seed=1)
