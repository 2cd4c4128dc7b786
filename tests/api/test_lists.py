import aiohttp
import pytest

from placescout_api.routes import lists
from placescout_simulator.geocoders import Geocoders, House

HOUSES = [House("Königstraße", str(n), "70173", "Stuttgart", 48.77 + n / 100, 9.18) for n in (1, 2)]
LIST = """Name;Straße;PLZ;Ort
Efes;Königstr. 1;70173;Stuttgart
Roma;Neuer Weg 1;70173;Stuttgart
Harput;Könnigstraße 2;70173;Stuttgart
Zeytin;Im Wald 3;70173;Stuttgart
"""


@pytest.fixture
async def api(make_api):
    async with Geocoders(HOUSES) as sim:
        api = await make_api(PLACESCOUT_GEOCODER="photon", PLACESCOUT_GEOCODER_URL=sim.url)
        api.geocoders = sim
        yield api


async def call(api, method, path, status=200, **options):
    response = await api.request(method, f"/api{path}", headers=api.operator, **options)
    assert response.status == status, response.body
    return await response.json()


def upload(text, name="list.csv", **fields):
    form = aiohttp.FormData(fields)
    form.add_field("file", text.encode(), filename=name)
    return form


async def test_every_route_is_the_operators(api):
    for route in lists.router.routes:
        (method,) = route.methods
        assert (await api.request(method, route.path.replace("{row_id}", "x"))).status == 401


async def test_every_open_address_of_an_upload_can_be_settled(api):
    summary = await call(api, "POST", "/import", data=upload(LIST))
    assert (summary["added"], summary["open"], len(await api.ids())) == (1, 3, 1)
    assert (await call(api, "GET", "/geocode/fail-stats"))["nohit"] == 3
    assert await call(api, "POST", "/geocode/cleanup-fail-cache") == {"removed": 0}
    assert await call(api, "POST", "/geocode/clear-all-fail-cache") == {"removed": 3}
    page = await call(api, "GET", "/geocode/open?limit=2")
    rest = await call(api, "GET", page["next"].removeprefix("/api"))
    ids = {item["name"]: item["id"] for item in page["items"] + rest["items"]}

    api.geocoders.houses.append(House("Neuer Weg", "1", "70173", "Stuttgart", 48.7, 9.1))
    assert (await call(api, "POST", "/geocode/force-retry?address=Neuer Weg 1"))["found"] == 1
    address = {"street": "Königstraße 2", "city": "Stuttgart"}
    await call(api, "PUT", f"/geocode/rows/{ids['Harput']}/address", json=address)
    point = {"latitude": 48.75, "longitude": 9.2}
    await call(api, "PUT", f"/geocode/rows/{ids['Zeytin']}/pin", json=point)
    assert set(ids.values()) < set(await api.ids())
    assert (await api.get(f"/api/places/{ids['Zeytin']}"))["locatedBy"] == "operator"

    assert await call(api, "GET", "/import") == {"list.csv": 4}
    assert (await call(api, "DELETE", "/import?name=list.csv"))["rows"] == 4
    assert await api.ids() == []


async def test_a_coverage_check_is_kept_for_the_map_and_can_be_added(api):
    await call(api, "GET", "/coverage", 404)
    await call(api, "POST", "/import", data=upload("Name;Lat;Lon\nEfes;48.78;9.18\nAli;48.7;9.1\n"))
    other = upload("Wer;Lat;Lon\nEfes;48.7801;9.18\nRoma;48.8;9.3\n", "b.csv", column="name=Wer")
    found = await call(api, "POST", "/coverage", data=other)
    assert (found["both"], found["onlyHere"], found["onlyThere"]) == (1, 1, 1)
    assert await call(api, "GET", "/coverage") == found
    layer = await call(api, "GET", "/coverage.geojson")
    sides = {f["properties"]["name"]: f["properties"]["side"] for f in layer["features"]}
    assert sides == {"Efes": "both", "Ali": "only_here", "Roma": "only_there"}
    assert (await call(api, "POST", "/coverage/add"))["added"] == 1
    assert len(await api.ids()) == 3


async def test_bad_input_is_refused_with_its_cause(api, monkeypatch):
    await call(api, "POST", "/import", 422, data=upload(""))
    await call(api, "POST", "/import", 422, data=upload(LIST, column="nonsense"))
    await call(api, "POST", "/geocode/force-retry", 422)
    await call(api, "PUT", "/geocode/rows/x/pin", 422, json={"latitude": 91, "longitude": 9})
    await call(api, "PUT", "/geocode/rows/x/pin", 404, json={"latitude": 48, "longitude": 9})
    await call(api, "PUT", "/geocode/rows/x/address", 422, json={"street": " "})
    await call(api, "PUT", "/geocode/rows/x/address", 422, json={"street": "a", "city": "\ud800"})
    await call(api, "POST", "/coverage/add", 422)
    assert "no region" in str(await call(api, "POST", "/coverage", 422))
    monkeypatch.setattr(lists, "MAX_BYTES", 10)
    await call(api, "POST", "/import", 413, data=upload(LIST))
