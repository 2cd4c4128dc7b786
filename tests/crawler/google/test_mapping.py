"""Reading places from Google's replies."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_common.merge import create
from placescout_crawler.definition import Definition
from placescout_crawler.google.mapping import read_place
from tests.rig import FakeClock

MASK = Definition(source="google", region_id="", queries=[]).fields
HERE = {"id": "a", "location": {"latitude": 48.7, "longitude": 9.1}}


def read(reply):
    return read_place(reply, MASK, "https://places.googleapis.com")


def stored(reply):
    return create(read(reply), "google", FakeClock()(), is_opening=False).model_dump(mode="json")


def component(text, *types, short=None):
    return {"longText": text, "shortText": short or text, "types": list(types)}


def hours(*periods):
    def point(day, hour, minute=0):
        return {"day": day, "hour": hour, "minute": minute}

    listed = [
        dict(zip(("open", "close"), (point(*p) for p in span), strict=False)) for span in periods
    ]
    place = stored(HERE | {"regularOpeningHours": {"periods": listed}})
    return [tuple(opening.values()) for opening in place["openingHours"]]


@given(
    st.permutations(
        [
            component("12a", "street_number"),
            component("Königstraße", "route"),
            component("Mitte", "sublocality_level_1", "sublocality", "political"),
            component("Mainz", "locality", "political", short="MZ"),
            component("Deutschland", "country", "political", short="DE"),
            component("01067", "postal_code"),
            {"longText": "Hinterhaus"},
        ]
    )
)
def test_an_address_reads_the_same_in_any_order(components):
    assert stored(HERE | {"addressComponents": components})["address"] == {
        "streetAddress": "Königstraße 12a",
        "postalCode": "01067",
        "locality": "Mainz",
        "sublocality": "Mitte",
        "country": "Deutschland",
        "countryCode": "DE",
    }


def test_split_shifts_and_nights_keep_every_interval_from_monday_on():
    assert hours(
        ((6, 18), (0, 3)), ((1, 17), (1, 22, 30)), ((1, 11), (1, 14)), ((0, 12), (1, 0))
    ) == [
        ("monday", "11:00", "monday", "14:00"),
        ("monday", "17:00", "monday", "22:30"),
        ("saturday", "18:00", "sunday", "03:00"),
        ("sunday", "12:00", "monday", "00:00"),
    ]


def test_always_open_has_no_closing_time_and_never_open_no_interval():
    assert hours(((0, 0),)) == [("sunday", "00:00", None, None)]
    assert hours(((3, 0),)) == [("sunday", "00:00", None, None)]
    assert hours() == []


def test_a_shop_that_is_yet_to_open_is_closed_for_now():
    assert stored(HERE | {"businessStatus": "FUTURE_OPENING"})["status"] == "temporarily_closed"


@pytest.mark.parametrize(
    ("options", "methods"),
    [
        ({"acceptsCashOnly": True, "acceptsCreditCards": False}, ["CASH"]),
        ({"acceptsCashOnly": False, "acceptsCreditCards": True}, ["CREDIT_CARD"]),
        ({"acceptsNfc": True, "acceptsDebitCards": True}, ["DEBIT_CARD", "NFC"]),
        ({"acceptsCashOnly": False}, []),
        ({}, None),
    ],
)
def test_payment_flags_become_methods_and_are_kept(options, methods):
    place = stored(HERE | {"paymentOptions": options})
    assert place["paymentMethods"] == methods
    assert {k: v for k, v in (place["paymentOptions"] or {}).items() if v is not None} == options


def test_what_google_leaves_out_is_unknown_and_a_false_is_kept():
    place = stored(HERE | {"delivery": False})
    unknown = ("name", "address", "openingHours", "takeout", "rating", "userRatingCount")
    assert [place[name] for name in unknown] == [None] * len(unknown)
    assert place["delivery"] is False


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("\ud800"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["text", "periods", "open", "day", "name", "types", "latitude"]), inner
        )
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(sorted(set(MASK) - {"id", "location"})), JUNK))
def test_junk_in_any_field_costs_only_that_field(junk):
    place = stored(HERE | {"takeout": True} | junk)
    assert place["latitude"] == 48.7
    assert "takeout" in junk or place["takeout"] is True
    json.dumps(place, ensure_ascii=False, allow_nan=False).encode()


@pytest.mark.parametrize(
    "reply", [None, [], {}, {"id": 3}, {"id": "a/b"}, {"id": ".."}, {"id": ""}]
)
def test_a_place_without_a_usable_id_is_unreadable(reply):
    assert read(reply) is None


@pytest.mark.parametrize(
    "location",
    [
        None,
        {},
        {"latitude": 48.7},
        {"latitude": 91, "longitude": 9},
        {"latitude": float("nan"), "longitude": 9},
        "x",
    ],
)
def test_a_place_is_never_put_where_google_did_not_put_it(location):
    assert read({"id": "a", "location": location}).position is None


def recorded(sample_data, name):
    return json.loads((sample_data / "replies" / f"{name}.json").read_text("utf-8"))


def test_recorded_edge_cases_read_right(sample_data):
    replies = recorded(sample_data, "places_edge_cases_london")
    assert [read(reply).malformed for reply in replies.values()] == [[]] * 4
    places = {name: stored(reply) for name, reply in replies.items()}
    assert places["open_24h"]["address"]["streetAddress"] == "42 Cranbourn Street"
    assert places["open_24h"]["address"]["locality"] == "London"
    assert [opening["closeTime"] for opening in places["open_24h"]["openingHours"]] == [None]
    assert places["closed_temporarily"]["status"] == "temporarily_closed"
    assert places["closed_temporarily"]["openingHours"] is None
    monday = places["past_midnight_and_split_day"]["openingHours"][:2]
    assert [(o["openTime"], o["closeDay"]) for o in monday] == [
        ("12:00", "monday"),
        ("17:00", "tuesday"),
    ]


def test_recorded_photos_keep_their_ids_although_their_names_change(sample_data):
    first, second, earlier = (
        read_place(
            recorded(sample_data, f"details_same_place_{name}") | {"id": "a"}, MASK, ""
        ).photos
        for name in ("call1_2026-01", "call2_2026-01", "2025-11")
    )
    assert len({photo.id for photo in first} & {photo.id for photo in second}) == 10
    assert len({photo.id for photo in first} & {photo.id for photo in earlier}) == 3
    assert not {photo.download.url for photo in first} & {photo.download.url for photo in second}
