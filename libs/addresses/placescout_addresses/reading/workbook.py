"""Turns the visible sheets of an XLSX workbook into text."""

import io
import re
import zipfile
import zlib
from itertools import accumulate

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from placescout_addresses.reading.cells import number_text, quoted
from placescout_addresses.reading.choices import column_of_letters
from placescout_addresses.reading.limits import (
    HEADER_WITHIN,
    MAX_CELLS,
    MAX_ROWS,
    MAX_UNPACKED_BYTES,
    check_size,
)
from placescout_addresses.reading.sheet import Record, Sheet
from placescout_common.errors import BadInput
from placescout_common.panics import panics_as_errors

_CELL = rb"<(?:\w++:)?c(?=[\s/>])"
_NAMED_CELL = re.compile(_CELL + rb"""[^<>]*?\br=["']([A-Za-z]+)(\d{1,9})["'][^<>]*+(?<!/)>""")
"""One with content."""
_UNNAMED_CELL = re.compile(_CELL + rb"(?![^<>]*?\br=)")
_ROW = re.compile(rb"""<(?:\w++:)?row\b(?:[^<>]*?\br=["'](\d{1,9}))?""")
_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError
_WAY_OUT = "Save the list as XLSX or CSV, without a password."


def read_workbook(data: bytes) -> list[Sheet]:
    try:
        _check_archive(data)
        with panics_as_errors(), CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            sheets = [
                _sheet(workbook.get_sheet_by_name(about.name, load_merged_cells=True))
                for about in workbook.sheets_metadata
                if about.visible == SheetVisibleEnum.Visible
            ]
    except _DAMAGE as error:
        cause = quoted(str(error))
        raise BadInput(f"it is not a readable XLSX workbook ({cause}). {_WAY_OUT}") from error
    check_size(sum(len(sheet.records[HEADER_WITHIN:]) for sheet in sheets), MAX_ROWS, "rows")
    return sheets


def _check_archive(data: bytes) -> None:
    """Calamine reserves memory for the whole rectangle round a sheet's cells, however empty."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        check_size(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes unpacked")
        if "xl/workbook.xml" not in archive.namelist():
            raise BadInput(f"it is a ZIP archive or a spreadsheet of another kind. {_WAY_OUT}")
        cells = 0
        for part in parts:
            cells += _rectangle(archive.read(part))
            check_size(cells, MAX_CELLS, "cells, counting the empty ones up to the last entry")


def _rectangle(xml: bytes) -> int:
    """How many cells lie between A1 and the last row and column."""
    letters, height = set(), 0
    for cell in _NAMED_CELL.finditer(xml):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    width = max((column_of_letters(name[:4].decode()) + 1 for name in letters), default=0)
    if _UNNAMED_CELL.search(xml):  # Such a cell follows the one before it, and so may a row.
        _, *rows = _ROW.split(xml)
        width += max((len(_UNNAMED_CELL.findall(row)) for row in rows[1::2]), default=0)
        lines = accumulate(rows[::2], lambda last, named: int(named or last + 1), initial=0)
        height = max(height, *lines)
    return width * height


def _sheet(source: CalamineSheet) -> Sheet:
    grid = source.to_python(skip_empty_area=False)
    # A town that is merged down the rows of its shops belongs to each of them.
    is_filled = [any(row) for row in grid]
    merged_to: dict[int, int] = {}
    for (top, left), (bottom, _) in sorted(source.merged_cell_ranges or ()):
        done = max(top, merged_to.get(left, 0))
        for index in range(done + 1, min(bottom + 1, len(grid))):
            if is_filled[index] and left < len(grid[index]):
                grid[index][left] = grid[top][left]
        merged_to[left] = max(done, bottom)
    records = []
    for line, row in enumerate(grid, 1):
        cells = [number_text(cell) if isinstance(cell, float) else str(cell) for cell in row]
        if "".join(cells).strip():
            records.append(Record(line, cells))
    return Sheet(records, [f"The sheet {quoted(source.name)} is read."], source.name)
