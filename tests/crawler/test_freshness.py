"""How a directory follows a changing city."""

import math
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from placescout_common.budget import Budget
from placescout_crawler.definition import Definition
from placescout_crawler.freshness import Pace, schedule
from placescout_crawler.progress import Progress, Size
from placescout_simulator import Behaviour, Shop, generate_city
from tests.rig import take_all


@pytest.fixture
async def crawled(make_rig):
    rig = await make_rig(generate_city(400))
    await rig.tick()
    await take_all(rig.directory.shop_queue)
    return rig


async def two_surveys(rig):
    for _ in range(2):
        rig.clock.advance(hours=6)
        await rig.tick()


async def kinds(rig, shop_id):
    events = sorted(await rig.events(), key=lambda event: event.at)
    return [event.kind for event in events if event.place_id == shop_id]


async def test_openings_and_closures_are_noticed_for_one_paid_call_each(crawled):
    rig, calls = crawled, crawled.paid_calls
    closed = list(rig.sim.shops)[:4]
    for shop_id in closed:
        rig.sim.close_shop(shop_id)
    opened = [rig.sim.open_shop().id for _ in range(4)]

    await rig.tick(survey_all=True)
    assert await rig.open_ids() == rig.truth() | set(closed)
    await rig.tick(survey_all=True)

    assert await rig.open_ids() == rig.truth()
    assert rig.paid_calls - calls <= 8
    place = await rig.place(closed[0])
    assert (place.status, place.closed_at, bool(place.name)) == ("closed", rig.clock(), True)
    assert [await kinds(rig, key) for key in (opened[0], closed[0])] == [["opened"], ["closed"]]
    messages = await take_all(rig.directory.shop_queue)
    assert sorted(message["storeId"] for message in messages) == sorted(opened + closed)


async def test_the_ways_to_be_gone_are_told_apart_and_a_return_is_a_reopening(crawled):
    rig = crawled
    closed, resting, moving, leaving, obsolete = list(rig.sim.shops.values())[:5]
    rig.sim.close_shop(closed.id)
    rig.sim.close_shop(resting.id, temporarily=True)
    halfway = rig.sim.move_shop(moving.id, 48.7, 9.05)
    successor = rig.sim.move_shop(halfway.id, 48.8, 9.3)
    abroad = rig.sim.move_shop(leaving.id, 52.5, 13.4)
    rig.sim.put(replace(obsolete, status="OBSOLETE"))
    await two_surveys(rig)

    places = [await rig.place(shop.id) for shop in (closed, resting, moving, leaving, obsolete)]
    assert [(place.status, place.moved_to) for place in places] == [
        ("closed", None),
        ("temporarily_closed", None),
        ("moved", halfway.id),
        ("moved", abroad.id),
        ("obsolete", None),
    ]
    assert (await rig.place(halfway.id)).moved_to == successor.id
    assert await rig.place(abroad.id) is None
    assert await rig.open_ids() == rig.truth()

    rig.sim.put(closed)
    rig.sim.put(resting)
    await rig.tick(survey_all=True)
    assert await kinds(rig, closed.id) == ["closed", "reopened"]
    assert await kinds(rig, resting.id) == ["temporarily_closed", "reopened"]
    assert (await rig.place(closed.id)).closed_at is None


async def test_a_shop_whose_pin_leaves_the_region_has_moved(crawled):
    shop = next(iter(crawled.sim.shops.values()))
    crawled.sim.put(replace(shop, latitude=50))
    await two_surveys(crawled)
    place = await crawled.place(shop.id)
    assert (place.status, place.latitude) == ("moved", shop.latitude)


async def test_a_shop_that_search_hides_stays_open_and_is_asked_about_once_an_interval(crawled):
    rig, calls = crawled, crawled.paid_calls
    shop = next(iter(rig.sim.shops.values()))
    for queries in (frozenset(), None, frozenset()):
        rig.sim.put(replace(shop, queries=queries))
        await two_surveys(rig)
    assert ((await rig.place(shop.id)).status, rig.paid_calls - calls) == ("open", 1)


async def test_a_closure_is_noticed_although_its_cell_splits_meanwhile(make_rig):
    corner = generate_city(70, (9.04, 48.7, 9.1, 48.73))
    rig = await make_rig(corner[:30])
    await rig.tick()
    rig.sim.close_shop(corner[0].id)
    for shop in corner[30:]:
        rig.sim.put(shop)
    await two_surveys(rig)
    assert await rig.open_ids() == rig.truth()


async def test_a_change_is_found_by_the_weekly_refresh_with_its_old_and_new_value(crawled):
    rig = crawled
    shop = next(iter(rig.sim.shops.values()))
    rig.sim.put(replace(shop, name="Renamed"))
    rig.clock.advance(days=6)
    assert (await rig.tick()).updated == 0
    rig.clock.advance(days=1)
    assert (await rig.tick()).updated == 1

    (event,) = await rig.events()
    assert (event.changes["name"].old, event.changes["name"].new) == (shop.name, "Renamed")
    assert await take_all(rig.directory.shop_queue) == [{"storeId": shop.id, "revision": 2}]


