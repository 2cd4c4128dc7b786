import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placescout_addresses.matching import Spot, match
from placescout_addresses.reading import read_list
from placescout_common.box import METRES_PER_DEGREE


def at(name, north=0, east=0):
    """A spot so many metres from a point on the equator."""
    return Spot(name, north / METRES_PER_DEGREE, 9 + east / METRES_PER_DEGREE)


def word(dice):
    return "".join(dice.choices("bcdfgiklmnprstvz", k=8))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Efes Döner", "EFES DOENER"),
        ("Efes Döner", "Kebaphaus Efes GmbH & Co. KG"),
        ("Efes Döner", "Efse Imbiss"),
        ("Löwen-Apotheke", "Loewenapotheke e.K."),
        ("Efes Döner", "Efes Inh. Mehmet Ali Kaya"),
        ("Phở Thìn", "pho thin"),
        ("PizzaExpress", "Pizza Express"),
        ("The Harbour", "TheHarbour"),
        ("Ali Baba", "Alibaba Grill"),
        ("Arslan's Kebap", "Arslan Kebab"),
        ("Alaturka", "Alaturka Stuttgart"),
        ("老北京", "老北京"),
    ],
)
def test_one_shop_is_found_under_another_spelling(one, other):
    assert match([at(one)], [at(other, 60)]) == match([at(other)], [at(one, 60)]) == [(0, 0)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Döner", "Efes Döner"),
        ("Apotheke", "Löwenapotheke"),
        ("Efes Döner", "Saray Döner"),
        ("Ali Döner", "Ada Döner"),
        ("Saray Kebab 1", "Saray Kebab 2"),
        ("Sun Grill", "Sunshine Grill"),
        ("Berlin Sushi", "Berlin Bikes"),
        ("Pizzeria", "Apotheke"),
    ],
)
def test_neighbours_stay_apart_even_on_one_spot(one, other):
    assert match([at(one)], [at(other, 2)]) == match([at(other)], [at(one, 2)]) == []


def test_two_branches_stay_two():
    assert match([at("Subway")], [at("Subway", 200)]) == []
    assert match([at("Subway"), at("Subway", 100)], [at("Subway", 80)]) == [(1, 0)]
    here = [at("Coles"), at("Coles Express", 30)]
    assert match(here, [at("Coles Express"), at("Coles", 30)]) == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("one", "other"),
    [(None, None), (None, "Efes"), ("Unknown", "Efes"), ("Döner", "Doener Imbiss")],
)
def test_a_name_that_says_nothing_must_be_very_close_and_unrivalled(one, other):
    assert match([at(one)], [at(other, 10)]) == [(0, 0)]
    assert match([at(one)], [at(other, 40)]) == []
    assert match([at(one)], [at(other, 10), at(other, -12)]) == []
    assert match([at(one), at(one, 22)], [at(other, 10)]) == []


def match_beside_named_pairs(here, there):
    """The named ones show that the two sources lie up to 15 m apart, and miss nothing."""
    dice = random.Random(1)
    names = [word(dice) for _ in range(60)]
    ours = [at(name, east=1000 * n) for n, name in enumerate(names, 1)]
    theirs = [at(name, n / 4, 1000 * n) for n, name in enumerate(names, 1)]
    return match(here + ours, there + theirs)[: -len(names)]


def test_unnamed_neighbours_are_paired_where_only_one_assignment_fits():
    here, there = ([at(None, 18 * n + shift) for n in range(4)] for shift in (0, 10))
    assert match(here, there) == []
    assert match_beside_named_pairs(here, there) == [(n, n) for n in range(4)]


def test_a_toss_up_stays_unpaired_and_is_not_given_to_a_named_place():
    here, there = [at(None, -5), at(None, 5)], [at(None, 0, -9), at(None, 0, 9)]
    assert match_beside_named_pairs(here, there) == []
    assert match_beside_named_pairs(here, [*there, at("Efes", 6)]) == []


def test_what_is_generic_is_learnt_from_the_names():
    dice = random.Random(1)
    trade = [at(f"Farmacia {word(dice)}", east=1000 * n) for n in range(1, 30)]
    assert match([at("Farmacia")], [at("Farmacia Rossi", 5)]) == [(0, 0)]
    assert match([at("Farmacia"), *trade], [at("Farmacia Rossi", 5)]) == []
    assert match([at("Rossi"), *trade], [at("Farmacia Rossi", 140)]) == [(0, 0)]


def test_the_name_of_a_chain_is_not_generic_in_a_list_of_its_branches():
    dice = random.Random(1)
    here = [at("Nordsee", east=1000 * n) for n in range(30)]
    there = [at(f"Nordsee {word(dice)}", 50, 1000 * n) for n in range(30)]
    assert match(here, there) == [(n, n) for n in range(30)]


@pytest.mark.parametrize(
    ("one", "other"), [((-17, 179.9998), (-17, -179.9998)), ((89.9998, 0), (89.9998, 180))]
)
def test_the_antimeridian_and_the_pole_are_no_border(one, other):
    assert match([Spot("Efes", *one)], [Spot("Efes Grill", *other)]) == [(0, 0)]


@pytest.mark.parametrize("count", [12, 2000])
def test_crowds_on_one_point_are_paired(count):
    dice = random.Random(1)
    names = [word(dice) for _ in range(count)]
    respelt = [at(f"{name.upper()} GmbH", 30) for name in names]
    assert match([at(name) for name in names], respelt) == [(n, n) for n in range(count)]
    assert len(match([at("Efes")] * count, [at("Efes Grill", 30)] * count)) == count
    assert len(match([at(None)] * count, [at(None)] * count)) == count


def test_a_field_of_namesakes_is_paired_by_position():
    here = [at("Efes", 20 * (n // 40), 20 * (n % 40)) for n in range(1600)]
    there = [at("Efes", 20 * (n // 40) + 3, 20 * (n % 40) - 2) for n in range(1600)]
    assert match(here, there) == [(n, n) for n in range(1600)]


NAMES = st.sampled_from([None, "", "&", "Döner", "Efes", "Efes Döner", "Efs 2", "GmbH", "Saray"])
SPOTS = st.lists(st.builds(at, NAMES, st.integers(0, 300)), max_size=25)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(SPOTS, SPOTS)
def test_pairs_are_one_to_one_and_close_and_a_list_matches_itself(here, there):
    pairs = match(here, there)
    assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs)
    assert all(abs(here[i].latitude - there[j].latitude) < 0.00136 for i, j in pairs)
    assert match(here, here) == [(n, n) for n in range(len(here))]


def test_shops_that_were_mapped_anew_are_found_and_their_successors_are_not(sample_data):
    """The file ends with the 15 entries that have gone, of which 2 came back under a new id."""
    rows = read_list((sample_data / "points/stuttgart_kebab_2022_2026.csv").read_bytes(), "a").rows
    spots = [Spot(row.name, row.latitude, row.longitude) for row in rows]
    today, gone = spots[:68], spots[68:]
    pairs = match(gone, today)
    assert [gone[i].name for i, _ in pairs] == ["Arslan's Kebap", "Azra Kebab"]
    assert all(rows[68 + i].street == rows[j].street for i, j in pairs)
