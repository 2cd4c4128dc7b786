"""Writes rows as an XLSX workbook of one sheet, which can be sent while it grows.

Python's workbook libraries take several times as long as all the rest of an export, and send
nothing before the end. One plain table needs little of the format.
"""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache, partial
from html import escape
from string import ascii_uppercase
from typing import BinaryIO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from placescout_catalog.exports.columns import Cell
from placescout_catalog.exports.formats import CELLS_KEPT, Layout
from placescout_common.errors import BadInput
from placescout_common.storage.ports import Document

MOST_ROWS = 1_048_576
MOST_CHARACTERS = 32_767
WIDEST, MEASURED = 50, 100
DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet knows no time zones
LETTERS = [first + second for first in ("", "A") for second in ascii_uppercase]
NEEDS_A_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
"""What XML cannot hold, and what would be read as the code of such a character."""

PLAIN, BOLD, TIME, DAY, MONEY = range(5)
"""The order of `cellXfs` below."""
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/>
</Relationships>""",
    "xl/_rels/workbook.xml.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINKS}/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="{_LINKS}/styles" Target="styles.xml"/></Relationships>""",
    "xl/styles.xml": f"""<styleSheet {_MAIN}><numFmts count="2">
<numFmt numFmtId="164" formatCode="yyyy-mm-dd hh:mm"/>
<numFmt numFmtId="165" formatCode="yyyy-mm-dd"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="5"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"
 applyAlignment="1"><alignment horizontal="left"/></xf>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"
 applyAlignment="1"><alignment horizontal="left"/></xf>
<xf numFmtId="2" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>""",
}
WORKBOOK = f"""<workbook {_MAIN} xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>
<sheets><sheet name="placescout" sheetId="1" r:id="rId1"/></sheets><definedNames>
<definedName name="_xlnm._FilterDatabase" localSheetId="0" hidden="1">placescout!%s</definedName>
</definedNames></workbook>"""
SHEET_BEGINS = f"""{_HEAD}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols>%s</cols><sheetData>"""
SHEET_ENDS = '</sheetData><autoFilter ref="%s"/></worksheet>'


class Workbook:
    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        """`file` must refuse to seek, or the archive goes back to bytes that have been sent."""
        self._layout, self._rows, self._bytes = layout, 0, 0
        self._markups = [
            lru_cache(CELLS_KEPT, typed=True)(partial(_markup, MONEY if name == "price" else PLAIN))
            for name in layout.columns
        ]
        self._archive = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)
        for name, text in PARTS.items():
            self._add_part(name, text)
        self._sheet = self._archive.open("xl/worksheets/sheet1.xml", "w")

    def write(self, rows: Sequence[Document]) -> None:
        columns = self._layout.by_column(rows)
        if rows and not self._rows:
            self._begin(columns)
        self._add_rows(list(map(map, self._markups, columns)), len(rows))

    def finish(self) -> None:
        if not self._rows:
            self._begin(self._layout.by_column([]))
        table = f"$A$1:${LETTERS[len(self._layout.columns) - 1]}${self._rows}"
        self._sheet.write((SHEET_ENDS % table.replace("$", "")).encode())
        self._sheet.close()
        self._add_part("xl/workbook.xml", WORKBOOK % table)
        self._archive.close()

    def __del__(self) -> None:
        """Of a download that was given up. An archive complains if it ends with a part open."""
        self._sheet.close()

    def _add_part(self, name: str, text: str) -> None:
        # Unlike `writestr`, this stamps no time, so the same rows give the same bytes.
        with self._archive.open(name, "w") as part:
            part.write((_HEAD + text).encode())

    def _begin(self, first: list[list[Cell]]) -> None:
        """Columns are as wide as their first cells need."""
        names = list(self._layout.columns)
        widths = (
            f'<col min="{n}" max="{n}" width="{_width(name, cells)}" customWidth="1"/>'
            for n, (name, cells) in enumerate(zip(names, first, strict=True), 1)
        )
        self._sheet.write((SHEET_BEGINS % "".join(widths)).encode())
        self._add_rows([[_markup(BOLD, name)] for name in names], 1)

    def _add_rows(self, columns: Sequence[Iterable[str]], count: int) -> None:
        numbers = [str(self._rows + 1 + n) for n in range(count)]
        cells = (
            [rest and f'<c r="{letter}{n}"{rest}' for n, rest in zip(numbers, column, strict=True)]
            for letter, column in zip(LETTERS, columns, strict=False)
        )
        rows = zip(numbers, map("".join, zip(*cells, strict=True)), strict=True)
        data = "".join([f'<row r="{n}">{row}</row>' for n, row in rows]).encode()
        self._rows, self._bytes = self._rows + count, self._bytes + len(data)
        if self._rows > MOST_ROWS or self._bytes > 0.99 * ZIP64_LIMIT:
            raise BadInput(
                f"A sheet holds at most {MOST_ROWS - 1:,} rows and 2 GB. Filter, or use CSV."
            )
        self._sheet.write(data)


def _markup(style: int, cell: Cell) -> str:
    """A cell's element from after its address on, or nothing."""
    if isinstance(cell, str):
        text = NEEDS_A_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", cell[:MOST_CHARACTERS])
        string = f'<t xml:space="preserve">{escape(text, quote=False)}</t>'
        return f' s="{style}" t="inlineStr"><is>{string}</is></c>' if cell else ""
    if isinstance(cell, bool):
        return f' t="b"><v>{cell:d}</v></c>'
    if isinstance(cell, datetime):
        style, cell = TIME, (cell.replace(tzinfo=None) - DAY_ZERO) / timedelta(days=1)
    elif isinstance(cell, date):
        style, cell = DAY, (cell - DAY_ZERO.date()).days
    return "" if cell is None or not math.isfinite(cell) else f' s="{style}"><v>{cell}</v></c>'


def _width(name: str, cells: list[Cell]) -> int:
    """The heading needs room for the filter's button."""
    lengths = (16 if isinstance(cell, datetime) else len(str(cell)) for cell in cells[:MEASURED])
    return min(WIDEST, max(len(name) + 3, *lengths, 0) + 2)