async def test_when_shops_vanish_en_masse_next_to_nothing_is_bought_until_they_return(crawled):
    rig, calls = crawled, crawled.paid_calls
    cells = await rig.records.cells.count()
    rig.sim.behaviour = Behaviour(omit=1)
    await two_surveys(rig)
    await two_surveys(rig)
    assert (await rig.records.progress()).vanished_shops(rig.clock()) == 400
    assert (rig.paid_calls - calls, await rig.records.cells.count()) == (5, cells)

    rig.sim.behaviour = Behaviour()
    await two_surveys(rig)
    assert (await rig.records.progress()).vanished_shops(rig.clock()) == 0
    assert (rig.paid_calls - calls, await rig.open_ids()) == (5, rig.truth())


async def test_a_refresh_that_finds_search_empty_does_not_buy_every_shop_singly(crawled):
    rig, calls = crawled, crawled.paid_calls
    rig.sim.behaviour = Behaviour(omit=1)
    rig.clock.advance(days=8)
    await rig.tick()
    await two_surveys(rig)
    assert rig.paid_calls - calls <= 5


async def test_two_months_of_a_changing_city_bill_nothing_at_the_defaults(make_rig):
    changing = Behaviour(daily_openings=0.003, daily_closures=0.003, daily_moves=0.001)
    rig = await make_rig(generate_city(200), behaviour=changing, budget=Budget(), pace=Pace())
    for _ in range(60 * 2):
        assert (await rig.tick()).problem is None
        rig.clock.advance(hours=12)
    rig.sim.behaviour = Behaviour()
    await two_surveys(rig)

    assert await rig.open_ids() == rig.truth()
    assert rig.sim.bill.billed_dollars() == 0
    assert rig.sim.bill.calls["search_atmosphere"] <= 9 * 12


async def test_an_idle_tick_reads_no_more_of_a_large_directory_than_of_a_small_one(make_rig):
    steps, budget = [], Budget(free_share=Decimal("0.3"))  # So that photos wait in both.
    for shops in (100, 1500):
        rig = await make_rig(generate_city(shops), pace=Pace(), budget=budget)
        await rig.tick()
        await take_all(rig.directory.photo_queue)
        assert len(await rig.open_ids()) == shops
        await rig.ledger.pause()
        steps.append(await rig.sqlite_steps(rig.tick))
    assert steps[1] <= 1.1 * steps[0]


@pytest.mark.parametrize(
    ("shops", "day_quota", "survey_hours", "refresh_days"),
    [(500, None, 6, 7), (16_000, None, 6, 30.3), (330, 100, 16.8, 7), (5000, 100, 240, 12.9)],
)
def test_intervals_stretch_to_what_budget_and_quota_carry(
    clock, shops, day_quota, survey_hours, refresh_days
):
    definition = Definition(source="google", region_id="", queries=[])
    progress = Progress(size=Size(shops=shops, survey_requests=max(35, shops // 10)))
    plan = schedule(Pace(day_quota=day_quota), definition, progress, Budget(), clock())
    assert plan.survey_interval / timedelta(hours=1) == pytest.approx(survey_hours)
    assert plan.refresh_interval / timedelta(days=1) == pytest.approx(refresh_days, abs=0.05)


async def test_an_inquiry_that_google_refuses_is_not_repeated_each_tick(crawled):
    rig, before = crawled, crawled.sim.bill.requests["details"]
    rig.sim.close_shop(next(iter(rig.sim.shops)))
    rig.sim.fail_next("details", 400, times=math.inf)
    await two_surveys(rig)
    await two_surveys(rig)
    assert ((await rig.tick()).problem, rig.sim.bill.requests["details"] - before) == (None, 1)


async def test_a_pin_that_crosses_the_border_and_comes_back_is_listed_again(make_rig):
    shop = Shop("edge", "Edge", 48.8659, 9.2)
    rig = await make_rig([shop, *generate_city(30)])
    await rig.tick()
    rig.sim.put(replace(shop, latitude=48.8661))
    await two_surveys(rig)
    assert (await rig.place("edge")).status == "moved"

    rig.sim.put(shop)
    rig.clock.advance(days=31)
    await rig.tick()
    assert await rig.open_ids() == rig.truth()


async def test_one_reply_without_types_hides_no_shop(make_rig):
    shop = Shop("a", "A", 48.8, 9.2, types=("kebab_shop",))
    rig = await make_rig([shop], require_types=["kebab_shop"])
    await rig.tick()
    rig.sim.put(replace(shop, overrides={"types": None}))
    await rig.tick(refresh_all=True)
    assert await rig.open_ids() == {"a"}


async def test_a_tight_day_quota_is_not_used_up_by_checking_lists(make_rig):
    corners = [(9.04 + 0.07 * x, 48.7 + 0.045 * y) for x in range(3) for y in range(2)]
    clusters = [s for w, e in corners for s in generate_city(45, (w, e, w + 1e-4, e + 1e-4))]
    rig = await make_rig(clusters, behaviour=Behaviour(day_quota=100), pace=Pace(day_quota=100))
    await rig.tick()
    rig.sim.open_shop()
    for _ in range(2):
        rig.clock.advance(days=1)
        await rig.tick()
    assert await rig.open_ids() == rig.truth()
