"""A directory from OpenStreetMap as the map changes."""

from dataclasses import replace
from datetime import timedelta

import pytest
from prometheus_client import REGISTRY

from placescout_common.box import Box
from placescout_common.merge import Facts, create
from placescout_crawler.gauges import publish_gauges
from placescout_crawler.region import Region
from tests.crawler.osm.maps import at, node, relation, town, way, write_extract, write_xml, xml_node
from tests.rig import take_all

EFES = "osm-node-500"
OTHERS = town(3)


async def test_the_first_crawl_is_a_baseline_that_announces_each_shop_once(osm):
    twins = [node(500, "Efes", -900), way(500, "Efes", -905, tags={"delivery": "yes"})]
    osm.sim.objects = [*twins, way(2, "B", 300), relation(2, "C", 600), node(9, "Far", 50_000)]
    report = await osm.tick()

    assert await osm.ids() == {EFES, "osm-way-2", "osm-relation-2"}
    assert (report.new, report.requests, await osm.events()) == (3, 1, [])
    assert (await osm.places.get(EFES)).delivery is True
    assert len(await take_all(osm.records.directory.shop_queue)) == 3


async def test_a_shop_opens_changes_closes_and_reopens(osm):
    await osm.next_day(OTHERS)
    for shops in ([node(500, "Efes", -900)], [node(500, "Star", -900)], [], [way(8, "Star", -910)]):
        await osm.next_day(OTHERS + shops)
    kinds = "opened", "changed", "closed", "reopened"
    assert await osm.events() == [(EFES, kind) for kind in kinds]


async def test_an_id_outlives_a_twin_a_redrawing_and_then_a_new_name(osm):
    for shops in (
        [way(8, "Efes", -900)],
        [way(8, "Efes", -900), node(500, "Efes Döner", -890)],
        [node(500, "Star", -890)],
        [relation(3, "Star", -870)],
        [relation(3, "Orient", -870)],
    ):
        await osm.next_day(OTHERS + shops)
    assert set(await osm.events()) == {("osm-way-8", "changed")}
    assert (await osm.places.get("osm-way-8")).source_uri.endswith("/relation/3")


async def test_two_places_that_turn_out_to_be_one_close_nothing(osm):
    await osm.next_day([node(500, "Efes"), way(8, "Eves", 5)])
    await osm.next_day([node(500, "Efes"), way(8, "Efes", 5)])
    await osm.next_day([way(8, "Efes", 5)])
    assert (await osm.ids(), await osm.ids("obsolete")) == ({EFES}, {"osm-way-8"})
    assert (await osm.places.get("osm-way-8")).moved_to == EFES


async def test_another_shop_in_the_same_spot_is_a_closure_and_an_opening(osm):
    await osm.next_day([*OTHERS, node(500, "Efes", -900)])
    await osm.next_day([*OTHERS, node(501, "Star", -900)])
    assert await osm.events() == [(EFES, "closed"), ("osm-node-501", "opened")]


async def test_unchanged_shops_are_written_only_to_confirm_them_each_week(osm):
    await osm.next_day(OTHERS)
    before = [place async for place in osm.places.scan()]
    await osm.next_day()
    assert [place.etag async for place in osm.places.scan()] == [place.etag for place in before]
    assert (await osm.status()).oldest_fetch == osm.clock()

    osm.clock.advance(days=6)
    assert (await osm.tick()).updated == 0
    after = await osm.places.get(before[0].id)
    assert (after.fetched_at, after.last_updated) == (osm.clock(), before[0].last_updated)


@pytest.mark.parametrize(("shops", "left"), [(40, 25), (4, 0), (4, 1)])
async def test_a_mass_vanishing_closes_nothing_and_says_so(osm, shops, left):
    await osm.next_day(town(shops))
    await osm.next_day(town(left))
    assert len(await osm.ids()) == shops
    assert (await osm.status()).gaps == [
        f"{shops - left} shops vanished from OpenStreetMap at once, so none is closed. "
        "If they are really gone, `crawl --replace` closes them."
    ]
    await osm.next_day(town(shops))
    assert (await osm.status()).gaps == await osm.events() == []


