import pytest

from placescout_crawler.definition import Wish
from placescout_simulator.geocoders import Geocoders, House
from tests.places import make_place
from tests.rig import STUTTGART

HEADER = "Name;Straße;PLZ;Ort\n"
HOUSE = House("Königstraße", "1", "70173", "Stuttgart", 48.78, 9.18)


@pytest.fixture
async def api(make_api):
    async with Geocoders([HOUSE]) as sim:
        api = await make_api(PLACESCOUT_GEOCODER="photon", PLACESCOUT_GEOCODER_URL=sim.url)
        api.geocoders = sim
        yield api


def numbers(page):
    return dict(zip(page.texts(".numbers dt"), page.texts(".numbers dd"), strict=True))


@pytest.fixture
async def open_address(operate):
    data = f"{HEADER}Roma;Neuer Weg 1;70173;Stuttgart\n".encode()
    page = await (await operate("/admin/lists")).press("Import", file=("list.csv", data))
    return await page.follow(".actions a", "Open addresses")


async def test_an_upload_says_what_it_did_and_can_be_removed(api, operate):
    data = b"name,lat,lon\nEfes,48.7,9.1\nRoma,48.8,9.2\nKaputt,999,9\n"
    page = await (await operate("/admin/lists")).press("Import", file=("<i>.csv", data))
    assert (numbers(page), len(await api.ids())) == ({"Added": "2"}, 2)
    assert page.text(".warning li").startswith("Line 4:")
    page = await page.press("Remove")
    assert (page.text(".success"), await api.ids()) == ("Rows removed: 2.", [])


async def test_a_file_that_cannot_be_read_says_why_and_takes_columns(api, operate):
    file = "list.csv", b"eins,zwei,drei\nEfes,48.7,9.1\n"
    page = await (await operate("/admin/lists")).press("Import", 422, file=file, columns="x")
    assert "FIELD=HEADER" in page.text("[role=alert]")
    await page.press("Import", file=file, columns="name=eins\r\nlat=zwei\r\n\r\nlon=drei")
    assert len(await api.ids(q="efes")) == 1


async def test_an_open_address_is_corrected(api, open_address):
    page = await open_address.press("Save and try", street="Alter Weg 2")
    assert "not been found" in page.text(".success")
    page = await page.press("Save and try", street="Königstr. 1")
    assert (page.text(".empty .lead"), len(await api.ids())) == ("No address is open", 1)


async def test_an_open_address_is_pinned(api, open_address):
    await open_address.press("Pin here", 422, latitude="91", longitude="9")
    await open_address.press("Pin here", latitude="48.75", longitude="9.2")
    (place,) = (await api.get("/api/places"))["items"]
    assert (place["latitude"], place["locatedBy"]) == (48.75, "operator")


async def test_the_fail_cache_is_shown_cleaned_cleared_and_passed_by(api, open_address):
    assert numbers(open_address)["Waiting after no hit"] == "1"
    page = await open_address.press("Drop expired")
    assert numbers(page)["Waiting after no hit"] == "1"
    page = await page.press("Clear the whole")
    assert numbers(page)["Waiting after no hit"] == "0"
    assert "still not" in (await page.press("Try again")).text(".success")
    api.geocoders.houses.append(House("Neuer Weg", "1", "70173", "Stuttgart", 48.7, 9.1))
    assert numbers(await page.press("Try again"))["Open"] == "0"


async def test_coverage_shows_what_is_missing_and_adds_it(api, operate):
    page = await (await operate("/admin/coverage")).press("Fetch and compare", 422)
    assert "never been crawled" in page.text("[role=alert]")
    await (await api.wiring.records()).define(Wish("google", STUTTGART))
    await api.store(make_place("a", "Efes"), make_place("b", "Roma", 48.8))
    data = b"name,lat,lon\nEfes,48.78,9.18\nHarput,48.75,9.1\n"
    page = await page.press("Compare", file=("other.csv", data))
    assert list(numbers(page).values()) == ["1", "1", "1"]
    assert "95% interval" in page.text()
    assert page.texts(".rows strong") == ["Harput"]
    await page.press("Add them")
    assert len(await api.ids(q="harput")) == 1


async def test_coverage_gives_the_true_reason_for_having_no_estimate(operate):
    file = "own.csv", b"name,lat,lon\nEfes,48.78,9.18\n"
    await (await operate("/admin/lists")).press("Import", file=file)
    page = await (await operate("/admin/coverage")).press("Compare", file=file)
    assert numbers(page)["In both"] == "1"
    assert "Nothing can be estimated. The directory was made from this very list." in page.text()
