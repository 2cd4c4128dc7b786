import math
import random
from datetime import UTC, datetime

import pytest

from placescout_catalog.read_model import conditions, places
from placescout_common.place import Address, Opening
from tests.places import hours, make_place, varied_places


async def walk(api, **params):
    page = await api.get("/api/places", **params)
    items, total = page["items"], page["total"]
    while page["next"]:
        page = await api.get(page["next"])
        assert page["total"] == total
        items += page["items"]
    assert len(items) == total
    return items


def metres(place, latitude, longitude):
    a, b = math.radians(place.latitude), math.radians(latitude)
    across = math.sin(math.radians(place.longitude - longitude) / 2) ** 2
    half = math.sin((a - b) / 2) ** 2 + math.cos(a) * math.cos(b) * across
    return 2 * 6_371_008.8 * math.asin(math.sqrt(half))


async def test_words_are_found_however_they_are_typed(api):
    await api.store(
        make_place("d", "Döner Palast"),
        make_place("s", "Şişli Grill", address=Address(street_address="Königstraße 1")),
        make_place("c", "Stadtdöner"),
        make_place("i", "İSTANBUL Ali's"),
        make_place("t", "Italia", address=Address(postal_code="01067")),
    )
    for typed, found in {
        "doner": ["d", "c"],
        "Doener": ["d", "c"],
        "DÖNER": ["d", "c"],
        "Do\u0308ner pal": ["d"],
        "sisli": ["s"],
        "grill koenigstrasse": ["s"],
        "ıstanbul alis": ["i"],
        "ali": ["i"],
        "01067": ["t"],
        'doner" OR "italia': [],
        "' || x'": [],
        "%": [],
        "NEAR(": [],
    }.items():
        assert await api.ids(q=typed) == found, typed


async def test_closed_shops_are_hidden_unless_asked_for(api):
    statuses = "open", "temporarily_closed", "closed", "moved", "obsolete"
    await api.store(*(make_place(s, s, status=s) for s in statuses), make_place("x", excluded=True))
    assert await api.ids() == ["open", "temporarily_closed"]
    assert await api.ids(status="Closed,moved") == ["closed", "moved"]
    assert await api.ids(status="all") == sorted(statuses)
    assert (await api.get("/api/places/closed"))["status"] == "closed"
    await api.get("/api/places/x", 404)


async def test_an_unknown_fact_matches_neither_true_nor_false(api):
    await api.store(make_place("y", takeout=True), make_place("n", takeout=False), make_place("u"))
    assert await api.ids(takeout="true") == ["y"]
    assert await api.ids(takeout="false") == ["n"]
    assert await api.ids(takeout="", q="", payment="") == ["n", "u", "y"]


async def test_opening_hours_hold_in_the_shops_own_time_zone(api, clock):
    night = hours("fr 18:00 sa 03:00")
    await api.store(
        make_place("night", opening_hours=night),
        make_place("hanoi", opening_hours=night, time_zone="Asia/Ho_Chi_Minh"),
        make_place("always", opening_hours=[Opening(open_day="sunday", open_time="00:00")]),
        make_place("holiday", opening_hours=night, status="temporarily_closed"),
        make_place("nowhere", opening_hours=night, time_zone="../etc"),
        make_place("unknown"),
    )
    assert await api.ids(open_at="2027-03-06T01:30+01:00") == ["always", "night"]
    assert await api.ids(open_at="2027-03-06T01:30 01:00") == ["always", "night"]
    assert await api.ids(open_at="2027-03-05T12:00Z") == ["always", "hanoi"]
    assert await api.ids(open_at="2027-03-06T01:30") == ["always", "hanoi", "night"]

    clock.now = datetime(2027, 3, 6, 0, 30, tzinfo=UTC)
    assert await api.ids(open_at="now") == ["always", "night"]
    states = {
        place["id"]: (place["isOpen"], place["closesAt"], place["opensAt"])
        for place in (await api.get("/api/places"))["items"]
    }
    assert states == {
        "night": (True, "2027-03-06T03:00:00+01:00", None),
        "hanoi": (False, None, "2027-03-12T18:00:00+07:00"),
        "always": (True, None, None),
        "holiday": (False, None, None),
        "nowhere": (None, None, None),
        "unknown": (None, None, None),
    }


async def test_boxes_and_distances_cross_the_antimeridian(api):
    await api.store(
        make_place("west", "a", -17, 179.99),
        make_place("east", "b", -17, -179.995),
        make_place("far", "c", -17, 170),
    )
    assert await api.ids(bbox="179,-18,-179,-16") == ["west", "east"]
    assert await api.ids(near="-17,180", radius=5000) == ["east", "west"]
    assert (await api.get("/api/places", near="-17,180"))["items"][0]["distanceMetres"] == 532


