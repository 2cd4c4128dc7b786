"""Directories that share a ledger keep one pace at a geocoder."""

import asyncio
from datetime import timedelta

from placescout_addresses.geocoding.turns import LONGEST_REQUEST, Turns
from placescout_common.storage.embedded import open_embedded
from tests.addresses.geocoding.test_locator import gaps, rows

SECOND = timedelta(seconds=1)
URL = "https://nominatim.openstreetmap.org"


async def test_two_directories_together_ask_once_a_second(make_desk, tmp_path):
    async with open_embedded(tmp_path / "other") as other:
        first = await make_desk("nominatim", public=True)
        second = await make_desk("nominatim", public=True, backend=other)
        await first.add(*rows(2))
        await second.add(*rows(2))
    first.sim.asked += second.sim.asked
    assert (len(first.asked), gaps(first)) == (4, {1})


async def test_nobody_asks_while_a_reply_is_awaited_or_until_it_is_overdue(tmp_path, clock):
    async with open_embedded(tmp_path, "ledger") as ledger:
        rivals = [await Turns.open(ledger, URL, clock) for _ in range(3)]
        waits = await asyncio.gather(*(turns.take(SECOND) for turns in rivals))
        assert sorted(waits) == [timedelta(), *[LONGEST_REQUEST + SECOND] * 2]
        assert not await (await Turns.open(ledger, "https://photon.komoot.io", clock)).take(SECOND)
        clock.now += LONGEST_REQUEST + SECOND
        assert not await rivals[0].take(SECOND)


async def test_a_clock_that_was_far_ahead_costs_one_gap(tmp_path, clock):
    async with open_embedded(tmp_path, "ledger") as ledger:
        turns = await Turns.open(ledger, URL, clock)
        await turns.take(SECOND)
        clock.advance(days=-1)
        assert await turns.take(SECOND) == SECOND
        clock.now += SECOND
        assert not await turns.take(SECOND)
