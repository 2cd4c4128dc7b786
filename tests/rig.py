"""A crawler, its stores and the simulator in one process, on a clock that only tests move."""

import json
import math
import os
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path

from placescout_common.box import Box
from placescout_common.budget import Budget
from placescout_common.directory import Directory
from placescout_common.google.client import GoogleAccess, open_google
from placescout_common.ledger import Ledger
from placescout_common.storage.embedded import open_embedded
from placescout_crawler.definition import Wish
from placescout_crawler.freshness import Pace
from placescout_crawler.google.crawler import Crawler
from placescout_crawler.records import Records
from placescout_crawler.region import Region
from placescout_simulator import Behaviour, Simulator

SAMPLE_DATA = Path(
    os.environ.get("PLACESCOUT_SAMPLE_DATA", Path(__file__).parents[2] / "shared" / "data")
).absolute()
STUTTGART = Region.of_boxes(Box(9.038, 48.692, 9.315, 48.866))
AMPLE = Budget(Decimal(100_000))
NO_PHOTOS = Pace(photos_per_shop=0)
PAGE_DOLLARS = 0.04


class FakeClock:
    def __init__(self):
        self.now = datetime(2027, 3, 2, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


def floor_pages(shops):
    return math.ceil(shops / 20)


async def take_all(queue):
    """Complete every message that is ready, and return their bodies."""
    bodies = []
    while deliveries := await queue.receive(100):
        for delivery in deliveries:
            bodies.append(json.loads(delivery.body))
            await queue.complete(delivery)
    return bodies


@dataclass
class Rig:
    sim: Simulator
    crawler: Crawler
    clock: FakeClock
    region: Region

    @property
    def records(self):
        return self.crawler.records

    @property
    def directory(self):
        return self.crawler.records.directory

    @property
    def ledger(self):
        return self.crawler.google.ledger

    @property
    def pages(self):
        """The list price of all search and details calls so far, in pages."""
        return round(self.sim.bill.list_dollars() / PAGE_DOLLARS, 3)

    @property
    def paid_calls(self):
        return sum(n for sku, n in self.sim.bill.calls.items() if not sku.endswith("_ids"))

    @property
    def requests(self):
        return self.sim.bill.requests.total()

    async def tick(self, **options):
        self.clock.advance(seconds=1)
        return await self.crawler.tick(**options)

    async def define(self, **wish):
        await self.records.define(Wish("google", self.region, **wish))

    def truth(self):
        """The ids of the open shops in the region."""
        return {
            shop.id
            for shop in self.sim.shops.values()
            if shop.related
            and shop.searchable
            and self.region.contains(shop.latitude, shop.longitude)
        }

    async def open_ids(self):
        places = self.directory.places.scan()
        return {place.id async for place in places if place.status == "open" and not place.excluded}

    async def place(self, place_id):
        return await self.directory.places.get(place_id)

    async def sqlite_steps(self, work):
        """How many instructions SQLite runs for some work: a measure that needs no stopwatch."""
        steps, database = count(), self.directory.backend._database
        await database.transact(lambda c: c.set_progress_handler(lambda: next(steps) < 0, 1))
        await work()
        await database.transact(lambda c: c.set_progress_handler(None, 1))
        return next(steps)

    async def events(self):
        return [event async for event in self.directory.events.scan()]


@asynccontextmanager
async def open_rig(
    folder,
    shops,
    region=STUTTGART,
    behaviour=None,
    *,
    budget=AMPLE,
    pace=NO_PHOTOS,
    per_minute=10**6,
    patient=False,
    seed=0,
    **wish,
):
    clock = FakeClock()
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        sim = await enter(Simulator(shops, behaviour or Behaviour(), clock=clock, seed=seed))
        backend = await enter(open_embedded(folder, clock=clock))
        ledger = await Ledger.open(await enter(open_embedded(folder, "ledger")), budget, clock)
        access = GoogleAccess(sim.key, sim.url, per_minute, pace.day_quota)
        google = await enter(open_google(access, ledger, patient=patient, clock=clock))
        records = await Records.open(await Directory.open(backend))
        rig = Rig(sim, Crawler(records, google, pace, clock), clock, region)
        await rig.define(**wish)
        yield rig
