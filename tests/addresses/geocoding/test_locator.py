import traceback
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise

import pytest

from placescout_addresses.geocoding import locator, policy
from placescout_addresses.geocoding.geocoders import Throttled
from placescout_addresses.geocoding.locator import GeocoderBusy
from placescout_addresses.geocoding.policy import policy_for
from placescout_addresses.ground import Ground
from placescout_addresses.reading import Row
from placescout_common.budget import Budget
from placescout_common.errors import Outage
from placescout_common.google.errors import KeyRejected
from placescout_common.ledger import BudgetSpent
from placescout_simulator.geocoders import House
from tests.rig import STUTTGART

each_geocoder = pytest.mark.parametrize("name", ["photon", "nominatim", "google"])
UNKNOWN = Row(1, "Efes", "Neuer Weg 1", "70173", "Stuttgart")
BUILT = House("Neuer Weg", "1", "70173", "Stuttgart", 48.7, 9.1)


def rows(count):
    return [
        Row(n, f"Shop {n}", f"Königstraße {n}", "70173", "Stuttgart") for n in range(1, count + 1)
    ]


def gaps(desk):
    return {(later.at - first.at).total_seconds() for first, later in pairwise(desk.sim.asked)}


@each_geocoder
async def test_another_spelling_finds_the_house_and_the_hit_is_cached(make_desk, name):
    desk = await make_desk(name)
    await desk.add(Row(1, "Efes", "Königstr. 12a", "70173", "Stuttgart OT Zentrum"))
    (place,) = await desk.shown()
    assert (place.latitude, place.longitude, place.located_by) == (48.77 + 0.012, 9.18, name)
    assert place.address.street_address == "Königstr. 12a"
    before = desk.asked
    await desk.add(Row(1, "Pizza Roma", "Königstraße 12 A", "70173", "Stuttgart OT Zentrum"))
    assert (len(await desk.shown()), desk.asked) == (2, before)


@each_geocoder
async def test_a_town_centre_or_a_bare_street_is_no_hit(make_desk, name):
    desk = await make_desk(name)
    await desk.add(UNKNOWN, Row(2, "Ali", "Königstraße 99", "70173", "Stuttgart"))
    assert await desk.shown() == []
    assert {(state.failure, state.reason) for state in await desk.open()} == {
        ("nohit", "The geocoder found only an area: 70173 Stuttgart."),
        ("nohit", "The geocoder found only a street: Königstraße, 70173 Stuttgart."),
    }


async def test_the_fail_cache_holds_back_for_five_minutes_or_ten(desk, clock):
    desk.sim.fail_next(500)
    await desk.add(*rows(1))
    await desk.add(UNKNOWN)
    cache = desk.lists.shelf.cache
    clock.advance(minutes=4, seconds=59)
    held_back = [await cache.count(kind, expired=False) for kind in ("temp", "nohit")]
    assert (sum(held_back), (await desk.geocode()).requests) == (2, 0)
    clock.advance(seconds=1)
    stats = await desk.lists.fail_stats()
    assert (stats.temp, stats.nohit, stats.expired) == (0, 1, 1)
    assert (await desk.tick()).found == 1
    desk.sim.houses.append(BUILT)
    clock.advance(minutes=4, seconds=59)
    assert (await desk.tick()).requests == 0
    clock.advance(seconds=1)
    assert await cache.cleanup_expired() == 1
    await desk.tick()
    assert (len(await desk.shown()), await desk.open()) == (2, [])


@pytest.mark.parametrize(
    ("name", "failure", "kind", "requests"),
    [
        ("nominatim", 429, Throttled, 1),
        ("nominatim", 403, Throttled, 1),
        ("nominatim", "blocked", Throttled, 1),
        ("photon", 500, Outage, 5),
        ("photon", 200, Outage, 5),
        ("google", "OVER_QUERY_LIMIT", Throttled, 1),
        ("google", "UNKNOWN_ERROR", Outage, 5),
        ("google", 503, Outage, 5),
    ],
)
async def test_trouble_is_no_miss_and_ends_the_pass(
    make_desk, clock, name, failure, kind, requests
):
    desk = await make_desk(name)
    desk.sim.fail_next(failure, times=requests)
    await (await make_desk()).add(*rows(8))
    run = await desk.geocode()
    stats = await desk.lists.fail_stats()
    assert isinstance(run.problem, kind)
    assert (len(desk.asked), stats.temp, stats.nohit, stats.open) == (requests, requests, 0, 8)
    assert stats.trouble == str(run.problem)
    assert (await desk.ledger.spending()).list_dollars == 0
    assert (await desk.tick()).requests == 0
    clock.advance(minutes=5)
    assert (await desk.tick()).found == 8
    assert (await desk.lists.fail_stats()).trouble is None


