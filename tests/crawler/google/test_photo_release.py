"""Which photos are queued, and that no owed message is lost."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_common.budget import Budget
from placescout_common.errors import Outage
from placescout_crawler.freshness import Pace
from placescout_crawler.google.photo_release import Appetite, share_out
from placescout_crawler.region_input import read_region
from placescout_simulator import generate_city
from tests.rig import take_all


def city(shops, photos):
    return [replace(shop, photos=photos) for shop in generate_city(shops)]


async def queued_per_shop(rig):
    return Counter(message["storeId"] for message in await take_all(rig.directory.photo_queue))


@given(
    st.lists(st.tuples(st.integers(0, 10), st.integers(1, 10))),
    st.integers(0, 99),
    st.integers(0, 10),
)
def test_no_shop_gets_a_photo_while_one_with_two_fewer_still_waits(counts, photos, per_shop):
    shops = [Appetite(str(n), *count) for n, count in enumerate(counts)]
    shares = share_out(shops, photos, per_shop)

    appetite = {s.place_id: max(0, min(s.waiting, per_shop - s.taken)) for s in shops}
    held = {shop.place_id: shop.taken + shares.get(shop.place_id, 0) for shop in shops}
    hungry = [held[key] for key in held if shares.get(key, 0) < appetite[key]]
    assert sum(shares.values()) == min(photos, sum(appetite.values()))
    assert all(held[key] <= min(hungry, default=99) + 1 for key in shares)


async def test_photos_are_shared_evenly_and_queued_ones_count_as_spent(make_rig):
    rig = await make_rig(city(60, 5), budget=Budget(free_share=Decimal("0.1")), pace=Pace())
    assert (await rig.tick()).photos_queued == 100
    assert (await rig.tick()).photos_queued == 0
    assert Counter((await queued_per_shop(rig)).values()) == {2: 40, 1: 20}


@pytest.mark.parametrize("shops", [5, 50])
async def test_the_limit_per_shop_holds_and_can_be_raised_later(make_rig, shops):
    rig = await make_rig(city(shops, 4), pace=Pace(photos_per_shop=3))
    await rig.tick()
    messages = await take_all(rig.directory.photo_queue)
    assert len(messages) == 3 * shops
    assert set(messages[0]) == {"storeId", "photoId", "url"}
    assert messages[0]["url"].startswith(
        f"{rig.sim.url}/v1/places/{messages[0]['storeId']}/photos/"
    )
    assert await rig.directory.shop_queue.is_empty()

    rig.crawler.pace = Pace()
    assert (await rig.tick()).photos_queued == shops


async def test_dollars_that_refreshes_need_this_month_do_not_go_to_photos(make_rig):
    rig = await make_rig(city(100, 5), budget=Budget(Decimal("1.5"), Decimal(0)), pace=Pace())
    report = await rig.tick()
    assert 0 < report.photos_queued * 0.007 <= 1.5 - 5 * 0.2


async def test_messages_that_could_not_be_sent_are_sent_by_the_next_tick(make_rig, monkeypatch):
    rig = await make_rig(
        city(30, 1) + [replace(s, photos=0) for s in generate_city(9, seed=1)], pace=Pace()
    )

    async def unreachable(bodies):
        raise Outage("The broker is away.")

    with monkeypatch.context() as patch:
        patch.setattr(rig.directory.photo_queue, "send", unreachable)
        with pytest.raises(Outage):
            await rig.tick()
    await rig.tick()

    assert list((await queued_per_shop(rig)).values()) == [1] * 30
    assert len(await take_all(rig.directory.shop_queue)) == 9
    assert rig.pages == 2


async def test_lost_messages_are_sent_again_but_waiting_ones_never_pile_up(make_rig):
    rig = await make_rig(city(3, 2), pace=Pace())
    await rig.tick()
    rig.clock.advance(hours=2)
    await rig.tick()
    assert len(await take_all(rig.directory.photo_queue)) == 6

    await rig.tick()
    assert list((await queued_per_shop(rig)).values()) == [2] * 3


async def test_shops_of_an_earlier_region_get_no_more_photos(make_rig):
    rig = await make_rig(city(60, 1))
    await rig.tick()
    rig.region = read_region("9.038,48.692,9.17,48.866")
    await rig.define(region=rig.region, replace=True)
    rig.crawler.pace = Pace()
    await rig.tick()
    assert set(await queued_per_shop(rig)) == rig.truth() < await rig.open_ids()
