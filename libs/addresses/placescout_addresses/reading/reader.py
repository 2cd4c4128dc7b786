"""Takes a file from bytes to rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import charset_normalizer

from placescout_addresses.reading.cells import quoted
from placescout_addresses.reading.choices import read_choices
from placescout_addresses.reading.columns import (
    Fields,
    assign_columns,
    chosen_columns,
    further_lines,
    listed,
    scores,
)
from placescout_addresses.reading.delimited import read_delimited
from placescout_addresses.reading.geojson import read_geojson
from placescout_addresses.reading.headers import is_about_the_owner, squashed
from placescout_addresses.reading.limits import MAX_BYTES, check_size
from placescout_addresses.reading.positions import POSITION_FIELDS, read_positions
from placescout_addresses.reading.postcodes import restore_zeros
from placescout_addresses.reading.records import read_records
from placescout_addresses.reading.rows import BadRow, Reading, Row
from placescout_addresses.reading.sheet import Sheet
from placescout_addresses.reading.table import Table, find_table
from placescout_addresses.reading.workbook import read_workbook
from placescout_common.box import Box
from placescout_common.errors import BadInput

_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel file (XLS), or has a password",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "compressed with gzip",
}
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|kml|table)", re.IGNORECASE)
_WAY_OUT = "Save the list as XLSX, as GeoJSON, or as CSV in UTF-8."


def read_list(
    data: bytes, filename: str, columns: Sequence[str] = (), near: Box | None = None
) -> Reading:
    """`columns` are the user's FIELD=HEADER choices; `near` is where the places are expected.

    The format is told by the contents, as portals often get the ending wrong.
    """
    choices = read_choices(columns)
    try:
        sheets = _sheets(data, filename)
        if wanted := choices.pop("sheet", ""):
            sheets = [_sheet_called(wanted, sheets)]
        return _read_sheets([sheet for sheet in sheets if sheet.records], choices, near)
    except BadInput as error:
        raise BadInput(f"Cannot read {filename}: {error}") from error


def _sheets(data: bytes, filename: str) -> list[Sheet]:
    check_size(len(data), MAX_BYTES, "bytes")
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data)
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise BadInput(f"it is {kind}. {_WAY_OUT}")
    # With next to nothing to judge by, the first encoding that fits wins. Left to judge, the
    # library takes UTF-8 with names in several scripts for Windows-1252.
    decoded = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=99,
        cp_isolation=[*_ENCODINGS],
        preemptive_behaviour=False,
    ).best()
    if decoded is None:
        raise BadInput(f"it is not text in {', '.join(_ENCODINGS.values())}. {_WAY_OUT}")
    text = str(decoded)
    if _MARKUP.match(text):
        raise BadInput(f"it is a web page or XML. {_WAY_OUT}")
    if _JSON.match(text) or ("json" in filename.lower()[-4:] and '"features"' in text):
        return [read_geojson(text)]
    return [read_delimited(text, _ENCODINGS[decoded.encoding])]


def _sheet_called(name: str, sheets: list[Sheet]) -> Sheet:
    for sheet in sheets:
        if sheet.name.strip().casefold() == name.casefold():
            return sheet
    names = ", ".join(quoted(sheet.name) for sheet in sheets if sheet.name) or "none"
    raise BadInput(f"it has no sheet {quoted(name)}. Its sheets: {names}.")


def _read_sheets(sheets: list[Sheet], choices: Mapping[str, str], near: Box | None) -> Reading:
    """Reads the sheet with the most places, and those that go on under the same header."""
    read: list[tuple[Sheet, list[str], Reading]] = []
    refusals = []
    for sheet in sorted(sheets, key=lambda sheet: -len(sheet.records)):
        try:
            table = find_table(sheet, choices.values())
            header = [squashed(label) for label in table.labels if label]
            read.append((sheet, header, _read_table(sheet, table, choices, near)))
        except BadInput as error:
            refusals.append(error)
    if not read:
        raise refusals[0] if refusals else BadInput("it is empty.")
    main_header = max(read, key=lambda one: _weight(one[2]))[1]
    parts = {sheet.name: reading for sheet, header, reading in read if header == main_header}
    whole = Reading([], [], [])
    earlier: set[Row] = set()
    for sheet in sheets:
        if part := parts.get(sheet.name):
            # An overview often repeats the rows of the sheets that follow it.
            whole.rows.extend(
                r for r in part.rows if not earlier or replace(r, line=0) not in earlier
            )
            earlier.update(replace(row, line=0) for row in part.rows if len(parts) > 1)
            where = f" (sheet {quoted(sheet.name)})" if len(parts) > 1 else ""
            whole.bad_rows.extend(BadRow(line, why + where) for line, why in part.bad_rows)
            whole.findings.extend(part.findings)
    if others := [quoted(sheet.name) for sheet in sheets if sheet.name not in parts]:
        whole.findings.append(
            f"Sheets that are not read: {', '.join(others)}. To read one, pass --column sheet=NAME."
        )
    return whole


def _weight(reading: Reading) -> int:
    """A legend may pass for a list of streets, but has no numbers or coordinates in it."""
    return sum(
        row.latitude is not None or bool(row.postcode or re.search(r"\d", row.street or ""))
        for row in reading.rows
    )


def _read_table(
    sheet: Sheet, table: Table, choices: Mapping[str, str], near: Box | None
) -> Reading:
    if not table.records:
        raise BadInput("it has a header and no rows.")
    given = chosen_columns(table, choices)
    positions = read_positions(table, given, set(choices), near)
    texts = {field: column for field, column in given.items() if field not in POSITION_FIELDS}
    located = bool(positions.points)
    fields = assign_columns(table, texts | positions.fields, set(choices), located=located)
    if not located and not fields.keys() & {"street", "address"}:
        if positions.projected:
            raise BadInput(
                f"it has no streets. {positions.findings[-1]} Export it in WGS 84 (EPSG:4326), "
                "or pass --column street=HEADER."
            )
        if not ("name" in fields and fields.keys() & {"postcode", "city"}):
            raise BadInput(
                "no column seems to hold streets or coordinates. Pass --column street=HEADER, or "
                f"--column latitude=HEADER --column longitude=HEADER. {listed(table)}"
            )
    reading = read_records(table, fields, positions)
    rows, about_zeros = restore_zeros(reading.rows, near)
    if positions.projected:
        fields = {
            field: column for field, column in fields.items() if field not in positions.fields
        }
    findings = [*sheet.findings, *table.findings, *_described(table, fields), *positions.findings]
    bad_rows = sorted(sheet.bad_rows + reading.bad_rows)
    return Reading(rows, bad_rows, findings + reading.findings + about_zeros)


def _described(table: Table, fields: Fields) -> list[str]:
    in_order = sorted(fields.items(), key=lambda item: item[1].index)
    named = (f"{field.replace('point', 'coordinates')} = {column}" for field, column in in_order)
    findings = [f"Columns: {', '.join(named)}."]
    used = {column.index for column in (*fields.values(), *further_lines(table, fields))}
    for field, kinds in (("name", {"name"}), ("street", {"street", "address"})):
        rivals = [
            str(column)
            for column in table.columns
            if column.values and column.index not in used and kinds & scores(column).keys()
            if not is_about_the_owner(column.title)
        ]
        if rivals:
            findings.append(
                f"The {field} could also be in {', '.join(rivals[:5])}. "
                f"If so, pass --column {field}=HEADER."
            )
    if "name" not in fields:
        findings.append("No column holds names. If one does, pass --column name=HEADER.")
    return findings
