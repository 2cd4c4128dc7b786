import pytest

from placescout_addresses.ground import Ground
from placescout_addresses.matching import estimate_total
from placescout_addresses.reading import Row
from placescout_common.errors import BadInput
from placescout_common.merge import Facts
from placescout_common.place import Status
from tests.places import make_place
from tests.rig import STUTTGART

NAMES = "Efes", "Bosporus", "Antalya", "Marmaris", "Pamukkale", "Harput", "Zeytin", "Kervan"


def row(n):
    return Row(n + 2, NAMES[n], None, None, None, 48.7 + n / 100, 9.1)


def shop(n, **fields):
    return make_place(f"shop{n}", NAMES[n], 48.7 + n / 100, 9.1, **fields)


@pytest.fixture
async def crawled(desk):
    """Four shops in business, one closed, one ruled out and one outside the region."""
    desk.ground = Ground(STUTTGART, "google")
    await desk.directory.places.add(
        [
            *map(shop, range(4)),
            shop(4, status=Status.CLOSED),
            shop(5, excluded=True),
            make_place("far", "Berliner", 52.5, 13.4),
        ]
    )
    return desk


async def test_only_crawled_shops_in_business_inside_the_region_count(crawled):
    await crawled.add(row(6))
    rows = [
        *map(row, (0, 1, 1, 4, 5, 6)),
        Row(10, "Berliner", None, None, None, 52.5, 13.4),
        Row(11, "Roma", "Königstraße 7", "70173", "Stuttgart"),
        Row(12, "Nirgends", "Kein Weg 1", "70173", "Stuttgart"),
    ]
    report = await crawled.check(*rows)
    found = report.coverage
    assert (found.both, found.only_here, found.only_there) == (2, 2, 4)
    assert (found.closed, found.imported) == (1, 1)
    assert (found.outside, found.not_located, found.repeated) == (1, 1, 1)
    assert found.estimate == estimate_total(4, 5, 2)
    assert await crawled.lists.last_coverage() == found
    assert await crawled.lists.imported() == {"list.csv": 1}

    added = await crawled.lists.add_unmatched()
    assert (added.added, added.open) == (2, 1)
    again = (await crawled.check(*rows)).coverage
    assert (again.both, again.imported, again.estimate) == (2, 3, found.estimate)


async def test_the_stored_check_names_the_directorys_places_by_id_alone(crawled):
    await crawled.check(row(0), row(7))
    stored = await crawled.lists.shelf.reports.get("coverage.json")
    assert b"shop1" in stored
    assert b"Bosporus" not in stored
    await crawled.directory.places.delete(["shop3"])
    layer = await crawled.lists.coverage_layer()
    assert [(f.properties.side, f.properties.name) for f in layer.features] == [
        ("both", "Efes"),
        ("only_there", "Kervan"),
        ("only_here", "Bosporus"),
        ("only_here", "Antalya"),
    ]
    assert layer.features[0].geometry.coordinates == (9.1, 48.7)


async def test_ticks_try_an_address_of_a_check_only_once(crawled, clock):
    await crawled.check(Row(2, "Nirgends", "Kein Weg 1", "70173", "Stuttgart"))
    clock.advance(days=2)
    assert (await crawled.tick()).requests == 0
    await crawled.lists.add_unmatched()
    assert (await crawled.tick()).requests == 1


async def test_a_check_without_a_geocoder_leaves_no_work_for_a_later_one(make_desk):
    await (await make_desk()).check(Row(2, "Roma", "Königstraße 7", "70173", "Stuttgart"))
    assert (await (await make_desk("google")).tick()).requests == 0


async def test_openstreetmaps_shops_are_credited_and_never_added(crawled):
    fields = {"name": "Efes", "latitude": 48.7, "longitude": 9.1}
    crawled.osm += [Facts("a", fields), Facts("b", fields | {"status": Status.CLOSED})]
    found = (await crawled.lists.check_osm()).coverage
    assert (found.both, found.only_there, found.estimate.total) == (1, 0, 4)
    assert "OpenStreetMap" in found.credit
    with pytest.raises(BadInput, match="ODbL"):
        await crawled.lists.add_unmatched()
    crawled.ground = Ground(STUTTGART, "osm")
    itself = (await crawled.lists.check_osm()).coverage
    assert itself.estimate is None
    assert "itself from OpenStreetMap" in itself.notes[0]


async def test_a_directory_of_lists_is_compared_with_others_but_not_with_itself(desk):
    await desk.add(row(0), row(1))
    assert (await desk.check(row(1), row(0), name="copy.xlsx")).coverage.estimate is None
    other = (await desk.check(row(1), row(2), name="other.csv")).coverage
    assert (other.both, other.estimate) == (1, estimate_total(2, 2, 1))


async def test_unnamed_places_without_a_partner_are_said_to_raise_the_estimate(crawled):
    assert (await crawled.check(row(0), row(7))).coverage.notes == []
    report = await crawled.check(row(0), Row(9, None, None, None, None, 48.7104, 9.1))
    assert "1 without a name" in report.coverage.notes[0]