@pytest.mark.parametrize("few", [2000, 7], ids=["sorted", "read off an index"])
async def test_every_filter_and_order_agrees_with_a_plain_search(api, monkeypatch, few):
    monkeypatch.setattr(conditions, "FEW", few)
    monkeypatch.setattr(places, "FEW", few)
    stored = list(varied_places(300, seed=few))
    await api.store(*stored)
    dice = random.Random(few)
    for _ in range(40):
        anchor = dice.choice(stored)
        lat, lon = anchor.latitude, anchor.longitude
        district = anchor.address.sublocality or "nowhere"
        tests = {
            ("q", "kebap"): lambda p: "Kebap" in p.name,
            ("bbox", f"{lon},{lat - 1},{lon + 1},{lat}"): lambda p, lat=lat, lon=lon: (
                lon <= p.longitude <= lon + 1 and lat - 1 <= p.latitude <= lat
            ),
            ("radius", 3000): lambda p, at=(lat, lon): metres(p, *at) <= 3000,
            ("district", district): lambda p, name=district: p.address.sublocality == name,
            ("payment", "card"): lambda p: p.payment_methods not in (None, ["CASH"]),
            ("payment", "cash_only"): lambda p: p.payment_methods == ["CASH"],
            ("vegetarian", "true"): lambda p: p.serves_vegetarian_food,
            ("delivery", "false"): lambda p: p.delivery is False,
            ("min_rating", 4): lambda p: (p.rating or 0) >= 4,
            ("open_late", "true"): lambda p: any(
                not "09:00" < o.close_time <= "23:00" for o in p.opening_hours or ()
            ),
            ("open_at", "2027-03-02T10:15"): lambda p: (
                p.status == "open" and p.opening_hours and p.opening_hours[1].open_time <= "10:15"
            ),
        }
        keys = {
            "id": lambda p: p.id,
            "distance": lambda p, at=(lat, lon): metres(p, *at),
            "newest": lambda p: (-p.first_seen_at.timestamp(), p.id),
            "rating": lambda p: (
                (-p.rating, -p.user_rating_count, p.id) if p.rating else (0, 0, p.id)
            ),
        }
        chosen = dict(dice.sample(list(tests), dice.randint(0, 3)))
        sort = dice.choice(list(keys))
        expected = [
            p for p in stored if p.status.in_business and all(tests[c](p) for c in chosen.items())
        ]
        found = await walk(api, near=f"{lat},{lon}", sort=sort, limit=37, **chosen)
        assert [p["id"] for p in found] == [p.id for p in sorted(expected, key=keys[sort])], chosen


async def test_a_change_between_two_pages_repeats_and_skips_nothing(api):
    await api.store(*(make_place(name, name) for name in "bcdf"))
    first = await api.get("/api/places", limit=2)
    await api.store(make_place("a", "a"), make_place("e", "e"))
    assert [p["id"] for p in (await api.get(first["next"]))["items"]] == ["d", "e"]


async def test_the_map_gets_every_match(api):
    await api.store(*varied_places(700))
    total = (await api.get("/api/places", takeout="true"))["total"]
    collection = await api.get("/api/places.geojson", takeout="true")
    assert len({f["properties"]["id"] for f in collection["features"]}) == total > 400
    for zoom in (0, 9, 24):
        clusters = await api.get("/api/clusters", takeout="true", zoom=zoom, view="5,47,16,55")
        assert sum(cluster["count"] for cluster in clusters) == total
        assert all(len(c["places"]) == (c["count"] if c["count"] <= 10 else 0) for c in clusters)


@pytest.mark.parametrize(
    "query",
    [
        {"bbox": "9,49,10,48"},
        {"bbox": "nan,1,2,3"},
        {"near": "91,9"},
        {"near": "inf,9"},
        {"open_at": "0001-01-01T00:00+14:00"},
        {"open_at": "friday"},
        {"limit": "0"},
        {"min_rating": "nan"},
        {"after": "AAAA"},
        {"vegan": "true"},
        {"q": "a" * 201},
    ],
    ids=str,
)
async def test_a_bad_parameter_is_named_in_a_422(api, query):
    problem = await api.get("/api/places", 422, **query)
    assert problem["detail"][0]["loc"] == ["query", *query]


async def test_distance_needs_a_point(api):
    assert (
        "near=LAT,LON" in (await api.get("/api/places", 422, sort="distance"))["detail"][0]["msg"]
    )
