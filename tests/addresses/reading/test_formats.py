"""Text files, workbooks and GeoJSON: their quirks, their damage and their limits."""

import contextlib
import csv
import datetime
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placescout_addresses.reading import MAX_BYTES, Row, read_list
from placescout_addresses.reading.limits import HEADER_WITHIN, MAX_ROWS, MAX_UNPACKED_BYTES
from placescout_common.errors import BadInput

HEADER = ["Name", "Straße", "PLZ", "Ort"]
REPEATABLE = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def read(*lines):
    return read_list("\n".join([";".join(HEADER), *lines]).encode(), "list.csv")


def lines_and_names(reading):
    return [(row.line, row.name) for row in reading.rows]


def workbook(sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(encoding, newline):
    text = newline.join(["sep=;", "Name;Straße", "Café „Süß“, Ulm;Weg 1", ""])
    assert read_list(text.encode(encoding), "a.csv").rows == [Row(3, "Café „Süß“, Ulm", "Weg 1")]


@pytest.mark.parametrize("name", ["廖橱茨弟廖橱茨弟廖橱", "Phở Thìn", "Şişli Çiğköfte", "مطعم"])
def test_utf_8_is_never_taken_for_something_else(name):
    assert read(f"{name};Königstraße 1;70173;Köln").rows[0].name == name


def test_a_single_column_of_addresses_is_not_cut_at_its_commas():
    reading = read_list(b"Adresse\nWeg 1, 70173 Stuttgart\nRing 2, 89073 Ulm", "a.csv")
    assert reading.rows[1] == Row(3, None, "Ring 2", "89073", "Ulm")


def test_lines_are_counted_through_quoted_breaks_and_blank_lines():
    reading = read('"Efes\nDöner";Weg 1;70173;Ulm', "", ";;;", "Lost;;;", "Saray;Weg 2;70173;Ulm")
    assert lines_and_names(reading) == [(2, "Efes Döner"), (7, "Saray")]
    assert reading.bad_rows == [(6, "it has neither a street nor coordinates")]


@pytest.mark.parametrize("later", ["C", 'C"', '"C"', '"C'])
def test_a_stray_quote_swallows_nothing(later):
    reading = read('"A;Weg 1;70173;Ulm', "B;Weg 2;70173;Ulm", f"{later};Weg 3;70173;Ulm")
    assert [(line, name[0]) for line, name in lines_and_names(reading)] == [
        *((2, "A"), (3, "B"), (4, "C"))
    ]


def test_a_damaged_row_costs_only_itself():
    damaged = ['"A;x;Weg 1;70173;Ulm', "B;x;Weg 1;70173;Ulm", "C" * 2000 + ";Weg 1;70173;Ulm"]
    reading = read(*damaged, *["D;Weg 2;70173;Ulm"] * 2)
    assert [row.line for row in reading.rows] == [5, 6]
    reasons = ["quotation mark", "5 cells where the table has 4", "name is longer than"]
    assert [bad.line for bad in reading.bad_rows] == [2, 3, 4]
    assert all(reason in bad.reason for reason, bad in zip(reasons, reading.bad_rows, strict=True))


def test_notes_and_repeated_headers_are_neither_places_nor_mistakes():
    footer = ["Summe;2;;", "", "Alle Angaben ohne Gewähr;;;", "Quelle: Stadt Ulm, Marktplatz 1"]
    reading = read("Total;Weg 1;;", ";".join(HEADER), "#1 Döner;Weg 2;70173;Ulm", *footer)
    assert lines_and_names(reading) == [(2, "Total"), (4, "#1 Döner")]
    assert reading.bad_rows == []
    assert "Skipped as notes: lines 5, 7, 8." in reading.findings


def test_control_characters_reach_neither_rows_nor_findings():
    reading = read_list(b"Name\x07;Adresse\n\x1b[31mEfes\x00\x1b]0;Weg 1", "a.csv")
    assert all(text.isprintable() for text in [reading.rows[0].name, *reading.findings])


def test_a_workbook_is_read_from_the_sheets_that_hold_the_list():
    north, south = ["A", "Weg 1", 1067, "Dresden"], ["B", "Weg 2", 70173.0, "Stuttgart"]
    sheets = {
        "Legende": [["Spalte", "Beschreibung"], *([name, "Text"] for name in HEADER)],
        "Nord": [["Imbisse"], [], [None, *HEADER], [None, *north]],
        "Süd": [HEADER, south, north, ["Lost"]],
        "Alt": [HEADER, ["C", "Weg 3", 70173, "Stuttgart"]],
    }
    data = workbook(sheets, lambda book: setattr(book["Alt"], "sheet_state", "hidden"))
    reading = read_list(data, "a.xlsx")
    assert reading.rows == [
        Row(4, "A", "Weg 1", "01067", "Dresden"),
        Row(2, "B", "Weg 2", "70173", "Stuttgart"),
    ]
    assert reading.bad_rows == [(4, 'it has neither a street nor coordinates (sheet "Süd")')]
    assert 'not read: "Legende"' in reading.findings[-1]
    assert lines_and_names(read_list(data, "a.xlsx", ["sheet=nord"])) == [(4, "A")]


def test_merged_cells_and_dates_in_a_workbook():
    rows = [
        ["Ort", "Straße", "Hausnr."],
        ["Ulm", "Weg", 1],
        [None, "Ring", datetime.date(2024, 3, 1)],
    ]
    data = workbook({"A": rows}, lambda book: book["A"].merge_cells("A2:A3"))
    reading = read_list(data, "a.xlsx")
    assert [(row.street, row.city) for row in reading.rows] == [("Weg 1", "Ulm"), ("Ring", "Ulm")]
    assert "into a date on line 3" in reading.findings[-1]


def test_geojson_features_of_every_kind():
    ring = [[9.0, 48.0], [9.2, 48.0], [9.2, 48.2], [9.0, 48.2], [9.0, 48.0]]
    address = {"streetAddress": "Weg 1", "postalCode": 70173, "locality": "Stuttgart"}
    features = [
        {"properties": {"name": "A"}, "geometry": {"type": "Point", "coordinates": [9, 48, 250]}},
        {"properties": None, "geometry": {"type": "MultiPolygon", "coordinates": [[ring]]}},
        {"properties": {"name": "C\ud83d", "address": address}, "geometry": None},
        {"properties": {"name": "D"}, "geometry": {"type": "Polygon", "coordinates": [[1]]}},
        "E",
    ]
    reading = read_list(json.dumps({"features": features}).encode(), "a.geojson")
    assert reading.rows == [
        Row(1, "A", latitude=48, longitude=9),
        Row(2, latitude=pytest.approx(48.1), longitude=pytest.approx(9.1)),
        Row(3, "C", "Weg 1", "70173", "Stuttgart"),
    ]
    assert [bad.line for bad in reading.bad_rows] == [4, 5]


def archive(**parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as zipped:
        for name, size in parts.items():
            zipped.writestr(name, "x")
            zipped.getinfo(name).file_size = size
    return data.getvalue()


def with_duration(days):
    def change(book):
        book["A"].cell(2, 1, days).number_format = "[h]:mm"

    return workbook({"A": [HEADER]}, change)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b" \n", "it is empty"),
        (lambda: b"Name;Adresse\n", "a header and no rows"),
        (lambda: b"\xd0\xcf\x11\xe0....", "old Excel file"),
        (lambda: b"\x89PNG\x81\x00", "not text"),
        (lambda: b"<!DOCTYPE html><title>Log in</title>", "web page"),
        (lambda: b'{"type": "FeatureCollection",\n"features": [', "broken at line 2"),
        (lambda: b'{"a":' * 100_000, "nested too deeply"),
        (lambda: b'{"elements": []}', "not a GeoJSON FeatureCollection"),
        (lambda: workbook({"A": [HEADER]})[:-30], "not a readable XLSX"),
        (lambda: with_duration(1e300), "not a readable XLSX"),
        (lambda: with_duration(-1e300), "not a readable XLSX"),
        (lambda: archive(a=1), "ZIP archive"),
        (lambda: archive(a=MAX_UNPACKED_BYTES + 1), "bytes unpacked"),
        (lambda: workbook({"A": [HEADER]}, lambda b: b["A"].cell(10**6, 16_000, 1)), "cells"),
        (lambda: bytes(MAX_BYTES + 1), "more than 100,000,000 bytes"),
        (lambda: b"a;b\n" * (MAX_ROWS + HEADER_WITHIN + 1), "more than 500,000 rows"),
        (lambda: b"a;" * 3000, "more than 2,000 columns"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(make, message):
    with pytest.raises(BadInput, match=rf"^Cannot read upload: .*{message}"):
        read_list(make(), "upload")


@REPEATABLE
@given(
    st.lists(st.text('abü,;|"\n\t ', max_size=8), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_is_read_back(middles, separator, quoting):
    names = [f"A{middle}z" for middle in middles]
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([HEADER, *([name, "Weg 1", "70173", "Ulm"] for name in names)])
    reading = read_list(text.getvalue().encode(), "a.csv")
    assert [row.name for row in reading.rows] == [" ".join(name.split()) for name in names]


CELLS = [*HEADER, "lat", "lon", "X", "WKT", "Nr.", "", "-", '"', "0", "48.775", "9,185", "5402478"]
CELLS += ["Weg 1", "70173 Ulm", "POINT (1e999 nan)", "POLYGON((", "1.5 2.5", "²", "1e99", "Stand:"]


@REPEATABLE
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=6))
def test_any_jumble_is_refused_or_gives_valid_rows(table):
    with contextlib.suppress(BadInput):
        reading = read_list("\n".join(map(";".join, table)).encode(), "a.csv")
        lines = [row.line for row in (*reading.rows, *reading.bad_rows)]
        assert len(lines) == len(set(lines))
        for row in reading.rows:
            assert (row.latitude is None) == (row.longitude is None)
            assert abs(row.latitude or 0) <= 90
            assert abs(row.longitude or 0) <= 180


def test_real_lists_read_as_their_labels_say(sample_data):
    folder = sample_data / "addresses"
    fields = {"free_text_address": "address", "street_and_number": "address"}
    fields |= {"postcode_and_city": "city", "lat": "latitude", "lon": "longitude"}
    for label in json.loads((folder / "labels.json").read_text()):
        data = (folder / label["file"]).read_bytes()
        reading = read_list(data, label["file"])
        assert (len(reading.rows), reading.bad_rows) == (label["rows"], [])
        choices = [
            f"{fields.get(field, field)}={column + 1 if isinstance(column, int) else column}"
            for field, column in label["columns"].items()
        ]
        assert reading.rows == read_list(data, label["file"], choices).rows
        assert any(row.name for row in reading.rows) == ("name" in label["columns"])
        points = [(row.latitude, row.longitude) for row in reading.rows if row.latitude]
        assert bool(points) == ("lat" in label["columns"])
        assert all(47 < latitude < 55.1 and 5 < longitude < 15 for latitude, longitude in points)


PLAIN = (
    '{"name": "Efes", "address": {"streetAddress": "Weg 1"}, "latitude": 48.7, "longitude": 9.1}'
)
ARCGIS = '{"attributes": {"NAME": "Efes", "ADRESSE": "Weg 1"}, "geometry": {"x": 9.1, "y": 48.7}}'


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (PLAIN, 1),
        (f"{PLAIN}\r\n{PLAIN}\r\n", 2),
        (f"[{PLAIN},\n{PLAIN}]", 2),
        (f'{{"features": [{ARCGIS}]}}', 1),
    ],
)
def test_json_lines_plain_objects_and_arcgis_features_are_read(text, count):
    rows = [Row(n + 1, "Efes", "Weg 1", None, None, 48.7, 9.1) for n in range(count)]
    assert read_list(text.encode(), "a.json").rows == rows


