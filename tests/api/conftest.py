"""The API as the command line wires it, on a loopback port and on a clock that tests move."""

from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import count

import aiohttp
import pytest

from placescout.settings import Settings
from placescout.wiring import Wiring, wire
from placescout.wiring.serving import address_of, open_context, open_port
from placescout_api.context import Context
from placescout_api.service import answering
from placescout_catalog.statistics.snapshots import Circumstances, keep_snapshot
from placescout_common.merge import Facts, create, merge
from placescout_common.outbox import send_owed
from placescout_common.place import Address

TOKEN = "an-admin-token-for-tests"
OPERATOR = {"Authorization": f"Bearer {TOKEN}"}


@dataclass
class Api:
    url: str
    wiring: Wiring
    context: Context
    http: aiohttp.ClientSession
    token = TOKEN
    operator = OPERATOR

    @property
    def directory(self):
        return self.context.directory

    async def store(self, *places):
        await self.directory.places.add(places)
        await self.catch_up()

    async def open_shop(self, place_id, district="Süd"):
        """Stores a place with the event of its opening."""
        fields = {"latitude": 48, "longitude": 9, "address": Address(sublocality=district)}
        place = create(Facts(place_id, fields), "google", self.context.clock(), is_opening=True)
        await self.directory.places.add([place])
        await self.change(place_id)

    async def change(self, place_id, **fields):
        """As a crawl would, with the event."""
        facts, now = Facts(place_id, fields), self.context.clock()
        changed = await self.directory.places.update([place_id], lambda p: merge(p, facts, now))
        await send_owed(self.directory, list(changed.values()))

    async def end_day(self, days=1, **known):
        """Takes the snapshot, and moves the clock on."""
        clock, snapshots = self.context.clock, await self.wiring.snapshots()
        await keep_snapshot(self.directory, snapshots, Circumstances(clock(), **known))
        await self.catch_up()
        clock.advance(days=days)

    async def catch_up(self):
        await self.context.catch_up()
        self.context.scope = await self.context.operations.scope()

    async def request(self, method, path, **options):
        """The response, with its body read."""
        async with self.http.request(method, path, **options) as response:
            response.body = await response.read()
            return response

    async def get(self, path, status=200, /, headers=None, **params):
        response = await self.request("GET", path, params=params, headers=headers)
        assert response.status == status, response.body
        return await (response.json() if "json" in response.content_type else response.text())

    async def ids(self, **params):
        return [place["id"] for place in (await self.get("/api/places", **params))["items"]]


@pytest.fixture
async def make_api(tmp_path, clock):
    """Takes settings by their names in the environment. None leaves one unset."""
    numbers = count()
    async with AsyncExitStack() as stack:

        async def make(**env):
            env = {
                "PLACESCOUT_DATA_DIR": tmp_path / f"api{next(numbers)}",
                "PLACESCOUT_LEDGER_DIR": tmp_path / "ledger",
                "PLACESCOUT_PORT": 0,
                "PLACESCOUT_ADMIN_TOKEN": TOKEN,
                "PLACESCOUT_OVERPASS_URL": "http://127.0.0.1:9",
                "GOOGLE_PLACES_BASE_URL": "http://127.0.0.1:9",
            } | env
            wiring = await stack.enter_async_context(wire(Settings(_env_file=None, **env)))
            listener = open_port(wiring)
            context = await open_context(wiring, listener)
            context.clock = clock
            url = address_of(listener)
            await stack.enter_async_context(answering(context, listener))
            http = aiohttp.ClientSession(url, cookie_jar=aiohttp.DummyCookieJar())
            api = Api(url, wiring, context, await stack.enter_async_context(http))
            await api.catch_up()
            return api

        yield make


@pytest.fixture
async def api(make_api):
    return await make_api()
