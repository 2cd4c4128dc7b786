"""What is bought, and for how much, as the simulator bills it."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
import shapely

from placescout_common.budget import Budget
from placescout_common.google.errors import DayQuotaSpent
from placescout_crawler.records import in_standing
from placescout_crawler.region import Region
from placescout_crawler.sighting import Standing
from placescout_simulator import Behaviour, generate_city
from tests.rig import NO_PHOTOS, floor_pages, take_all

CENTRE = shapely.Point(9.1765, 48.779)
NOISY = Behaviour(omit=0.02, short_pages=0.05, server_errors=0.02)


@pytest.mark.parametrize("shops", [0, 1, 2, 21, 330, 1500])
async def test_a_cold_crawl_and_a_refresh_stay_near_the_floor(make_rig, shops):
    rig = await make_rig(generate_city(shops, seed=shops))
    floor = floor_pages(shops)
    await rig.tick()
    assert await rig.open_ids() == rig.truth()
    assert (cold := rig.pages) <= 1.05 * floor + 1
    assert rig.requests <= 15 * floor + 50

    await rig.tick(refresh_all=True)
    assert rig.pages - cold <= 1.05 * floor + 1
    assert {place.fetched_at async for place in rig.directory.places.scan()} <= {rig.clock()}


async def test_nothing_changed_costs_nothing_and_says_nothing(make_rig):
    rig = await make_rig(generate_city(200))
    await rig.tick()
    created, pages = rig.clock(), rig.pages
    assert len(await take_all(rig.directory.shop_queue)) == 200

    await rig.tick(survey_all=True)
    assert rig.pages == pages
    report = await rig.tick(refresh_all=True)

    assert (report.new, report.updated, report.closed) == (0, 0, 0)
    assert await rig.directory.shop_queue.is_empty()
    assert {place.last_updated async for place in rig.directory.places.scan()} == {created}
    assert await rig.events() == []


async def test_the_shops_in_a_hole_are_neither_listed_nor_bought_wholesale(make_rig):
    ring = Region(CENTRE.buffer(0.085).difference(CENTRE.buffer(0.03)))
    rig = await make_rig(generate_city(2000), ring)
    await rig.tick()
    assert await rig.open_ids() == rig.truth()
    assert (pages := rig.pages) <= 1.4 * floor_pages(len(rig.truth()))
    await rig.tick(survey_all=True)
    assert rig.pages == pages


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usefixtures("one_request_at_a_time")
async def test_unreliable_lists_lose_no_shop_and_close_none(make_rig, seed):
    rig = await make_rig(
        generate_city(900, seed=seed), Region(CENTRE.buffer(0.08)), NOISY, seed=seed
    )
    await rig.tick()
    assert len(await rig.open_ids()) >= 0.998 * len(rig.truth())
    assert rig.pages <= 1.6 * floor_pages(len(rig.truth()))
    for _ in range(3):
        await rig.tick(survey_all=True)
    assert await rig.open_ids() == rig.truth()


async def test_hits_from_beside_the_rectangle_are_stored_only_if_inside(make_rig):
    rig = await make_rig(
        generate_city(700), Region(CENTRE.buffer(0.05)), Behaviour(spill_metres=40)
    )
    await rig.tick()
    assert await rig.open_ids() == rig.truth()


async def test_a_purchase_that_is_stopped_again_and_again_repeats_next_to_nothing(make_rig):
    rig = await make_rig(generate_city(1500))
    for _ in range(12):
        limit = rig.requests + 100
        await rig.tick(should_stop=lambda limit=limit: rig.requests > limit)
    await rig.tick()
    assert await rig.open_ids() == rig.truth()
    assert rig.pages <= 1.15 * 75 + 2


async def test_several_queries_store_each_shop_once(make_rig):
    answers = [{"döner"}, {"döner", "kebab"}, {"kebab"}, {"pizza"}]
    city = [replace(s, queries=frozenset(answers[n % 4])) for n, s in enumerate(generate_city(400))]
    rig = await make_rig(city)
    assert (await rig.tick()).new == 200
    await rig.define(queries=("Döner", "Kebab"))
    assert (await rig.tick()).new == 100

    assert await rig.events() == []
    assert (pages := rig.pages) <= 22
    for _ in range(2):
        await rig.tick(survey_all=True)
    assert rig.pages == pages


@pytest.mark.parametrize(
    "wish", [{"exclude_types": ["supermarket"]}, {"require_types": ["kebab_shop"]}]
)
async def test_unwanted_types_are_counted_and_not_bought_again(make_rig, wish):
    types = [("kebab_shop", "food")] * 4 + [("supermarket", "food")]
    rig = await make_rig(
        [replace(shop, types=types[n % 5]) for n, shop in enumerate(generate_city(200))], **wish
    )
    report, pages = await rig.tick(), rig.pages
    assert (report.new, report.unwanted) == (160, 40)
    await rig.tick(survey_all=True)
    assert rig.pages == pages


async def test_a_changed_type_filter_hides_and_shows_stored_shops_without_deleting_them(make_rig):
    types = [("kebab_shop",), ("supermarket",)]
    rig = await make_rig([replace(s, types=types[n % 2]) for n, s in enumerate(generate_city(40))])
    await rig.tick()
    await rig.define(exclude_types=["supermarket"])
    await rig.tick()
    assert (len(await rig.open_ids()), await rig.directory.places.count()) == (20, 40)

    await rig.define(exclude_types=[])
    await rig.tick()
    assert len(await rig.open_ids()) == 40


async def test_padding_is_filtered_out_and_not_bought_again(make_rig):
    city = [replace(shop, types=("kebab_shop",)) for shop in generate_city(400)]
    rig = await make_rig(city, behaviour=Behaviour(pad_to=20), require_types=["kebab_shop"])
    report, pages = await rig.tick(), rig.pages
    assert report.unwanted > 0
    assert await rig.open_ids() == rig.truth()
    await rig.tick(survey_all=True)
    assert rig.pages == pages


async def test_the_basic_profile_is_cheaper_and_erases_nothing(make_rig):
    (shop,) = generate_city(1)
    rig = await make_rig(
        [replace(shop, overrides={"rating": 4.5}), *generate_city(30, seed=1)], profile="basic"
    )
    await rig.tick()
    assert set(rig.sim.bill.calls) == {"search_ids", "search_pro"}
    assert ((await rig.place(shop.id)).name, (await rig.place(shop.id)).rating) == (shop.name, None)

    await rig.define(profile="full")
    await rig.tick()
    await rig.define(profile="basic")
    await rig.tick(refresh_all=True)
    assert (await rig.place(shop.id)).rating == 4.5


async def test_a_malformed_place_is_counted_and_costs_only_itself(make_rig):
    nowhere, odd, *others = generate_city(40)
    broken = [
        replace(nowhere, overrides={"location": "?"}),
        replace(odd, overrides={"rating": "x"}),
    ]
    rig = await make_rig(broken + others)
    report, pages = await rig.tick(), rig.pages
    assert (report.new, report.problem) == (39, None)
    assert report.malformed >= 2
    assert await rig.records.sightings.count(in_standing(Standing.UNREADABLE)) == 1
    await rig.tick(survey_all=True)
    assert rig.pages == pages <= 3

    rig.sim.put(nowhere)
    rig.clock.advance(days=8)
    assert (await rig.tick()).new == 1


async def test_when_the_budget_is_spent_free_work_goes_on_and_nothing_is_dropped(make_rig):
    rig = await make_rig(generate_city(700), budget=Budget(free_share=Decimal("0.02")))
    assert (await rig.tick()).problem.exit_code == 3
    assert rig.sim.bill.calls["search_atmosphere"] == 20
    rig.clock.advance(hours=1)
    assert (await rig.tick()).requests == 0
    rig.clock.advance(hours=6)
    assert (await rig.tick()).cells > 16

    rig.clock.advance(days=31)
    assert (await rig.tick()).problem is None
    assert await rig.open_ids() == rig.truth()
    assert rig.pages <= 35 + 3
    assert await rig.events() == []


async def test_a_day_quota_of_100_is_enough_for_330_shops(make_rig):
    quota = Behaviour(day_quota=100)
    rig = await make_rig(
        generate_city(330), behaviour=quota, pace=replace(NO_PHOTOS, day_quota=100)
    )
    await rig.tick()
    assert await rig.open_ids() == rig.truth()


async def test_a_day_quota_is_learnt_and_more_shops_take_days_repeating_almost_nothing(make_rig):
    at_leisure = await make_rig(generate_city(2000), pace=replace(NO_PHOTOS, day_quota=1000))
    await at_leisure.tick()
    rig = await make_rig(generate_city(2000), behaviour=Behaviour(day_quota=100))
    assert isinstance((await rig.tick()).problem, DayQuotaSpent)
    assert (await rig.records.progress()).day_quota.requests == 100

    for _ in range(at_leisure.requests // 100 + 1):
        rig.clock.advance(days=1)
        await rig.tick()
    assert await rig.open_ids() == rig.truth()
    assert rig.pages <= 1.05 * at_leisure.pages


async def test_ids_that_were_inferred_to_lie_outside_are_located_later_for_a_fifth(make_rig):
    rig = await make_rig(generate_city(1200), Region(CENTRE.buffer(0.03)))
    await rig.tick()
    inferred = [s.id async for s in rig.records.sightings.scan() if s.doubtful]
    assert inferred
    assert rig.truth().isdisjoint(inferred)

    rig.crawler.pace = replace(NO_PHOTOS, refresh_interval=timedelta(days=365))
    rig.clock.advance(days=31)
    pages = rig.pages
    await rig.tick()
    assert all(s.position for s in (await rig.records.sightings.get_many(inferred)).values())
    assert rig.pages - pages <= 0.25 * len(inferred)


async def test_a_crawl_of_mostly_unrelated_places_says_so(make_rig):
    padded = await make_rig(generate_city(100), behaviour=Behaviour(pad_to=60))
    assert "--require-type" in (await padded.tick()).notes[0]
    assert (await (await make_rig(generate_city(100))).tick()).notes == []
