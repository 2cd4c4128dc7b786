import csv

from placescout.settings import Settings
from placescout.wiring import wire
from placescout.wiring.listing import open_lists, tend_lists
from placescout_simulator import generate_city
from placescout_simulator.geocoders import Geocoders, House
from placescout_simulator.overpass import OverpassSimulator

LIST = """Name;Straße;PLZ;Ort;Breitengrad;Längengrad
Efes;Marktstraße 3;70372;Stuttgart;48,805;9,214
Roma;Königstr. 1;70173;Stuttgart;;
Zeytin;Im Wald 3;70173;Stuttgart;;
Nichts;;;;;
"""
HOUSE = House("Königstraße", "1", "70173", "Stuttgart", 48.78, 9.18)


async def geocoders(cli, name, **options):
    sim = await cli.stack.enter_async_context(Geocoders([HOUSE], **options))
    cli.env |= {"PLACESCOUT_GEOCODER": name, "PLACESCOUT_GEOCODER_URL": sim.url}
    (cli.folder / "list.csv").write_text(LIST, "utf-8")
    return sim


async def test_dry_runs_ask_no_geocoder(cli):
    sim = await geocoders(cli, "photon")
    result = await cli.ok("import", "list.csv", "--dry-run", "--json")
    assert result.lines[1] == {
        "name": "Roma",
        "street": "Königstr. 1",
        "postcode": "70173",
        "city": "Stuttgart",
        "latitude": None,
        "longitude": None,
    }
    assert (len(result.lines), "Line 5" in result.err) == (3, True)
    assert not [path for path in cli.folder.iterdir() if path.is_dir()]
    simulated = await cli.ok("import", "list.csv", "--json", PLACE_SEARCH_DRY_RUN=1)
    assert (simulated.json["open"], sim.asked) == (2, [])


async def test_a_list_alone_makes_a_directory_whatever_the_geocoder_does(cli):
    sim = await geocoders(cli, "google", key="right-key")
    cli.env["GOOGLE_PLACES_API_KEY"] = "a-wrong-key-that-google-quotes"
    rejected = await cli.run("import", "list.csv")
    assert (rejected.code, "1 added" in rejected.out) == (2, True)
    assert "wrong-key" not in rejected.out + rejected.err
    cli.env["GOOGLE_PLACES_API_KEY"] = sim.key
    assert (await cli.ok("geocode", "--json")).json["found"] == 1
    (state,) = (await cli.ok("geocode", "open", "--json")).lines
    await cli.ok("geocode", "pin", state["id"], "--latitude", "48.7", "--longitude", "-9.1")
    located = {place["name"]: place.get("locatedBy") for place in (await cli.export()).values()}
    assert located == {"Efes": None, "Roma": "google", "Zeytin": "operator"}


async def test_a_geocoders_trouble_fails_no_tick(cli):
    sim = await geocoders(cli, "nominatim")
    env = cli.env | {"PLACESCOUT_DATA_DIR": cli.folder / "data"}
    async with wire(Settings(_env_file=None, **env)) as wiring:
        lists = await open_lists(wiring)
        sim.fail_next("blocked", times=2)
        await lists.import_list(LIST.encode(), "list.csv")
        await lists.clear_all()
        await tend_lists(wiring, lambda: False)
        assert "blocks our requests" in (await lists.fail_stats()).trouble
        assert (len(sim.asked), await open_lists(wiring) is lists) == (2, True)


async def test_coverage_adds_what_a_crawl_lacks_until_a_crawl_finds_it(cli):
    shops = [shop for shop in generate_city(30) if shop.searchable]
    await cli.simulate(shops[:-5])
    overpass = await cli.stack.enter_async_context(OverpassSimulator(shops[3:]))
    cli.env |= {
        "PLACESCOUT_OVERPASS_URL": overpass.interpreter_url,
        "PLACESCOUT_PHOTOS_PER_SHOP": "0",
    }
    await cli.ok("crawl")
    found = (await cli.ok("coverage", "--json")).json
    assert (found["both"], found["onlyHere"], found["onlyThere"]) == (len(shops) - 8, 3, 5)
    assert found["estimate"]["low"] <= len(shops) <= found["estimate"]["high"]
    with (cli.folder / "list.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(shop.name, shop.latitude, shop.longitude) for shop in shops[10:]]
        csv.writer(file).writerows([("name", "lat", "lon"), *rows])
    assert "5 places" in (await cli.ok("coverage", "list.csv", "--add")).out
    assert len(await cli.export()) == len(shops)

    await cli.simulate(shops)
    await cli.ok("crawl", "--survey")
    assert [place["source"] for place in (await cli.export()).values()] == ["google"] * len(shops)
