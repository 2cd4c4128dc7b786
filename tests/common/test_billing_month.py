"""Every paid service's calls are booked in the month that its own clock shows."""

import asyncio
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from PIL import Image

from placescout_addresses.geocoding import geocoders
from placescout_analyzer.chat import Chat, ChatAccess
from placescout_analyzer.rules import request_for
from placescout_classifier.vision.client import VisionAccess, VisionModel
from placescout_common.billing_month import BillingMonth
from placescout_common.budget import Budget
from placescout_common.errors import Outage, Paused
from placescout_common.exchange import knock
from placescout_common.google.client import GoogleAccess, open_google
from placescout_common.ledger import Ledger
from placescout_common.monthly_cap import Limit, MonthlyCap
from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.table import Table
from placescout_simulator import Simulator, generate_city
from placescout_simulator.chat import ChatSimulator
from placescout_simulator.geocoders import Geocoders
from placescout_simulator.vision import VisionSimulator
from tests.rig import FakeClock

KEY = "simulator-key"
TWO_CALLS = Budget(Decimal("0.01"), Decimal(0))
(SHOP,) = generate_city(1)


class Account:
    """A service with room for two calls a month, and a machine whose clock can be wrong."""

    def __init__(self, stack, backend):
        self.enter, self.backend = stack.enter_async_context, backend
        self.true_time, self.error = FakeClock(), timedelta()

    def clock(self):
        return self.true_time() + self.error

    async def places(self):
        server = await self.enter(Simulator([SHOP], clock=self.true_time))
        ledger = await Ledger.open(self.backend, TWO_CALLS, self.clock)
        access = GoogleAccess(KEY, server.url, 10**6)
        google = await self.enter(open_google(access, ledger, patient=False, clock=self.clock))
        return lambda: google.details(SHOP.id, ["location"])

    async def geocoder(self):
        server = await self.enter(Geocoders([], clock=self.true_time))
        ledger = await Ledger.open(self.backend, TWO_CALLS, self.clock)
        google = geocoders.Google(await self._session(), server.url, KEY, ledger)
        return lambda: google.search(geocoders.Question("Königstraße 1"))

    async def vision(self):
        server = await self.enter(VisionSimulator(KEY, clock=self.true_time))
        access = VisionAccess(KEY, server.url, 10**6, 2)
        model = VisionModel(access, await self._session(), [], await self._cap(), self.clock)
        return lambda: model.weigh(Image.new("RGB", (60, 60)))

    async def chat(self):
        server = await self.enter(ChatSimulator(KEY, clock=self.true_time))
        access = ChatAccess(f"{server.url}/v1", "any", KEY, 1, 1000, 10)
        chat = Chat(access, await self._session(), await self._cap())
        return lambda: chat.write(request_for("A shop.", "en", [], None))

    async def booked(self):
        entries = await (await Ledger.open(self.backend, TWO_CALLS)).entries()
        return {entry.id[-7:]: sum(entry.calls.values()) for entry in entries}

    async def _session(self):
        return await self.enter(aiohttp.ClientSession())

    async def _cap(self):
        self.cap = await MonthlyCap.open(self.backend, Limit("it", 2, Paused("spent")), self.clock)
        return self.cap


@pytest.fixture
async def account(tmp_path):
    async with AsyncExitStack() as stack:
        yield Account(stack, await stack.enter_async_context(open_embedded(tmp_path)))


@pytest.fixture(params=["places", "geocoder", "vision", "chat"])
def start(request, account):
    """Gives the paid call of a new process."""
    return getattr(account, request.param)


@pytest.mark.parametrize("days", [-31, 31])
async def test_a_clock_that_shows_another_month_opens_no_budget(account, start, days):
    pay = await start()
    await pay()
    account.error = timedelta(days)
    await pay()
    for refused in (pay, await start()):
        with pytest.raises(Paused):
            await refused()
    assert await account.booked() == {"2027-03": 2}

    account.true_time.advance(days=31)
    await pay()
    assert await account.booked() == {"2027-03": 2, "2027-04": 1}


async def test_a_call_booked_by_a_clock_that_missed_the_months_end_counts_in_both(account, start):
    pay = await start()
    await pay()
    account.true_time.advance(days=31)
    account.error = timedelta(days=-31)
    await pay()
    await pay()
    with pytest.raises(Paused):
        await pay()
    assert await account.booked() == {"2027-03": 2, "2027-04": 2}


async def test_work_that_waits_for_the_servers_next_month_sees_it_without_a_call(account):
    account.true_time.now = datetime(2027, 3, 31, 23, 58, tzinfo=UTC)
    account.error = timedelta(minutes=3)
    pay = await account.chat()
    await pay()
    assert await account.cap.calls_left() == 1
    account.true_time.advance(minutes=15)
    assert await account.cap.calls_left() == 2


async def test_a_paid_answer_is_kept_if_its_second_booking_fails(account, start, monkeypatch):
    pay, upsert = await start(), Table.upsert
    await pay()
    account.true_time.advance(days=31)
    account.error = timedelta(days=-31)

    async def fail_in_april(table, ids, change):
        if any(key.endswith("2027-04") for key in ids):
            raise Outage("The disk is full.")
        return await upsert(table, ids, change)

    monkeypatch.setattr(Table, "upsert", fail_in_april)
    await pay()
    assert await account.booked() == {"2027-03": 2}


@pytest.mark.parametrize(
    ("headers", "month"),
    [
        ({"Date": "Sat, 27 Feb 2027 12:00:00 GMT"}, "2027-02"),
        ({"Date": "Sat, 27 Feb 2027 12:00:00 GMT", "Age": "259200"}, "2027-03"),
        ({"Date": "Sat, 27 Feb 2027 12:00:00 GMT", "Age": "9" * 15}, "2027-03"),
        ({"Date": "Thu, 01 Jan 1970 00:00:00 GMT"}, "2027-03"),
        ({"Date": "today"}, "2027-03"),
    ],
)
async def test_a_cached_or_absurd_date_names_no_other_month(clock, headers, month):
    async def reply(_):
        return web.Response(headers=headers)

    billing = BillingMonth(clock, UTC)
    async with RawTestServer(reply) as server, aiohttp.ClientSession() as session:
        await billing.confirm(lambda: knock(session, server.make_url("/")))
    assert billing.current == month


async def test_calls_that_wait_for_a_silent_server_share_one_question(clock):
    billing, asked = BillingMonth(clock, UTC), []

    async def ask():
        asked.append(await asyncio.sleep(0))

    await asyncio.gather(*(billing.confirm(ask) for _ in range(12)))
    assert len(asked) == 1
