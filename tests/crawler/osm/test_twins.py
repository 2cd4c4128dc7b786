"""One shop mapped twice, and two that only look alike."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_crawler.osm.elements import KINDS, Element
from placescout_crawler.osm.twins import shops_of
from tests.crawler.osm.maps import at, tagged


def element(kind, number, name, metres=0, tags=None):
    return Element(kind, number, tagged(name, tags), at(metres))


@pytest.mark.parametrize(
    ("other", "shops"),
    [
        (element("way", 1, "EFES Doener", 30), 1),
        (element("way", 1, "Efes", 30), 1),
        (element("way", 1, None, 5), 1),
        (element("node", 2, "Efes Döner", 5), 1),
        (element("node", 2, "Efes Döner", 30), 2),
        (element("way", 1, "Efes Döner", 90), 2),
        (element("way", 1, "Efes Döner", 12, {"addr:housenumber": "7"}), 2),
        (element("way", 1, "Döner", 5), 2),
        (element("way", 1, "Efes Döner 2", 5), 2),
        (element("node", 2, "Star Döner"), 2),
        (element("node", 2, None, 2), 2),
        (element("node", 2, "Efes Döner", 5, {"amenity": "cafe"}), 2),
    ],
)
def test_twins_are_one_shop_and_branches_and_neighbours_two(other, shops):
    first = element("node", 1, "Efes Döner", tags={"addr:housenumber": "5"})
    assert len(shops_of([first, other])) == shops


def test_two_stands_that_are_both_just_called_doener_stay_two():
    assert len(shops_of([element("node", 1, "Döner"), element("node", 2, "Döner", 5)])) == 2


def test_an_unnamed_building_does_not_join_two_shops():
    found = shops_of(
        [element("node", 1, "Efes", -3), element("node", 2, "Star", 4), element("way", 3, None)]
    )
    assert [[e.id for e in shop.elements] for shop in found] == [[1, 3], [2]]


@given(
    st.lists(
        st.tuples(st.sampled_from(KINDS), st.sampled_from(["A", "B", None]), st.integers(0, 80)),
        max_size=12,
    )
)
def test_each_object_is_in_one_shop_whatever_their_order(drawn):
    elements = [element(kind, n, name, metres) for n, (kind, name, metres) in enumerate(drawn)]
    shops = shops_of(elements)
    assert sorted(e.id for shop in shops for e in shop.elements) == list(range(len(drawn)))
    assert all(len({e.tags.get("name") for e in shop.elements} - {None}) <= 1 for shop in shops)
    assert shops_of(reversed(elements)) == shops
