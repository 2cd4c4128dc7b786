"""The stated limits on lists: at each, and just over it."""

import json

import pytest

from fuzz.targets.list_workbook import workbook
from placescout_addresses.reading import read_list
from placescout_common.errors import BadInput

LIST = "Name;Adresse\nEfes;Weg 1"


def read(text):
    return read_list(text.encode(), "list")


def as_csv(rows):
    return "\n".join(["Imbisse", "", *map(";".join, rows)]).encode()


def as_json(rows):
    return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]).encode()


def as_workbook(rows):
    cells = ("".join(f'<c t="str"><v>{cell}</v></c>' for cell in row) for row in rows)
    return workbook(f"<sheetData><row>{'</row><row>'.join(cells)}</row></sheetData>".encode())


@pytest.mark.parametrize("save", [as_csv, as_json, as_workbook])
def test_the_header_and_a_title_do_not_count_as_rows(monkeypatch, save):
    for module in ("delimited", "geojson", "table", "workbook"):
        monkeypatch.setattr(f"placescout_addresses.reading.{module}.MAX_ROWS", 5)
    rows = [["Name", "Adresse"], *([f"Shop {n}", f"Weg {n}"] for n in range(6))]
    assert len(read_list(save(rows[:-1]), "list").rows) == 5
    with pytest.raises(BadInput, match="more than 5 "):
        read_list(save(rows), "list")


def test_a_list_has_2000_columns():
    assert read(LIST + ";" * 1998).rows
    with pytest.raises(BadInput, match="more than 2,000 columns"):
        read(LIST + ";" * 1999)


def test_a_name_has_1000_characters():
    reading = read(f"{LIST}\n{'A' * 1000};Weg 2\n{'B' * 1001};Weg 3")
    assert [len(row.name) for row in reading.rows] == [4, 1000]
    assert reading.bad_rows == [(4, "its name is longer than 1,000 characters")]


@pytest.mark.parametrize(
    "far",
    [
        '<row r="20001"><c r="ALL20001"><v>1</v></c></row>',
        '<row r="2">' + "<c><v>1</v></c>" * 1000 + '</row><row r="20001"><c><v>1</v></c></row>',
        "<row>" + "<c/>" * 999 + "<c><v>1</v></c></row>" + "<row><c><v>1</v></c></row>" * 20_000,
    ],
    ids=["named", "only its row is named", "counted"],
)
def test_a_far_cell_of_a_workbook_is_refused_however_its_place_is_given(far):
    sheet = f'<sheetData><row r="1"><c r="A1"><v>1</v></c></row>{far}</sheetData>'
    with pytest.raises(BadInput, match="more than 20,000,000 cells"):
        read_list(workbook(sheet.encode()), "list")
