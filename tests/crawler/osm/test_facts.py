"""Tags as the fields of a place."""

import pytest

from placescout_crawler.osm.elements import Element
from placescout_crawler.osm.facts import facts_of, is_shop
from placescout_crawler.osm.twins import Shop
from tests.crawler.osm.maps import CENTRE


def tags_of(text):
    return dict(pair.split("=") for pair in text.split())


def fields(tags, position=CENTRE):
    return facts_of(Shop([Element("way", 7, tags, position)], position), 2027).fields


def test_what_no_tag_says_is_unknown():
    assert {name: value for name, value in fields({}).items() if value is not None} == {
        "status": "open",
        "latitude": 48.78,
        "longitude": 9.18,
        "time_zone": "Europe/Berlin",
        "source_uri": "https://www.openstreetmap.org/way/7",
    }


@pytest.mark.parametrize(
    ("hours", "is_shut"),
    [("closed", True), ('off "Umbau"', True), ("Mo off", False), ("off; Sa 10:00-14:00", False)],
)
def test_a_shop_that_is_never_open_is_temporarily_closed(hours, is_shut):
    assert (fields({"opening_hours": hours})["status"] == "temporarily_closed") is is_shut


def test_visa_electron_is_a_debit_card():
    assert fields({"payment:visa_electron": "yes"})["payment_methods"] == ["DEBIT_CARD"]


def test_contacts_diets_and_services_are_read():
    found = fields(
        {"contact:phone": "0049 711 123456; +49 170 1", "contact:email": "mailto:a@example.org"}
        | tags_of("diet:vegan=only diet:halal=yes diet:kosher=no takeaway=only delivery=no")
        | tags_of("amenity=fast_food cuisine=kebab;Pizza")
    )
    expected = {
        "international_phone_number": "+49 711 123456",
        "email": "a@example.org",
        "diets": ["halal", "vegan"],
        "serves_vegetarian_food": True,
        "takeout": True,
        "dine_in": False,
        "delivery": False,
        "types": ["fast_food", "kebab", "pizza"],
    }
    assert {name: found[name] for name in expected} == expected
    assert fields({"diet:vegan": "no"})["serves_vegetarian_food"] is None


def test_an_address_is_written_as_in_its_country():
    tags = tags_of("addr:street=Kingsway addr:housenumber=5 addr:postcode=70173 addr:city=Town")
    found = fields(tags | {"addr:suburb": "Mitte"})
    assert found["formatted_address"] == "Kingsway 5, 70173 Town"
    assert found["address"].sublocality == "Mitte"
    assert fields(tags, (55.95, -3.19))["address"].street_address == "5 Kingsway"


@pytest.mark.parametrize(
    ("tags", "methods", "cash_only"),
    [
        ("payment:cash=yes", None, None),
        ("payment:cash=only", ["CASH"], True),
        ("payment:cash=yes payment:others=no", ["CASH"], True),
        ("payment:cards=no", ["CASH"], True),
        ("payment:credit_cards=no payment:debit_cards=no", ["CASH"], True),
        ("payment:cards=no payment:paypal=yes", [], False),
        ("payment:cash=yes payment:credit_cards=no", [], None),
        ("payment:cash=yes payment:girocard=yes payment:visa=no", ["DEBIT_CARD"], False),
        ("payment:visa=yes payment:contactless=yes", ["CREDIT_CARD", "NFC"], False),
    ],
)
def test_cash_means_cash_only(tags, methods, cash_only):
    found = fields(tags_of(tags))
    options = found["payment_options"]
    assert (found["payment_methods"], options and options.accepts_cash_only) == (methods, cash_only)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("www.example.org/menu", "https://www.example.org/menu"),
        ("example.org:8080", "https://example.org:8080"),
        ("http://example.org; https://example.com", "http://example.org"),
        ("javascript:alert(1)", None),
        ("ftp://example.org", None),
        ("info@example.org", None),
        ("see the door.", None),
        ("no", None),
        ("http://[", None),
    ],
)
def test_a_website_is_kept_only_as_a_web_address(given, kept):
    assert fields({"website": given})["website"] == kept


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("amenity=fast_food was:amenity=bank was:name=Bank", True),
        ("cuisine=kebab", True),
        ("cuisine=kebab disused:amenity=fast_food", False),
        ("cuisine=kebab was:amenity=fast_food", False),
        ("amenity=fast_food disused:amenity=fast_food", False),
        ("amenity=fast_food disused=yes", False),
        ("shop=vacant", False),
    ],
)
def test_former_shops_are_none(tags, expected):
    assert is_shop(tags_of(tags)) is expected