@pytest.mark.parametrize(
    "shape",
    [
        *("POLYGON ((" + "x" * shift + "ß" * 600 for shift in (1, 2)),
        "LINESTRING (1e999 48, 1e999 49)",
    ],
    ids=["cut at an even byte", "cut at an odd byte", "endless"],
)
@pytest.mark.filterwarnings("error")
def test_a_broken_shape_costs_only_its_position(shape):
    lines = ["Name;Adresse;WKT", f"A;Weg 1;{shape}", *["B;Weg 2;POINT (9.1 48.7)"] * 2]
    rows = read_list("\n".join(lines).encode(), "a.csv").rows
    assert [row.latitude for row in rows] == [None, 48.7, 48.7]


def test_only_a_comma_at_a_line_break_is_merged_with_the_break():
    [row] = read('"A,,\nB";"Hof,\nWeg 1";70173;Ulm').rows
    assert (row.name, row.street) == ("A,, B", "Hof, Weg 1")


def test_an_umlaut_of_two_code_points_is_one_letter():
    assert read("Do\u0308ner;Weg 1;50667;Ko\u0308ln").rows == read("Döner;Weg 1;50667;Köln").rows


def test_a_declared_separator_that_cannot_be_printed_is_spelt_out():
    reading = read_list(b"sep=\x01\nName\x01Adresse\nEfes\x01Weg 1", "a.csv")
    assert lines_and_names(reading) == [(3, "Efes")]
    assert reading.findings[0].endswith(r"separated by '\x01'.")
