"""Splits CSV and TSV text into records, so that a stray quote costs at most its own line."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from placescout_addresses.reading.headers import PARTLY, fields_named, meanings
from placescout_addresses.reading.limits import (
    HEADER_WITHIN,
    MAX_BYTES,
    MAX_CELLS,
    MAX_ROWS,
    check_size,
)
from placescout_addresses.reading.rows import BadRow
from placescout_addresses.reading.sheet import Record, Sheet

# The comma comes last, as it also stands in addresses and numbers.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", "¬": "not signs", ",": "commas"}
_NO_SEPARATOR = "\x1f"
_DECLARATION = re.compile(r'"?sep=([^\w"])"?[;,\t]*+\s*', re.IGNORECASE)
_QUOTED = re.compile(r'(?<![^\t;|,\n ])"(?:[^"]|"")*+"(?![^\t;|,\n ])')
_SAMPLE_LINES = 300
_SAMPLE_LENGTH = 1_000_000
_MAX_LINES_OF_A_RECORD = 200

# The outline of a park, as WKT, is longer than the module's default allows.
csv.field_size_limit(MAX_BYTES)


def read_delimited(text: str, encoding: str) -> Sheet:
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Excel can write a million empty lines below a short table.
    check_size(text.count("\n"), 4 * MAX_ROWS, "lines")
    lines = text.split("\n")
    if declared := _DECLARATION.fullmatch(lines[0]):
        lines[0] = ""
    sample = "\n".join([line for line in lines if line.strip()][:_SAMPLE_LINES])[:_SAMPLE_LENGTH]
    bare = _QUOTED.sub(lambda cell: re.sub(r'[\t;|,\n"]', " ", cell[0]), sample).split("\n")
    separator = declared[1] if declared else _separator(bare)
    check_size(text.count(separator), MAX_CELLS, "cells")
    width = _usual_width(bare, separator)[0]

    form = f"separated by {_SEPARATORS.get(separator, repr(separator))}"
    form = "in one column" if separator == _NO_SEPARATOR else form
    sheet = Sheet([], [f"The file is {encoding} text, {form}."])
    at = 0
    while at < len(lines):
        cells, used = _record(lines, at, separator, width)
        if cells is None:
            sheet.bad_rows.append(BadRow(at + 1, "it has a quotation mark that is not closed"))
        elif "".join(cells).strip():
            sheet.records.append(Record(at + 1, cells))
        check_size(len(sheet.records) + len(sheet.bad_rows) - HEADER_WITHIN, MAX_ROWS, "rows")
        at += used
    return sheet


def _separator(lines: Sequence[str]) -> str:
    """The one that reveals a header, or else the first that cuts most lines alike."""

    def header_fields(separator: str) -> int:
        rows = (line.split(separator) for line in lines[:50] if separator in line)
        return max(map(fields_named, rows), default=0)

    def evenness(separator: str) -> float:
        return min(_usual_width(lines, separator)[1], 0.6)

    best = max(_SEPARATORS, key=lambda s: (evenness(s) > 0.3 and header_fields(s) > 1, evenness(s)))
    lone_header = best not in lines[0] and meanings(lines[0]).get("address", 0) > PARTLY
    if not evenness(best) or (best == "," and lone_header and not header_fields(best)):
        return _NO_SEPARATOR
    return best


def _usual_width(lines: Sequence[str], separator: str) -> tuple[int, float]:
    """How many cells the lines that hold the separator mostly have, and the share that do."""
    widths = Counter(line.count(separator) + 1 for line in lines if separator in line)
    width, count = max(widths.items(), key=lambda item: item[1], default=(1, 0))
    return width, count / len(lines)


def _record(lines: list[str], at: int, separator: str, width: int) -> tuple[list[str] | None, int]:
    """The cells of the record that starts at a line, and how many lines it takes."""
    if '"' not in lines[at]:
        return lines[at].split(separator), 1
    ahead = (lines[n] + "\n" for n in range(at, min(at + _MAX_LINES_OF_A_RECORD, len(lines))))
    reader = csv.reader(ahead, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return _despite_quotes(lines[at], separator, width), 1
    taken = lines[at : at + reader.line_num]
    # Two stray quotes make one cell of all that lies between them. A comma before a space is
    # text, as in an address of several lines.
    whole_rows = sum(line.replace(", ", "").count(separator) == width - 1 for line in taken)
    if width > 1 and whole_rows > max(1, len(taken) / 2):
        return _despite_quotes(lines[at], separator, width), 1
    return cells, len(taken)


def _despite_quotes(line: str, separator: str, width: int) -> list[str] | None:
    """The cells of a line with broken quoting, if some reading of it has the table's width."""
    plain = [cell.strip() for cell in line.split(separator)]
    if len(plain) == width:
        return [c.strip('"') if c.endswith('"') or c.count('"') == 1 else c for c in plain]
    lenient = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return lenient if len(lenient) == width else None
