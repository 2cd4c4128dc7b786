"""The survey and its grid, against the simulator."""

import math
from dataclasses import replace

import pytest

from placescout_common.errors import Outage
from placescout_common.google.errors import MinuteQuotaSpent
from placescout_common.storage.ports import LeaseHeld
from placescout_crawler.grid import CellStatus, split
from placescout_crawler.progress import FULL_AT
from placescout_crawler.records import LEASE
from placescout_crawler.region_input import read_region
from placescout_crawler.status import directory_status
from placescout_simulator import Behaviour, Shop, generate_city
from tests.rig import NO_PHOTOS, STUTTGART, floor_pages


async def gaps(rig):
    definition = await rig.records.definition()
    return (
        await directory_status(rig.records, definition, rig.ledger, NO_PHOTOS, rig.clock())
    ).gaps


async def test_cells_are_surveyed_when_due_and_the_oldest_first(make_rig):
    rig = await make_rig([], per_minute=10**6, pace=replace(NO_PHOTOS, day_quota=100))
    assert (await rig.tick()).cells == 16
    rig.clock.advance(hours=5)
    assert (await rig.tick()).requests == 0

    oldest = (await rig.records.leaves())[-1]
    await rig.records.cells.assign([oldest.id], last_processed_at=rig.clock().replace(year=2026))
    rig.clock.advance(hours=3)
    before = rig.requests
    await rig.tick(should_stop=lambda: rig.requests > before)

    fresh = [
        cell.id for cell in await rig.records.leaves() if cell.last_processed_at == rig.clock()
    ]
    assert fresh == [oldest.id]


async def test_a_new_holder_of_the_lease_takes_up_a_split_that_broke_off(make_rig):
    rig = await make_rig(generate_city(40))
    await rig.tick()
    cell = (await rig.records.leaves())[5]
    await rig.records.cells.assign([cell.id], status=CellStatus.PROCESSING)
    await rig.records.cells.add(split(cell, STUTTGART))

    assert (await rig.tick()).cells == 1
    assert [cell.status async for cell in rig.records.cells.scan()] == [CellStatus.COMPLETED] * 16


async def test_no_tick_runs_while_another_crawler_holds_the_lease(make_rig):
    rig = await make_rig(generate_city(5))
    async with rig.directory.backend.lease(LEASE):
        with pytest.raises(LeaseHeld):
            await rig.tick()
    assert rig.requests == 0


async def test_a_new_grid_version_surveys_anew_and_buys_nothing(make_rig):
    rig = await make_rig(generate_city(300))
    first, pages = await rig.tick(), rig.pages
    await rig.define(grid_version="2")
    assert ((await rig.tick()).cells, rig.pages) == (first.cells, pages)
    assert {cell.grid_version async for cell in rig.records.cells.scan()} == {"2"}


@pytest.mark.parametrize("spot", [(48.75, 9.1), (48.779, 9.1765)], ids=["inside", "on a corner"])
async def test_more_than_sixty_shops_on_one_spot_are_reported_and_hide_no_others(make_rig, spot):
    city = generate_city(200)
    rig = await make_rig(city + [Shop(f"mall{n}", "Stall", *spot) for n in range(90)])
    report = await rig.tick()

    stored = await rig.open_ids()
    assert {shop.id for shop in city} <= stored
    assert (len(stored), report.problem) == (260, None)
    assert report.overflows >= 1
    assert "shops may be missing" in (await gaps(rig))[0]
    assert rig.requests < 800
    assert rig.pages <= 13 + 6


async def test_a_low_depth_limit_is_reported_as_overflow(make_rig):
    rig = await make_rig(generate_city(900), pace=replace(NO_PHOTOS, max_level=0))
    report = await rig.tick()
    assert (report.splits, report.overflows > 0) == (0, True)
    assert f"{report.overflows} cells overflow" in (await gaps(rig))[0]


