"""A directory from OpenStreetMap and a simulated Overpass, on a clock that tests move."""

from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest

from placescout_common.directory import Directory
from placescout_common.ledger import Ledger
from placescout_common.storage.embedded import open_embedded
from placescout_crawler.definition import Wish
from placescout_crawler.freshness import Pace
from placescout_crawler.osm.crawler import OsmCrawler
from placescout_crawler.osm.overpass import Overpass
from placescout_crawler.records import Records
from placescout_crawler.status import directory_status
from placescout_simulator.overpass import OverpassSimulator
from tests.rig import AMPLE, STUTTGART, FakeClock


@dataclass
class OsmRig:
    sim: OverpassSimulator
    records: Records
    ledger: Ledger
    clock: FakeClock

    @property
    def places(self):
        return self.records.directory.places

    def overpass(self, attended=False):
        backend = self.records.directory.backend
        return Overpass(self.sim.interpreter_url, backend, self.clock, attended)

    def crawler(self, attended=False):
        """A new one each time, as after a restart."""
        return OsmCrawler(self.records, self.overpass(attended), self.ledger, clock=self.clock)

    async def define(self, **wish):
        return await self.records.define(Wish("osm", STUTTGART, **wish))

    async def tick(self, attended=False, **options):
        self.clock.advance(seconds=1)
        return await self.crawler(attended).tick(**options)

    async def next_day(self, objects=None):
        if objects is not None:
            self.sim.objects = objects
        self.clock.advance(days=1)
        return await self.tick()

    async def ids(self, status="open"):
        return {place.id async for place in self.places.scan() if place.status == status}

    async def events(self):
        events = [event async for event in self.records.directory.events.scan()]
        return [(e.place_id, e.kind) for e in sorted(events, key=lambda e: (e.at, e.id))]

    async def status(self):
        definition = await self.records.definition()
        return await directory_status(self.records, definition, self.ledger, Pace(), self.clock())


@pytest.fixture
async def osm(tmp_path, clock):
    async with AsyncExitStack() as stack:
        sim = await stack.enter_async_context(OverpassSimulator([], clock))
        backend = await stack.enter_async_context(open_embedded(tmp_path / "data", clock=clock))
        records = await Records.open(await Directory.open(backend))
        rig = OsmRig(sim, records, await Ledger.open(backend, AMPLE, clock), clock)
        await rig.define()
        yield rig
