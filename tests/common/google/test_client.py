"""The Google client, against the simulator and against servers that misbehave."""

import asyncio
import json
import math
from contextlib import AsyncExitStack
from importlib.resources import files

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from placescout_common.errors import BadInput, Outage
from placescout_common.google.client import GoogleAccess, open_google
from placescout_common.google.errors import DayQuotaSpent, KeyRejected, MinuteQuotaSpent, error_for
from placescout_common.google.prices import FIELDS_BY_TIER, SKUS
from placescout_common.ledger import Ledger
from placescout_common.storage.embedded import open_embedded
from placescout_crawler.google.mapping import STATUSES
from placescout_simulator import Behaviour, generate_city
from tests.rig import AMPLE, STUTTGART

BOX = STUTTGART.bounds
FIELDS = [name for tier in FIELDS_BY_TIER for name in tier]
KEY = "a-key-that-must-stay-secret"


@pytest.fixture
async def client_of(tmp_path):
    """A client of a server that gives every request to one handler."""
    async with AsyncExitStack() as stack:

        async def make(handler, **options):
            app = web.Application()
            app.router.add_route("*", "/v1/{path:.*}", handler)
            server = await stack.enter_async_context(TestServer(app))
            ledger = await Ledger.open(
                await stack.enter_async_context(open_embedded(tmp_path)), AMPLE
            )
            access = GoogleAccess(KEY, str(server.make_url("")).rstrip("/"), 10**6, **options)
            return await stack.enter_async_context(open_google(access, ledger, patient=False))

        yield make


async def booked(google):
    await google.ledger.flush()
    return {sku: calls for sku, calls in (await google.ledger.spending()).calls.items() if calls}


def test_every_field_is_in_googles_schema_and_every_status_is_known():
    path = files("googleapiclient") / "discovery_cache/documents/places.v1.json"
    place = json.loads(path.read_text("utf-8"))["schemas"]["GoogleMapsPlacesV1Place"]
    assert set(FIELDS) <= set(place["properties"])
    assert set(STATUSES) == set(place["properties"]["businessStatus"]["enum"])


async def test_every_field_is_booked_as_the_simulator_bills_it(make_rig):
    (shop,) = generate_city(1)
    rig = await make_rig([shop])
    google = rig.crawler.google
    for name in FIELDS:
        await google.search("Döner", BOX, [name], "de")
        await google.details(shop.id, [name])
        assert await booked(google) == rig.sim.bill.calls, name
    assert (await google.ledger.spending()).list_dollars == pytest.approx(
        rig.sim.bill.list_dollars()
    )
    assert set(rig.sim.bill.calls) == set(SKUS) - {"photo", "geocoding"}


async def test_server_errors_are_retried_and_not_booked(make_rig):
    rig = await make_rig(generate_city(5))
    rig.sim.fail_next("search", 503, times=3)
    page = await rig.crawler.google.search("Döner", BOX, FIELDS, "de")
    assert len(page.places) == 5
    assert await booked(rig.crawler.google) == {"search_atmosphere": 1}

    rig.sim.fail_next("search", 500, times=math.inf)
    with pytest.raises(Outage):
        await rig.crawler.google.search("Döner", BOX, FIELDS, "de")


@pytest.mark.parametrize(
    ("behaviour", "error"),
    [(Behaviour(minute_quota=1), MinuteQuotaSpent), (Behaviour(day_quota=1), DayQuotaSpent)],
)
async def test_after_a_429_no_further_request_goes_out(make_rig, behaviour, error):
    rig = await make_rig([], behaviour=behaviour)
    await rig.crawler.google.search("Döner", BOX, ["id"], "de")
    for _ in range(3):
        with pytest.raises(error):
            await rig.crawler.google.search("Döner", BOX, ["id"], "de")
    assert rig.requests == 2


async def test_a_call_that_times_out_stays_booked(client_of):
    async def silent(request):
        await asyncio.Event().wait()

    google = await client_of(silent, timeout_seconds=0.2)
    with pytest.raises(Outage, match="no reply in time"):
        await google.details("a", FIELDS)
    assert await booked(google) == {"details_atmosphere": 5}


async def test_every_request_whose_connection_breaks_is_booked(client_of):
    arrived = []

    async def hang_up(request):
        arrived.append(request.path)
        request.transport.close()
        return web.Response()

    google = await client_of(hang_up)
    with pytest.raises(Outage):
        await google.details("a", FIELDS)
    assert await booked(google) == {"details_atmosphere": len(arrived)}


@pytest.mark.parametrize("body", ["<html>Log in to the Wi-Fi</html>", "[]", '{"places": 3}', ""])
async def test_a_reply_that_is_not_googles_is_never_taken_for_no_shops(client_of, body):
    async def reply(request):
        return web.Response(text=body)

    with pytest.raises(Outage):
        await (await client_of(reply)).search("Döner", BOX, ["id"], "de")


@pytest.mark.parametrize("status", [302, 404])
async def test_a_foreign_redirect_or_404_is_not_followed_and_closes_no_shop(client_of, status):
    paths = []

    async def reply(request):
        paths.append(request.path)
        return web.Response(status=status, headers={"Location": "/elsewhere"})

    with pytest.raises(BadInput, match="GOOGLE_PLACES_BASE_URL"):
        await (await client_of(reply)).details("a", FIELDS)
    assert paths == ["/v1/places/a"]


def test_an_error_that_quotes_the_key_is_masked():
    body = {"error": {"message": f"Consumer 'api_key:{KEY}' has been suspended."}}
    error = error_for(403, json.dumps(body).encode(), KEY)
    assert isinstance(error, KeyRejected)
    assert "suspended" in str(error)
    assert KEY not in str(error) + repr(GoogleAccess(KEY))


def test_a_day_quota_is_known_by_its_message_alone():
    body = {"error": {"message": "Quota exceeded for limit 'SearchTextRequest per day' of service"}}
    assert isinstance(error_for(429, json.dumps(body).encode(), KEY), DayQuotaSpent)
    assert isinstance(error_for(429, b"Too many requests", KEY), MinuteQuotaSpent)


async def test_calls_that_may_be_billed_but_keep_failing_become_rare(make_rig):
    rig = await make_rig(generate_city(5))
    rig.sim.fail_next("details", 504, times=math.inf)
    for _ in range(4 * 24):
        rig.crawler.google.start_afresh()
        with pytest.raises(Outage):
            await rig.crawler.google.details("a", FIELDS)
        rig.clock.advance(minutes=15)
    assert 10 <= (await booked(rig.crawler.google))["details_atmosphere"] <= 25

    rig.sim.recover()
    rig.clock.advance(days=1)
    assert await rig.crawler.google.details(next(iter(rig.sim.shops)), FIELDS)