async def test_shops_exactly_on_cuts_and_on_the_border_are_stored_once(make_rig):
    lattice = [Shop(f"s{x}_{y}", "On a cut", y / 16, x / 16) for x in range(33) for y in range(33)]
    rig = await make_rig(lattice, read_region("0,0,2,2"))
    assert (await rig.tick()).new == 33 * 33
    assert await gaps(rig) == []


@pytest.mark.parametrize(
    "boxes",
    [
        [(-58.6, -34.7, -58.3, -34.5)],
        [(-0.2, -0.1, 0.2, 0.1)],
        [(179.8, -17, 180, -16.7), (-180, -17, -179.7, -16.7)],
    ],
    ids=["south-west", "around zero", "across the antimeridian"],
)
async def test_any_part_of_the_globe_is_crawled_completely(make_rig, boxes):
    shops = [shop for box in boxes for shop in generate_city(200, box)]
    region = read_region(",".join(map(str, (*boxes[0][:2], *boxes[-1][2:]))))
    rig = await make_rig(shops, region)
    await rig.tick()
    assert await rig.open_ids() == {shop.id for shop in shops}
    assert rig.pages <= 1.15 * floor_pages(len(shops)) + 2


@pytest.mark.parametrize("shops", [70, 130, 900])
@pytest.mark.usefixtures("one_request_at_a_time")
async def test_lists_that_are_cut_off_early_hide_no_shop(make_rig, shops):
    rig = await make_rig(generate_city(shops), behaviour=Behaviour(cut_off=(40, 50)))
    await rig.tick()
    assert await rig.open_ids() == rig.truth()
    assert rig.pages <= 1.4 * floor_pages(shops)


async def test_an_opening_is_not_taken_for_a_shop_that_a_list_has_hidden(make_rig):
    rig = await make_rig(generate_city(45, (9.05, 48.7, 9.06, 48.71)), pace=NO_PHOTOS)
    await rig.tick()
    shop = rig.sim.open_shop()
    rig.clock.advance(hours=7)
    await rig.tick()
    assert [(event.place_id, event.kind) for event in await rig.events()] == [(shop.id, "opened")]
    assert (await rig.records.progress()).full_at == FULL_AT


async def test_lists_that_are_always_padded_to_the_cap_stop_the_crawl(make_rig):
    rig = await make_rig(generate_city(200), behaviour=Behaviour(pad_to=60, pad_from_anywhere=True))
    assert "pads its lists" in str((await rig.tick()).problem)
    assert (rig.requests < 100, rig.pages) == (True, 0)


async def test_cells_merge_again_when_their_shops_have_closed(make_rig):
    city = generate_city(500)
    rig = await make_rig(city)
    await rig.tick()
    for shop in city[40:]:
        rig.sim.close_shop(shop.id)
    await rig.tick(survey_all=True)
    report = await rig.tick(survey_all=True)

    assert (report.closed, report.merges > 0) == (460, True)
    assert await rig.records.cells.count() == 16
    assert (await rig.tick(survey_all=True)).splits == 0
    assert await rig.open_ids() == rig.truth()


async def test_a_429_ends_the_tick_at_once_and_keeps_its_work(make_rig):
    rig = await make_rig(generate_city(600), behaviour=Behaviour(minute_quota=150))
    report = await rig.tick()
    assert isinstance(report.problem, MinuteQuotaSpent)
    assert rig.requests <= 150 + 16
    assert 0 < report.new < 600

    for _ in range(3):
        rig.clock.advance(minutes=15)
        await rig.tick()
    assert await rig.open_ids() == rig.truth()
    assert rig.pages <= 1.15 * 30 + 2


async def test_an_outage_ends_the_tick_and_closes_no_shop(make_rig):
    rig = await make_rig(generate_city(300))
    await rig.tick()
    pages = rig.pages
    rig.sim.fail_next("search", 503, times=math.inf)
    for _ in range(3):
        assert isinstance((await rig.tick(survey_all=True, refresh_all=True)).problem, Outage)
    assert (rig.pages, await rig.open_ids()) == (pages, rig.truth())

    rig.sim.recover()
    assert (await rig.tick()).problem is None
    assert await gaps(rig) == []
