"""What replies say about a place, and that it fits Google's schema."""

import json
import re
from importlib.resources import files

import pytest

from placescout_simulator import Shop, generate_city
from placescout_simulator.fields import PLACE, SEARCH_REPLY, UNCHECKED
from placescout_simulator.search_request import SearchRequest
from tests.simulator.caller import row_of_shops

JSON_TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}


@pytest.fixture(scope="module")
def schemas():
    document = files("googleapiclient") / "discovery_cache/documents/places.v1.json"
    return json.loads(document.read_text(encoding="utf-8"))["schemas"]


@pytest.fixture
async def places(serve):
    api = await serve(generate_city(150))
    return [(await api.details(place_id, languageCode="de")).body for place_id in api.sim.shops]


def check(value, schema, schemas):
    if "$ref" in schema:
        properties = schemas[schema["$ref"]]["properties"]
        for name, part in value.items():
            check(part, properties[name], schemas)
    elif schema["type"] == "array":
        assert isinstance(value, list)
        assert value, "Google leaves empty lists out"
        for item in value:
            check(item, schema["items"], schemas)
    else:
        assert type(value) in JSON_TYPES[schema["type"]]
        assert value in schema.get("enum", [value])


def check_tree(tree, schema, schemas):
    name = schema.get("items", schema).get("$ref")
    properties = schemas[name]["properties"] if name else {}
    if tree is not UNCHECKED:
        assert set(tree) == set(properties)
        for field, branch in tree.items():
            check_tree(branch, properties[field], schemas)


async def test_full_replies_fit_googles_schema(serve, places, schemas):
    api = await serve(row_of_shops(30), pad_to=60)
    api.sim.move_shop("shop0", 48.6, 9.6)
    for place in [*places, (await api.details("shop0")).body]:
        check(place, {"$ref": "GoogleMapsPlacesV1Place"}, schemas)
    for page in await api.pages(mask="*"):
        check(page.body, {"$ref": "GoogleMapsPlacesV1SearchTextResponse"}, schemas)


def test_the_simulator_knows_exactly_the_fields_of_the_schema(schemas):
    check_tree(PLACE, {"$ref": "GoogleMapsPlacesV1Place"}, schemas)
    check_tree(SEARCH_REPLY, {"$ref": "GoogleMapsPlacesV1SearchTextResponse"}, schemas)
    known = {field.alias for field in SearchRequest.model_fields.values()}
    assert known == set(schemas["GoogleMapsPlacesV1SearchTextRequest"]["properties"])


async def test_each_field_is_the_same_alone_as_among_all_others(serve):
    api = await serve(row_of_shops(4, photos=0))
    for place_id in api.sim.shops:
        for name, value in (await api.details(place_id)).body.items():
            assert (await api.details(place_id, name)).body == {name: value}


async def test_a_mask_can_name_parts_of_a_field(serve):
    api = await serve(row_of_shops(1, photos=1))
    place = (await api.details("shop0", "display_name.text,photos.name,location.latitude")).body
    assert place["displayName"] == {"text": "Shop 0"}
    assert [list(photo) for photo in place["photos"]] == [["name"]]
    whole = await api.details("shop0", "location,location.latitude")
    assert whole.body == {"location": {"latitude": 48.5, "longitude": 9.1}}


async def test_the_mask_and_the_key_can_be_in_the_url(serve):
    api = await serve(row_of_shops(1))
    api.key = None
    assert (await api.details("shop0", None, fields="id", key=api.sim.key)).body == {"id": "shop0"}


async def test_details_refuses_the_prefix_of_search_and_unknown_parameters(serve):
    api = await serve(row_of_shops(1))
    assert (await api.details("shop0", "places.id")).refused(400, "Cannot find matching fields")
    assert (await api.details("shop0", language="de")).refused(400, "Cannot bind")


async def test_two_simulators_describe_a_shop_alike(serve):
    first, second = [await serve(row_of_shops(1, photos=0)) for _ in range(2)]
    assert await first.details("shop0") == await second.details("shop0")


async def test_overrides_replace_and_remove_fields(serve):
    overrides = {"location": "nowhere", "id": None, "liveMusic": True}
    api = await serve(row_of_shops(1, overrides=overrides))
    assert (await api.details("shop0", "id,location.latitude")).body == {"location": "nowhere"}
    assert (await api.search(mask="places.id")).body == {"places": [{}]}


async def test_an_unnamed_shop_has_no_display_name(serve):
    api = await serve([Shop("a", None, 48.5, 9.5)])
    assert "displayName" not in (await api.details("a")).body


async def test_the_street_number_comes_before_the_route(serve):
    api = await serve(row_of_shops(1, street="Hauptstraße", house_number="7", city="Mainz"))
    place = (await api.details("shop0", languageCode="de")).body
    first = [(part["types"], part["longText"]) for part in place["addressComponents"][:2]]
    assert first == [(["street_number"], "7"), (["route"], "Hauptstraße")]
    assert re.fullmatch(r"Hauptstraße 7, \d{5} Mainz, Deutschland", place["formattedAddress"])


@pytest.mark.parametrize(("longitude", "offset"), [(9, 60), (105.8, 420), (-74, -300), (180, 720)])
async def test_the_time_zone_follows_the_position(serve, longitude, offset):
    api = await serve([Shop("a", "A", 48, longitude)])
    assert (await api.details("a")).body["utcOffsetMinutes"] == offset


def test_a_city_has_split_shifts_late_nights_and_shops_that_never_close(places):
    weeks = [p["regularOpeningHours"]["periods"] for p in places if "regularOpeningHours" in p]
    assert [{"open": {"day": 2, "hour": 0, "minute": 0}}] in weeks  # The day of the request.
    assert any(len(week) > 7 for week in weeks)
    periods = [period for week in weeks for period in week if "close" in period]
    assert any((period["open"]["day"], period["close"]["day"]) == (6, 0) for period in periods)


async def test_open_now_follows_the_clock(serve, clock):
    api = await serve(row_of_shops(50))
    at_one = await api.ids(openNow=True)
    clock.advance(hours=15)
    assert 0 < len(await api.ids(openNow=True)) < 10 < len(at_one)


def test_some_shops_lack_each_optional_field(places):
    for name in ("photos", "regularOpeningHours", "paymentOptions", "websiteUri", "rating"):
        assert 0 < sum(name in place for place in places) < len(places)


def test_no_reply_names_a_real_website(places):
    hosts = set(re.findall(r"https?://([^/]+)", json.dumps(places)))
    assert hosts
    assert all(host.endswith(".example.com") for host in hosts)
