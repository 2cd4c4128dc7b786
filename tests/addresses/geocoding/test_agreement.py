import json

import pytest

from placescout_addresses.geocoding.address import Postal
from placescout_addresses.geocoding.agreement import Candidate, Miss, choose
from placescout_addresses.geocoding.replies import GoogleReply, read_nominatim, read_photon
from placescout_addresses.ground import Point
from tests.rig import STUTTGART

HERE, FAR = Point(48.78, 9.18), Point(52.5, 13.4)
HOUSE = Candidate(HERE, "Königstraße", "12", "70173", ("Stuttgart", "Mitte"))


def address(street="Königstr. 12", postcode="70173", city="Stuttgart"):
    return Postal(street=street, postcode=postcode, city=city)


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (address(), {}),
        (address("Koenigstrasse 12 b"), {}),
        (address("Königstraße 12-14"), {}),
        (address(), {"number": "10-12"}),
        (address(city=None), {}),
        (address(postcode=None, city="Stuttgart-Mitte"), {}),
        (address(postcode=None, city="Stuttgart-Mitte"), {"towns": ("Stuttgart",)}),
        (address(postcode=None, city="Frankfurt a.M."), {"towns": ("Frankfurt am Main",)}),
        (address(), {"postcode": None}),
        (address("Königstraße"), {"number": None}),
        (address(postcode=None, city="Stuttgart, Landeshauptstadt"), {}),
        (address(postcode="LS6 1AA", city="West Yorkshire"), {"postcode": "LS6 1AA"}),
    ],
)
def test_an_answer_that_agrees_is_a_hit(asked, answer):
    assert choose(asked, [HOUSE._replace(**answer)], None) == HERE


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (address(), {"street": None, "number": None}),
        (address(), {"number": None}),
        (address(), {"number": "121"}),
        (address("Königstraße 12a"), {"number": "12b"}),
        (address(), {"street": "Königsträßle"}),
        (address(), {"postcode": "70599"}),
        (address(), {"towns": ("Kletkamp",)}),
        (address(postcode=None, city="Ulm"), {"postcode": None}),
        (address(postcode=None, city="Frankfurt (Oder)"), {"towns": ("Frankfurt am Main",)}),
        (address(postcode=None, city="Stuttgart-Vaihingen"), {}),
        (address("Königstraße"), {}),
    ],
)
def test_an_answer_that_differs_is_no_hit(asked, answer):
    assert isinstance(choose(asked, [HOUSE._replace(**answer)], None), Miss)


def test_of_several_fitting_places_only_the_region_can_choose():
    both = [HOUSE._replace(point=FAR), HOUSE]
    assert choose(address(postcode=None), both, None).is_ambiguous
    assert choose(address(postcode=None), both, STUTTGART) == HERE
    assert isinstance(choose(address(postcode=None, city=None), both[:1], STUTTGART), Miss)


def test_an_answer_without_a_town_counts_only_alone_and_in_the_region():
    bare = HOUSE._replace(postcode=None, towns=())
    assert choose(address(), [bare], None) == choose(address(), [bare], STUTTGART) == HERE
    assert isinstance(choose(address(), [bare._replace(point=FAR)], STUTTGART), Miss)
    assert isinstance(choose(address(), [bare, HOUSE._replace(number="1")], None), Miss)


@pytest.mark.parametrize(
    ("label", "is_hit"),
    [
        ("Königstraße 12, 70173 Stuttgart, Germany", True),
        ("12, Königstraße, Mitte, Stuttgart, 70173, Deutschland", True),
        ("Efes, 12, Königstraße, Stuttgart", True),
        ("Königstraße 12, 89073 Ulm", False),
        ("Königstraße 12, Ulm", False),
        ("Königstraße, 70173 Stuttgart", False),
        ("70173 Stuttgart, Germany", False),
        ("", False),
    ],
)
def test_an_address_in_one_line_is_checked_like_one_in_parts(label, is_hit):
    nominatim = [{"lat": "48.78", "lon": "9.18", "display_name": label}]
    google = {"formatted_address": label, "geometry": {"location": {"lat": 48.78, "lng": 9.18}}}
    for candidates in (
        read_nominatim(json.dumps(nominatim).encode()),
        GoogleReply(status="OK", results=[google]).candidates,
    ):
        assert (choose(address(), candidates, None) == HERE) == is_hit


def test_the_very_number_wins_over_its_house():
    annex = HOUSE._replace(number="12a", point=Point(48.7801, 9.18))
    assert choose(address("Königstraße 12a"), [HOUSE, annex], None) == annex.point


@pytest.mark.parametrize(
    ("file", "read", "asked", "point"),
    [
        ("photon_de", read_photon, ("Georgenstr. 25", "10117", "Berlin"), (52.51969, 13.38745)),
        (
            "nominatim_search_de",
            read_nominatim,
            ("Platz der Deutschen Einheit 1", None, "Hamburg-HafenCity"),
            (53.54129, 9.98421),
        ),
        (
            "google_geocode_de",
            lambda content: GoogleReply.model_validate_json(content).candidates,
            ("Kalbacher Hauptstr. 10", "60437", "Frankfurt"),
            (50.18899, 8.63667),
        ),
    ],
)
def test_recorded_replies_give_their_point(sample_data, file, read, asked, point):
    candidates = read((sample_data / "replies" / f"{file}.json").read_bytes())
    assert choose(address(*asked), candidates, None) == pytest.approx(point, abs=1e-5)