@pytest.mark.parametrize("name", ["nominatim", "google"])
async def test_unattended_retries_slow_down_to_daily_and_never_stop(make_desk, clock, name):
    desk = await make_desk(name, public=True)
    await desk.add(Row(1, "Efes", "Neue Str. 1a", "70173", "Stuttgart"))
    spellings = set(desk.asked)
    desk.sim.asked.clear()
    for _ in range(7 * 24):
        clock.advance(hours=1)
        await desk.tick()
    assert [
        (later.at - first.at) // timedelta(hours=1) for first, later in pairwise(desk.sim.asked)
    ] == [1, 3, 11, *[24] * 6]
    assert set(desk.asked) == spellings
    assert await desk.lists.clear_all() == 1
    assert (await desk.tick()).requests == 1


async def test_a_clock_that_is_set_back_holds_no_address_back(desk, clock):
    desk.sim.fail_next(429)
    await desk.add(*rows(2))
    clock.advance(days=-30)
    assert (await desk.tick()).found == 2


async def test_new_address_logic_makes_every_address_due(desk, monkeypatch):
    await desk.add(UNKNOWN)
    assert (await desk.tick()).requests == 0
    monkeypatch.setattr(locator, "LOGIC_VERSION", 2)
    assert (await desk.tick()).requests == 1
    assert (await desk.tick()).requests == 0


async def test_the_public_nominatim_is_asked_once_a_second_or_four_times_a_minute(
    make_desk, monkeypatch
):
    desk = await make_desk("nominatim", public=True)
    await desk.add(*rows(3))
    await desk.add(*rows(5))
    assert gaps(desk) == {1}
    desk.sim.asked.clear()
    await (await make_desk()).add(*rows(8))
    assert ((await desk.tick()).found, gaps(desk)) == (3, {15})
    monkeypatch.setattr(policy, "SHORT_RUN", 2)
    desk.sim.asked.clear()
    await desk.add(*rows(12))
    assert gaps(desk) == {1, 15}


def test_a_rate_setting_never_speeds_up_a_public_server():
    public = policy_for("nominatim", "https://Nominatim.OpenStreetMap.org./", 6000)
    assert (public.attended_seconds, public.unattended_seconds) == (1, 15)
    assert policy_for("photon", "https://geo.example.com").attended_seconds == 1
    assert policy_for("photon", "https://geo.example.com", 600).attended_seconds == 0.1
    assert policy_for("photon", "http://photon:2322").is_own


async def test_only_one_process_asks_at_a_time(desk):
    async with desk.directory.backend.lease(locator.LEASE):
        await desk.add(*rows(1))
        assert isinstance((await desk.geocode()).problem, GeocoderBusy)
    assert desk.asked == []
    assert (await desk.geocode()).found == 1


async def test_a_street_without_a_town_waits_for_a_region(desk):
    desk.sim.houses.insert(0, House("Königstraße", "1", "90402", "Nürnberg", 49.45, 11.08))
    await desk.add(Row(1, "Efes", "Königstraße 1"), Row(2, "Ali", None, "70173", "Stuttgart"))
    assert (desk.asked, len(await desk.open())) == ([], 2)
    desk.ground = Ground(STUTTGART, "osm")
    await desk.tick()
    assert [place.longitude for place in await desk.shown()] == [9.18]
    assert [state.reason for state in await desk.open()] == ["It has no street."]


async def test_google_is_booked_as_it_bills_and_stops_at_the_budget(make_desk):
    desk = await make_desk("google", budget=Budget(Decimal("0.015"), Decimal(0)))
    await desk.add(*rows(5))
    assert isinstance((await desk.geocode()).problem, BudgetSpent)
    assert (
        (await desk.ledger.spending()).calls == {"geocoding": 3} == {"geocoding": desk.sim.billed}
    )
    assert [state.failure for state in await desk.open()] == [None, None]


async def test_a_rejected_key_is_no_miss_and_is_written_nowhere(make_desk, tmp_path):
    desk = await make_desk("google")
    key, desk.sim.key = desk.sim.key, "another"
    await desk.add(*rows(3))
    problem = (await desk.geocode()).problem
    assert isinstance(problem, KeyRejected)
    assert [(state.failure, state.tries) for state in await desk.open()] == [(None, 0)] * 3
    await desk.sim.__aexit__()
    unreachable = (await desk.geocode()).problem
    assert key not in "".join(
        line for p in (problem, unreachable) for line in traceback.format_exception(p)
    )
    assert not [file for file in tmp_path.glob("*.sqlite*") if key.encode() in file.read_bytes()]


async def test_force_retry_tries_just_the_address_that_is_meant(desk):
    await desk.add(UNKNOWN, Row(2, "Ali", "Neuer Weg 12", "70173", "Stuttgart"))
    desk.sim.houses.append(BUILT)
    desk.sim.asked.clear()
    retried = await desk.lists.force_retry("neuer weg 1, stuttgart")
    assert (retried.matched, retried.found, retried.items[0].latitude) == (1, 1, 48.7)
    assert desk.asked == ["Neuer Weg 1, 70173 Stuttgart"]
    assert (await desk.lists.force_retry("Neuer Weg 12, Ulm")).matched == 0
