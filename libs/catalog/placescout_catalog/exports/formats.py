"""Writes rows as JSON Lines, GeoJSON or CSV, a batch at a time."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import BinaryIO, Protocol

from pydantic_core import to_json

from placescout_catalog.exports.columns import PLACE_COLUMNS, Cell, Column
from placescout_common.storage.ports import Document

CELLS_KEPT = 1024
"""Most columns repeat a few values, so the text of a cell is kept for the next like it."""
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
FIGURES = re.compile(r"[+0][\d ()./-]+|\d{12,}|\d+([/-]\d+)+")
"""Phone numbers, postcodes and long ids that a spreadsheet would compute, or `24/7` as a date."""


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, Column]
    separator: str = ","

    def by_column(self, rows: Sequence[Document]) -> list[list[Cell]]:
        return [column(rows) for column in self.columns.values()]

    def by_name(self, rows: Sequence[Document]) -> Iterator[dict[str, Cell]]:
        for cells in zip(*self.by_column(rows), strict=True):
            yield dict(zip(self.columns, cells, strict=True))


class Writer(Protocol):
    def write(self, rows: Sequence[Document]) -> None: ...

    def finish(self) -> None: ...


class JsonLines:
    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file, self._layout = file, layout

    def write(self, rows: Sequence[Document]) -> None:
        self._file.writelines(to_json(cells) + b"\n" for cells in self._layout.by_name(rows))

    def finish(self) -> None:
        pass


class GeoJson:
    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file, self._layout, self._comma = file, layout, b"\n"
        self._credits: set[Cell] = set()
        file.write(b'{"type":"FeatureCollection","features":[')

    def write(self, rows: Sequence[Document]) -> None:
        for row, cells in zip(rows, self._layout.by_name(rows), strict=True):
            point = {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]}
            feature = {"type": "Feature", "geometry": point, "properties": cells}
            self._file.write(self._comma + to_json(feature))
            self._comma = b",\n"
        self._credits.update(PLACE_COLUMNS["credit"](rows))

    def finish(self) -> None:
        attribution = to_json("; ".join(sorted(map(str, self._credits - {None}))))
        self._file.write(b'\n],"attribution":%s}\n' % attribution)


class Csv:
    """As Excel needs it: with a byte-order mark, and with text that it will not take for more."""

    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file, self._layout = file, layout
        self._texts = [lru_cache(CELLS_KEPT, typed=True)(self._text) for _ in layout.columns]
        file.write(codecs.BOM_UTF8)
        self._write([list(layout.columns)])

    def write(self, rows: Sequence[Document]) -> None:
        columns = map(map, self._texts, self._layout.by_column(rows))
        self._write(zip(*columns, strict=True))

    def finish(self) -> None:
        pass

    def _write(self, lines: Iterable[Sequence[str]]) -> None:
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
            return cell.isoformat(" ")[:19]
        text = "" if cell is None else str(cell).lower()
        return text.replace(".", ",") if self._layout.separator == ";" else text
