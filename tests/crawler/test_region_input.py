"""Regions as people type and save them."""

import json

import pytest

from placescout_common.box import Box
from placescout_common.errors import BadInput
from placescout_crawler.region_input import read_region


def square(west, south, side=1):
    east, north = west + side, south + side
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def polygon(*rings):
    return {"type": "Polygon", "coordinates": list(rings)}


def feature(geometry):
    return {"type": "Feature", "properties": {"name": "Größe"}, "geometry": geometry}


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8"):
        path = tmp_path / "region.geojson"
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        path.write_bytes(text.encode(encoding))
        return str(path)

    return save


@pytest.mark.parametrize(
    "text",
    [
        "-9.5,48.25,9.75,49",
        " -9.5, 48.25, 9.75, 49 ",
        "-9.5 48.25 9.75 49",
        "[-9.5, 48.25, 9.75, 49]",
        "-9,5; 48,25; 9,75; 49",
        "-9,5, 48,25, 9,75, 49",
        "-9.5,48.25 9.75,49",
        "−9.5,48.25,9.75,49",
    ],
)
def test_corners_read_the_same_however_they_are_typed(text):
    assert read_region(text).bounds == Box(-9.5, 48.25, 9.75, 49)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9,48,10", "four numbers"),
        ("9,0,48,6,9,3,48,8", "four numbers"),
        ("10,48,9,49", "minLon 10.0 lies east"),
        ("0.3,51,-0.5,52", "swapped corners"),
        ("9,49,10,48", "minLat 49.0 lies north"),
        ("-38,145,-37,146", "latitude and longitude swapped"),
        ("9,48,190,49", "longitude outside"),
        ("9,48,9,49", "no area"),
        ("Stuttgart", "GeoJSON file or minLon"),
    ],
)
def test_wrong_corners_are_refused_with_the_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        read_region(text)


def test_a_box_may_cross_the_antimeridian():
    fiji = read_region("177,-19,-178,-16")
    assert [fiji.contains(-17, lon) for lon in (178, -179, 0, 176)] == [True, True, False, False]


def test_holes_islands_and_several_features_make_one_region(saved):
    islands = {"type": "MultiPolygon", "coordinates": [[square(5, 5)], [square(7, 7)]]}
    features = [
        feature(polygon(square(0, 0, 3), square(1, 1))),
        feature(islands),
        feature(polygon(square(2.5, 0))),
        feature({"type": "Point", "coordinates": [20, 20]}),
        feature(None),
    ]
    region = read_region(saved({"type": "FeatureCollection", "features": features}))
    inside = [(0.5, 0.5), (0, 0), (5.5, 5.5), (7.5, 7.5), (0.5, 2.7), (0.5, 3.3)]
    assert all(region.contains(*point) for point in inside)
    assert not any(region.contains(*point) for point in [(1.5, 1.5), (6.5, 6.5), (20, 20)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_by_windows_open_unclosed_rings_and_heights_read_the_same(saved, encoding):
    ring = [[*position, 250.0] for position in reversed(square(9, 48)[:-1])]
    assert read_region(saved(feature(polygon(ring)), encoding)).id == read_region("9,48,10,49").id


def test_an_outline_that_crosses_itself_keeps_both_lobes(saved):
    region = read_region(saved(polygon([[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]])))
    assert [region.contains(1, 0.2), region.contains(1, 1.8), region.contains(0.2, 1)] == [1, 1, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        ('{"type": "Polygon", ', "line 1 column"),
        ("[" * 100_000, "not valid JSON"),
        ({"type": "Topology"}, "not GeoJSON"),
        ({"type": "FeatureCollection", "features": []}, "no Polygon"),
        (feature({"type": "LineString", "coordinates": square(0, 0)}), "no Polygon"),
        (polygon(), "without coordinates"),
        (polygon([[0, 0], [1, "x"], [1, 1]]), "three or more"),
        (polygon(square(513_000, 5_403_000, 900)), "EPSG:4326"),
        (polygon([[177, -19], [-178, -19], [-178, -16], [177, -16]]), "antimeridian"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(saved, content, cause):
    with pytest.raises(BadInput, match=rf"region\.geojson.*{cause}"):
        read_region(saved(content))


def test_the_area_is_in_square_kilometres():
    assert read_region("9,48,10,49").square_kilometres == pytest.approx(8211, rel=0.01)


def test_a_name_that_starts_with_a_tilde_is_a_file_like_any_other():
    with pytest.raises(BadInput, match=r"Cannot read the region file ~\$stuttgart\.json"):
        read_region("~$stuttgart.json")


def test_an_outline_may_be_drawn_twice_but_not_over_and_over(saved):
    ring = [[9 + n / 1000, 48] for n in range(1000)] + [[10, 48], [10, 49], [9, 49]]
    assert read_region(saved(polygon(ring * 2))).contains(48.5, 9.5)
    with pytest.raises(BadInput, match="retraces itself"):
        read_region(saved(polygon(square(9, 48) * 1000)))


def test_a_polygon_of_one_repeated_point_has_no_area(saved):
    with pytest.raises(BadInput, match="with an area"):
        read_region(saved(polygon([[9, 48]] * 4)))