@pytest.mark.parametrize(("shops", "left", "still_open"), [(40, 25, 25), (40, 0, 40), (3, 0, 0)])
async def test_a_vanishing_that_lasts_a_week_is_believed_unless_nothing_is_left_of_many(
    osm, shops, left, still_open
):
    await osm.next_day(town(shops))
    await osm.next_day(town(left))
    osm.clock.advance(days=7)
    osm.sim.lag = timedelta(days=7)
    await osm.next_day()
    assert len(await osm.ids()) == still_open


async def test_the_operator_can_confirm_a_vanishing_that_was_reported(osm):
    await osm.next_day(town(4))
    for still_open in (4, 0):
        await osm.define(replace=True)
        await osm.next_day([])
        assert len(await osm.ids()) == still_open


async def test_a_directory_of_three_can_lose_two(osm):
    await osm.next_day(town(3))
    assert (await osm.next_day(town(1))).closed == 2


async def test_a_date_in_the_future_does_not_shut_out_later_data(osm):
    osm.sim.lag = timedelta(days=-365)
    await osm.next_day(town(4))
    osm.sim.lag = timedelta()
    assert (await osm.next_day(town(3))).closed == 1


async def test_older_data_changes_nothing_until_the_operator_insists(osm):
    await osm.next_day(town(4))
    osm.sim.lag = timedelta(days=30)
    await osm.next_day([node(1, "Former name"), *OTHERS[1:]])
    assert await osm.events() == []
    assert "older than the directory" in (await osm.status()).gaps[0]

    await osm.define(replace=True)
    await osm.tick()
    assert await osm.events() == [("osm-node-1", "changed"), ("osm-node-4", "closed")]


async def test_a_new_region_or_tag_is_due_at_once_and_neither_opens_nor_closes(osm):
    await osm.next_day([*town(4), node(500, "Apotheke", 90, tags={"amenity": "pharmacy"})])
    await osm.define(region=Region.of_boxes(Box(9.1, 48.7, at(0, 300)[1], 48.8)), replace=True)
    await osm.tick()
    assert (await osm.status()).left_over == 2
    await osm.define(tags=("amenity=pharmacy",), replace=True)
    assert (await osm.tick()).new == 1
    await osm.next_day()
    assert ((await osm.status()).left_over, await osm.events()) == (4, [])


async def test_places_from_lists_are_left_alone_and_counted_apart(osm):
    fields = {"name": "Shop 1", "latitude": at()[0], "longitude": at()[1]}
    await osm.places.add([create(Facts("list-1", fields), "list", osm.clock(), is_opening=False)])
    await osm.next_day(OTHERS)
    await osm.next_day()
    status = await osm.status()
    assert (status.shops, status.listed_shops, status.gaps) == (4, 1, [])
    assert (await osm.places.get("list-1")).pipeline.revision == 1


async def test_after_a_purge_only_an_attended_crawl_fetches_again(osm):
    await osm.next_day(OTHERS)
    await osm.places.delete(await osm.ids())
    await osm.records.save((await osm.records.progress()).model_copy(update={"purged": True}))
    assert (await osm.tick(survey_all=True)).requests == 0
    assert ((await osm.tick(attended=True)).new, await osm.events()) == (3, [])


async def test_an_extract_is_read_again_when_it_changes_and_never_falls_behind(osm, tmp_path):
    path = write_extract(tmp_path / "map.osm", town(4))
    await osm.define(osm_file=str(path))
    await osm.tick()
    write_extract(path, OTHERS)
    assert (await osm.tick()).closed == 1

    osm.clock.advance(days=30)
    await osm.tick()
    await publish_gauges(osm.crawler())
    oldest = REGISTRY.get_sample_value("crawler_oldest_timestamp_seconds", {"of": "survey"})
    assert (oldest, osm.sim.queries) == (osm.clock().timestamp(), [])


