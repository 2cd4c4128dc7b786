"""Lists, their stores and the simulated geocoders in one process, on a clock that tests move."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

import pytest

from placescout_addresses.geocoding import geocoders
from placescout_addresses.geocoding.locator import Locator, Pass
from placescout_addresses.geocoding.policy import PUBLIC_SERVERS, policy_for
from placescout_addresses.ground import Ground
from placescout_addresses.keeping.shelf import Shelf
from placescout_addresses.lists import Lists
from placescout_addresses.reading import Reading
from placescout_common.directory import Directory
from placescout_common.ledger import Ledger
from placescout_common.storage.embedded import open_embedded
from placescout_simulator.geocoders import Geocoders, House
from tests.rig import AMPLE

KEY = "AIzaSy-geocoding-test-key"
HOUSES = [
    House("Königstraße", str(n), "70173", "Stuttgart", 48.77 + n / 1000, 9.18, "Mitte")
    for n in range(1, 31)
]


@dataclass
class Desk:
    lists: Lists
    sim: Geocoders
    ledger: Ledger
    ground: Ground
    osm: list

    @property
    def directory(self):
        return self.lists.shelf.directory

    @property
    def asked(self):
        return [asked.text for asked in self.sim.asked]

    async def add(self, *rows, name="list.csv"):
        return await self.lists.add(Reading(list(rows), [], []), name, Pass(True, lambda: False))

    async def check(self, *rows, name="list.csv"):
        return await self.lists.check_list(Reading(list(rows), [], []), name)

    async def geocode(self, attended=True):
        run = Pass(attended, lambda: False)
        await self.lists.geocode(run)
        return run

    async def tick(self):
        return await self.geocode(attended=False)

    async def shown(self):
        places = [place async for place in self.directory.places.scan() if not place.excluded]
        return sorted(places, key=lambda place: (place.name or "", place.latitude))

    async def open(self):
        return (await self.lists.open_addresses(100)).items


@pytest.fixture
async def make_desk(tmp_path, clock):
    """A `public` geocoder is the simulator, under the policy of the public server."""

    async def sleep(seconds):
        clock.advance(seconds=seconds)

    async with AsyncExitStack() as stack:

        async def make(name=None, *, public=False, houses=HOUSES, budget=AMPLE, backend=None):
            backend = backend or await stack.enter_async_context(open_embedded(tmp_path))
            sim = await stack.enter_async_context(Geocoders(houses, key=KEY, clock=clock))
            session = await stack.enter_async_context(geocoders.open_session(sim.url))
            shared = await stack.enter_async_context(open_embedded(tmp_path, "ledger"))
            ledger = await Ledger.open(shared, budget, clock)
            shelf, locator = await Shelf.open(await Directory.open(backend), clock), None
            if name:
                geocoder = {
                    "photon": geocoders.Photon(session, sim.url),
                    "nominatim": geocoders.Nominatim(session, sim.url),
                    "google": geocoders.Google(session, sim.url, KEY, ledger),
                }[name]
                policy = policy_for(name, PUBLIC_SERVERS[name] if public else sim.url)
                locator = await Locator.open(geocoder, policy, shelf.cache, backend, clock, shared)
                locator = replace(locator, sleep=sleep)

            async def ground():
                return desk.ground

            async def fetch_osm(_):
                return desk.osm

            desk = Desk(Lists(shelf, locator, ground, fetch_osm), sim, ledger, Ground(), [])
            return desk

        yield make


@pytest.fixture
async def desk(make_desk):
    return await make_desk("photon")
