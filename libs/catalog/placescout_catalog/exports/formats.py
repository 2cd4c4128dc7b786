"""Writes rows to a file, a batch at a time."""

import codecs
import csv
import io
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO, Protocol

from pydantic_core import to_json

from placescout_catalog.exports.columns import Cell, Column, credit_of
from placescout_common.errors import BadInput
from placescout_common.storage.ports import Document

XLSX_ROWS = 1_048_576
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
FIGURES = re.compile(r"[+0][\d ()./-]+|\d{12,}|\d+([/-]\d+)+")
"""Phone numbers, postcodes and long ids that a spreadsheet would compute, or `24/7` as a date."""


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, Column]
    separator: str = ","

    def cells(self, row: Document) -> dict[str, Cell]:
        return {name: column(row) for name, column in self.columns.items()}


class Writer(Protocol):
    def write(self, rows: Sequence[Document]) -> None: ...

    def finish(self) -> None: ...


class JsonLines:
    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file, self._layout = file, layout

    def write(self, rows: Sequence[Document]) -> None:
        self._file.write(b"".join(to_json(self._layout.cells(row)) + b"\n" for row in rows))

    def finish(self) -> None:
        pass


class GeoJson:
    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file, self._layout, self._comma = file, layout, b"\n"
        self._credits: set[str | None] = set()
        file.write(b'{"type":"FeatureCollection","features":[')

    def write(self, rows: Sequence[Document]) -> None:
        for row in rows:
            point = {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]}
            feature = {"type": "Feature", "geometry": point, "properties": self._layout.cells(row)}
            self._file.write(self._comma + to_json(feature))
            self._comma = b",\n"
            self._credits.add(credit_of(row))

    def finish(self) -> None:
        attribution = to_json("; ".join(sorted(filter(None, self._credits))))
        self._file.write(b'\n],"attribution":%s}\n' % attribution)


class Csv:
    """As Excel needs it: with a byte-order mark, and with text that it will not take for more."""

    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file, self._layout = file, layout
        file.write(codecs.BOM_UTF8)
        self._write([list(layout.columns)])

    def write(self, rows: Sequence[Document]) -> None:
        self._write([list(map(self._text, self._layout.cells(row).values())) for row in rows])

    def finish(self) -> None:
        pass

    def _write(self, lines: list[list[str]]) -> None:
        text = io.StringIO()
        # Quoted throughout, so that no spreadsheet splits a cell at the other separator.
        csv.writer(text, delimiter=self._layout.separator, quoting=csv.QUOTE_ALL).writerows(lines)
        self._file.write(text.getvalue().encode())

    def _text(self, cell: Cell) -> str:
        if isinstance(cell, str):
            if FIGURES.fullmatch(cell):
                return f"\t{cell}"
            return f"'{cell}" if FORMULA.match(cell) else cell
        if isinstance(cell, datetime):
            return f"{cell:%Y-%m-%d %H:%M:%S}"
        text = "" if cell is None else str(cell).lower()
        return text.replace(".", ",") if self._layout.separator == ";" else text


class Xlsx:
    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        import xlsxwriter  # It takes longer to import than a small export takes to write.

        # XlsxWriter removes its files only from a workbook that gets finished.
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        options = {
            "tmpdir": self._scratch.name,
            "constant_memory": True,
            "remove_timezone": True,
            "default_date_format": "yyyy-mm-dd hh:mm",
            "use_zip64": True,
        }
        self._layout, self._rows = layout, 1
        self._book = xlsxwriter.Workbook(file, options)
        self._sheet = self._book.add_worksheet("placescout")
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, len(layout.columns) - 1, 20)
        self._sheet.write_row(0, 0, layout.columns, self._book.add_format({"bold": True}))

    def write(self, rows: Sequence[Document]) -> None:
        if self._rows + len(rows) > XLSX_ROWS:
            raise BadInput(f"A sheet holds at most {XLSX_ROWS - 1:,} rows. Filter, or use CSV.")
        for row in rows:
            for index, cell in enumerate(self._layout.cells(row).values()):
                if isinstance(cell, str):
                    self._write_text(index, cell)
                elif cell is not None:
                    self._sheet.write(self._rows, index, cell)
            self._rows += 1

    def finish(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        self._sheet.autofilter(0, 0, self._rows - 1, len(self._layout.columns) - 1)
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None

    def close(self) -> None:
        with suppress(OSError):  # Rows that a full disk has refused are not needed any more.
            self._sheet.row_data_fh.close()
        self._scratch.cleanup()

    def _write_text(self, index: int, text: str) -> None:
        # XlsxWriter would copy text of this form into the sheet as markup.
        is_markup = text.startswith("<r>") and text.endswith("</r>")
        self._sheet.write_string(self._rows, index, f"{text} " if is_markup else text)
