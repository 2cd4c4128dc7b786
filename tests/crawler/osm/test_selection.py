"""Which objects the preset and tags select, alike from Overpass and from an extract."""

import pytest

from placescout_common.errors import BadInput
from placescout_crawler.definition import Wish, define
from placescout_crawler.osm.source import read_shops
from tests.crawler.osm.maps import node, write_extract
from tests.rig import STUTTGART

ODD = 'A"];out;(.*|\\ and [B'
OBJECTS = [
    node(number, name, 100 * number, tags={"amenity": amenity, "cuisine": cuisine})
    for number, (name, amenity, cuisine) in enumerate(
        [
            ("Efes", "fast_food", "pizza; kebab"),
            ("DÖNERHAUS", "restaurant", "turkish"),
            ("The Londoner", "restaurant", "pizza"),
            ("Kebap-Apotheke", "pharmacy", "none"),
            (ODD, "cafe", "pizzaiola"),
        ],
        1,
    )
]


@pytest.mark.parametrize(
    ("tags", "numbers"),
    [
        (["Döner"], {1, 2}),
        (["amenity=pharmacy", "amenity=cafe"], {4, 5}),
        (["cuisine=pizza"], {1, 3}),
        (["amenity=restaurant and cuisine=pizza"], {3}),
        (["amenity=*"], {1, 2, 3, 4, 5}),
        ([f"name={ODD}"], {5}),
        ([f"amenity={ODD}", "name=.*"], set()),
    ],
)
async def test_both_sources_give_the_same_shops(osm, tmp_path, tags, numbers):
    osm.sim.objects = OBJECTS
    for source in (osm.overpass(), write_extract(tmp_path / "map.osm.pbf", OBJECTS)):
        shops = await read_shops(source, tags, STUTTGART, 2027)
        assert {shop.id for shop in shops} == {f"osm-node-{number}" for number in numbers}


def defined(stored=None, **wish):
    return define(Wish("osm", STUTTGART, **wish), stored, stored and STUTTGART)


@pytest.mark.parametrize("query", ["döner", "Doener Kebab", "Kebap", "Dönerladen"])
def test_a_query_for_doener_means_the_preset(query):
    assert defined(queries=(query,)).tags == ["Döner"]


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ({"queries": ("Bäckerei",)}, "--tag shop=bakery"),
        ({"queries": ("Döner", "Veganer Döner")}, "'Veganer Döner' has no preset.*--tag"),
        ({"tags": ("pharmacy",)}, "key=value"),
        ({"tags": ('a"]=b',)}, "key=value"),
        ({"tags": ("a=b\nc",)}, "one line"),
        ({"exclude_types": ["bar"]}, "narrow the --tag"),
    ],
)
def test_what_cannot_be_selected_is_refused_with_a_way_out(wish, cause):
    with pytest.raises(BadInput, match=cause):
        defined(**wish)


def test_tags_are_remembered_added_beside_a_known_one_and_changed_only_by_replace():
    first = defined(queries=("Apotheke",), tags=(" amenity = pharmacy",), osm_file="/a.osm")
    assert (first.tags, first.format_version) == (["amenity=pharmacy"], 2)
    assert defined(first) == defined(first, queries=("apotheke",)) == first
    assert len(defined(first, tags=("shop=chemist", "amenity=pharmacy")).tags) == 2
    for other in ({"tags": ("shop=bakery",)}, {"queries": ("Döner",)}):
        with pytest.raises(BadInput, match="--replace"):
            defined(first, **other)
    assert defined(first, tags=("shop=bakery",), replace=True).queries == ["shop=bakery"]
    assert defined(first, osm_file="none").osm_file is None


def test_a_directory_from_google_keeps_the_released_format():
    assert define(Wish("google", STUTTGART), None, None).format_version == 1
