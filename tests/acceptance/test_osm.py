"""A directory from OpenStreetMap, as a newcomer without a key makes one."""

import pytest

from placescout_common.clock import system_clock
from placescout_common.merge import Facts, create
from placescout_simulator import generate_city
from placescout_simulator.overpass import OverpassSimulator
from tests.crawler.osm.maps import KEBAB, MapObject, boundary, town, write_extract
from tests.polling import logged, until

STUTTGART = boundary(1, "Stuttgart", 6, 900)


@pytest.fixture
async def overpass(cli):
    sim = await cli.stack.enter_async_context(OverpassSimulator([*town(10), STUTTGART]))
    cli.env["PLACESCOUT_OVERPASS_URL"] = sim.interpreter_url
    return sim


@pytest.mark.usefixtures("each_backend")
async def test_without_a_key_a_directory_is_from_openstreetmap_and_stays_so(cli, overpass):
    first = await cli.ok("crawl", "--region", "Stuttgart")
    assert "GOOGLE_PLACES_API_KEY is not set" in first.err
    assert "The region is Stuttgart, admin level 6" in first.err
    assert "Döner in Stuttgart (0.8 km²" in first.out
    assert "© OpenStreetMap contributors, ODbL" in first.out

    google = await cli.simulate(generate_city(5))
    again = (await cli.ok("crawl", "--json", PLACESCOUT_REGION="stuttgart")).json
    assert (again["source"], again["shops"], again["gaps"]) == ("osm", 3, [])
    assert (len(overpass.queries), google.bill.requests.total()) == (3, 0)


async def test_run_needs_no_key_and_reuses_the_reply_of_an_estimate(cli, overpass):
    estimate = (await cli.ok("estimate", "--json")).json
    assert (estimate["shops"], estimate["now"]["listDollars"]) == (10, 0)
    service = await cli.start("run", "crawler")
    await until(lambda: logged(service, "crawl.tick"))
    service.terminate()
    assert (await cli.finish(service)).code == 0

    await cli.ok("backup", "backup.zip")
    await cli.ok("restore", "backup.zip", **cli.second_directory)
    report = (await cli.ok("crawl", "--json", **cli.second_directory)).json
    assert (report["shops"], report["new"], len(overpass.queries)) == (10, 0, 1)


async def test_an_extract_gives_its_region_to_a_directory_whose_first_try_failed(cli):
    assert (await cli.run("crawl")).code == 1
    pharmacy = MapObject.node(1, 60.17, 24.94, {"amenity": "pharmacy"})
    write_extract(cli.folder / "map.osm.pbf", [pharmacy, MapObject.node(2, 60.18, 24.95, KEBAB)])
    await cli.ok("crawl", "--osm-file", "map.osm.pbf", "--tag", "amenity=pharmacy")
    places = await (await cli.directory()).places.first(limit=9)
    assert [(p.id, p.time_zone) for p in places] == [("osm-node-1", "Europe/Helsinki")]


async def test_a_named_region_serves_google_too_and_listed_places_are_no_leftovers(cli, overpass):
    directory = await cli.directory()
    facts = Facts("list-1", {"latitude": 48.78, "longitude": 9.18})
    await directory.places.add([create(facts, "list", system_clock(), is_opening=False)])
    status = (await cli.ok("status", "--json")).json
    assert (status["source"], status["shops"], status["gaps"]) == ("list", 1, [])

    await cli.simulate(
        generate_city(5, (9.178, 48.778, 9.182, 48.782)) + generate_city(5, (9, 48, 9.1, 48.1))
    )
    report = (await cli.ok("crawl", "--region", "Stuttgart", "--json")).json
    assert (report["source"], report["shops"], report["gaps"]) == ("google", 6, [])


async def test_a_dry_run_refuses_openstreetmap_before_any_request(cli, overpass):
    result = await cli.run("crawl", "--source", "osm", PLACE_SEARCH_DRY_RUN="1")
    assert (result.code, result.out, overpass.queries) == (2, "", [])
    assert "dry run" in result.err
