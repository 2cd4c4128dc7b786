"""Writes rows as a workbook of one sheet."""

import math
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import BinaryIO

from placescout_catalog.exports.columns import Cell
from placescout_catalog.exports.formats import Layout
from placescout_common.clock import NEVER
from placescout_common.errors import BadInput
from placescout_common.storage.ports import Document

MOST_ROWS = 1_048_576
WIDEST, MEASURED = 50, 100


class Workbook:
    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        import xlsxwriter  # It takes longer to import than a small export takes to write.

        # XlsxWriter removes its files only from a workbook that gets finished.
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
        self._book = book = xlsxwriter.Workbook(file, options | {"tmpdir": self._scratch.name})
        book.set_properties({"created": NEVER})  # So that the same rows give the same bytes.
        self._time, self._day = (
            book.add_format({"num_format": form, "align": "left"})
            for form in ("yyyy-mm-dd hh:mm", "yyyy-mm-dd")
        )
        money = book.add_format({"num_format": "0.00"})
        self._numbers = [money if name == "price" else None for name in layout.columns]
        self._layout, self._rows = layout, 1
        self._sheet = book.add_worksheet("placescout")
        self._sheet.freeze_panes(1, 0)
        self._sheet.write_row(0, 0, layout.columns, book.add_format({"bold": True}))

    def write(self, rows: Sequence[Document]) -> None:
        if self._rows + len(rows) > MOST_ROWS:
            raise BadInput(f"A sheet holds at most {MOST_ROWS - 1:,} rows. Filter, or use CSV.")
        columns = self._layout.by_column(rows)
        if self._rows == 1:
            for index, (name, cells) in enumerate(zip(self._layout.columns, columns, strict=True)):
                self._sheet.set_column(index, index, _width(name, cells))
        for row in zip(*columns, strict=True):
            self._write_row(row)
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

    def _write_row(self, cells: Sequence[Cell]) -> None:
        sheet, row = self._sheet, self._rows
        for column, cell in enumerate(cells):
            if cell is None or cell == "":
                continue
            if isinstance(cell, str):
                # XlsxWriter would copy text of this form into the sheet as markup.
                is_markup = cell.startswith("<r>") and cell.endswith("</r>")
                sheet.write_string(row, column, f"{cell} " if is_markup else cell)
            elif isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, date):
                form = self._time if isinstance(cell, datetime) else self._day
                sheet.write_datetime(row, column, cell, form)
            elif math.isfinite(cell):
                sheet.write_number(row, column, cell, self._numbers[column])


def _width(name: str, cells: list[Cell]) -> int:
    """As the first cells need it. The heading needs room for the filter's button."""
    lengths = (16 if isinstance(cell, datetime) else len(str(cell)) for cell in cells[:MEASURED])
    return min(WIDEST, max(len(name) + 3, *lengths, 0) + 2)
