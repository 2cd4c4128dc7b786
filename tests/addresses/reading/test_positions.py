"""Coordinates in every notation, in the wrong order, and in the wrong unit."""

import pytest

from placescout_addresses.reading import read_list
from placescout_common.box import Box
from placescout_common.errors import BadInput

STUTTGART = Box(9.0, 48.6, 9.4, 48.9)


def read(text, *columns, near=None):
    reading = read_list(text.encode(), "list.csv", columns, near)
    return [(row.latitude, row.longitude) for row in reading.rows], " ".join(reading.findings)


@pytest.mark.parametrize(
    "table",
    [
        "Breitengrad;Längengrad\nEfes;48,775;9,185",
        "geo_lon;geo_lat\nEfes;9.185;48.775",
        "X;Y\nEfes;9.185;48.775",
        "Koordinate X (WGS84);Koordinate Y (WGS84)\nEfes;48.775;9.185",
        "lat;lon\nEfes;4,8775E+01;9,185E+00",
        "lat;lon\nEfes;48°46'30\"N;9°11′06″O",
        "lat;lon\nEfes;N 48° 46.5;E 009° 11.1",
        "lat;lon\nEfes;48 46 30;9 11 6",
        "lat;lon\nEfes;48.775° N;9.185E",
        "Koordinaten\nEfes;48.775, 9.185",
        "Koordinaten\nEfes;48,775 9,185",
        "Koordinaten\nEfes;48,775,9,185",
        "Koordinaten\nEfes;[9.185,48.775]",
        "lon/lat\nEfes;9.185/48.775",
        "Location\nEfes;(48.775, 9.185)",
        "GPS\nEfes;9° 11' 6\" E 48° 46' 30\" N",
        "SHAPE\nEfes;POINT (9.185 48.775)",
        'wo\nEfes;"SRID=4326;MULTIPOINT((9.185 48.775))"',
        "WKT\nEfes;POLYGON((9.18 48.77,9.19 48.77,9.19 48.78,9.18 48.78,9.18 48.77))",
        "X;Y;lon;lat\nEfes;513592;5402478;9.185;48.775",
        "Breite;Länge;Nord;Ost\nEfes;2,5;12;48.775;9.185",
        "Betreiber lat;Betreiber lon;lat;lon\nEfes;52.5;13.4;48.775;9.185",
    ],
)
def test_every_notation_gives_the_same_point(table):
    assert read(f"Name;{table}")[0] == [pytest.approx((48.775, 9.185))]


def test_south_and_west_are_negative():
    assert read("name;lat;lon\nA;33°27'S;70°39'W")[0] == [pytest.approx((-33.45, -70.65))]


@pytest.mark.parametrize(
    ("text", "near", "point"),
    [
        ("name,lat,lon\nA,144.96,-37.81", None, (-37.81, 144.96)),
        ("name,lat,lon\nA,-73.98,40.75", None, (40.75, -73.98)),
        ("name,lat,lon\nA,9.18,48.77", STUTTGART, (48.77, 9.18)),
        ("name,lat,lon\nA,13.4,52.5", STUTTGART, (52.5, 13.4)),
        ("name,zip,lat,lon\nA,70173,9.18,48.77", None, (48.77, 9.18)),
        ("Name;Breitengrad;Längengrad\nA;9,18;48,77", None, (48.77, 9.18)),
        ("name,postcode,lat,lon\nA,EH2 2PF,-3.19,55.95", None, (55.95, -3.19)),
        ("name,lat,lon\nA,31.24,30.04", Box(31.1, 29.9, 31.4, 30.2), (30.04, 31.24)),
    ],
)
def test_swapped_columns_are_put_right_and_the_user_is_told(text, near, point):
    points, findings = read(text, near=near)
    assert points == [point]
    assert "are swapped" in findings
    assert "--column latitude=" in findings


def test_with_nothing_to_go_by_the_headers_stand_and_the_doubt_is_told():
    points, findings = read("name,lat,lon\nA,11.28,49.18")
    assert points == [(11.28, 49.18)]
    assert "may be swapped" in findings
    assert "--column latitude=3 --column longitude=2" in findings


def test_a_list_that_fits_the_region_is_left_alone():
    points, findings = read("Name;Breitengrad;Längengrad\nA;11,28;49,18", near=Box(49, 11, 50, 12))
    assert points == [(11.28, 49.18)]
    assert "swapped" not in findings


def test_the_users_order_is_final():
    assert read("Ort;a;b\nUlm;9.18;48.77", "lat=a", "lon=b")[0] == [(9.18, 48.77)]
    assert read("Ort;a\nUlm;9.18, 48.77", "latlon=a")[0] == [(9.18, 48.77)]
    assert read("Ort;a\nUlm;48.77, 9.18", "lonlat=a")[0] == [(9.18, 48.77)]


def test_unnamed_columns_that_fit_either_way_are_left_to_the_user():
    text = "Noma,55.6828,12.6104\nGeranium,55.7036,12.5724"
    with pytest.raises(BadInput, match="--column latitude=2 --column longitude=3"):
        read(text.replace("55.", "35."))
    assert read(text, near=Box(12, 55, 13, 56))[0][0] == (55.6828, 12.6104)


def test_single_rows_are_mended_from_where_the_others_lie():
    rows = ["48.7,9.1", "9.2,48.8", "48.6,9.3", "48.775.846,9.182.932", "48.9,9.0"]
    points, findings = read("\n".join(["lat,lon", *rows]))
    assert points == [(48.7, 9.1), (48.8, 9.2), (48.6, 9.3), (48.775846, 9.182932), (48.9, 9.0)]
    assert "swapped on line 3" in findings
    assert "line 5 had lost their decimal point" in findings


def test_a_list_of_the_world_keeps_a_place_whose_mirror_image_is_in_germany():
    points = [(48.7, 9.1), (48.8, 9.2), (11.28, 49.18), (-37.8, 144.9), (40.7, -74), (21, 105.8)]
    assert read("\n".join(["lat,lon", *(f"{a},{b}" for a, b in points)]))[0] == points


@pytest.mark.parametrize("header", ["Rechtswert;Hochwert", "X;Y", "lon;lat"])
@pytest.mark.parametrize(
    "metres", ["513592,1;5402478,9", "32613592;5402478", "3513670;5404200", "713.592;5.402.478"]
)
def test_projected_coordinates_are_never_taken_for_degrees(header, metres):
    points, findings = read(f"Name;Straße;{header}\nEfes;Weg 1;{metres}")
    assert points == [(None, None)]
    assert "not degrees" in findings
    with pytest.raises(BadInput, match="WGS 84"):
        read(f"Name;{header}\nEfes;{metres}")


def test_broken_coordinates_cost_a_row_only_if_it_has_no_street():
    rows = ["A;;48.7;9.1", "B;Weg 1;north;9.1", "C;;91;200", "D;Weg 2;0;0", "E;Weg 3;48.7;0"]
    reading = read_list("\n".join(["name;street;lat;lon", *rows, "F;;48.8;9.2"]).encode(), "list")
    assert [(row.name, row.latitude) for row in reading.rows] == [
        *(("A", 48.7), ("B", None), ("D", None), ("E", None), ("F", 48.8))
    ]
    assert reading.bad_rows == [(4, 'it has no street, and "91 / 200" is no position')]
    assert 'lines 3, 6, such as "north / 9.1", are no position' in reading.findings[-1]