async def read_file(osm, path):
    await osm.define(osm_file=str(path))
    return await osm.tick()


async def test_deleting_the_newest_shop_does_not_make_an_undated_extract_old(osm, tmp_path):
    shops = [
        xml_node(n, f"Shop {n}", 100 * n, f"timestamp='202{n}-01-01T00:00:00Z'") for n in (1, 2)
    ]
    await read_file(osm, write_xml(tmp_path / "map.osm", *shops))
    assert (await read_file(osm, write_xml(tmp_path / "map.osm", shops[0]))).closed == 1


@pytest.mark.parametrize(
    ("boxes", "kinds"),
    [
        ((None, None), ["closed", "opened"]),
        (((9.1, 48.7, 9.2, 48.8), (9.1, 48.7, 9.203, 48.8)), ["closed", "opened"]),
        (((9.1, 48.7, 9.19, 48.8), (9.1, 48.7, 9.184, 48.8)), []),
    ],
)
async def test_an_edition_may_have_another_name_or_box_unless_that_cuts_off_shops(
    osm, tmp_path, boxes, kinds
):
    await read_file(osm, write_extract(tmp_path / "before.osm", town(3), box=boxes[0]))
    later = [*town(2), node(500, "Efes", -900)]
    await read_file(osm, write_extract(tmp_path / "after.osm", later, box=boxes[1]))
    assert sorted(kind for _, kind in await osm.events()) == kinds


async def test_a_draft_keeps_its_place_when_renumbered_renamed_and_uploaded(osm, tmp_path):
    for first, second, name in ((-1, -2, "B"), (-2, -1, "B"), (-7, -8, "Star"), (11, 12, "Star")):
        shops = xml_node(first, "A"), xml_node(second, name, 200)
        await read_file(osm, write_xml(tmp_path / "map.osm", *shops))
        pages = {place.name: place.source_uri async for place in osm.places.scan()}
        assert (pages.keys(), pages["A"] is None) == ({"A", name}, first < 0)
    assert {kind for _, kind in await osm.events()} == {"changed"}


async def test_shops_of_an_extract_outside_the_region_are_counted(osm, tmp_path):
    path = write_extract(tmp_path / "map.osm", [*OTHERS, node(9, "Far", 50_000)])
    assert (await read_file(osm, path)).outside == 1


async def test_a_partial_extract_closes_nothing_beyond_it_even_inside_its_box(osm, tmp_path):
    shops = town(40)
    await osm.next_day([*shops, node(500, "Beyond the box", -5000)])
    kept = [shop for shop in shops if (shop.id - 1) % 10 < 5 and shop.id != 12]
    path = write_extract(tmp_path / "west.osm.pbf", kept, box=(9.17, 48.77, 9.25, 48.8))
    await osm.define(osm_file=str(path))
    await osm.tick()
    assert await osm.ids("closed") == {"osm-node-12"}
    assert "21 shops lie beyond the extract" in (await osm.status()).gaps[0]

    write_extract(path, kept[1:], box=(9.17, 48.77, 9.25, 48.8))
    await osm.tick()
    assert await osm.ids("closed") == {"osm-node-12", "osm-node-1"}


async def test_a_shop_that_leaves_the_region_has_moved(osm):
    l_shaped = Region.of_boxes(Box(9.1, 48.7, 9.2, 48.8), Box(9.2, 48.7, 9.3, 48.75))
    await osm.define(region=l_shaped)
    await osm.next_day(OTHERS)
    await osm.next_day([*OTHERS[1:], replace(OTHERS[0], lines=[[(48.79, 9.25)]])])
    assert await osm.events() == [("osm-node-1", "moved")]
