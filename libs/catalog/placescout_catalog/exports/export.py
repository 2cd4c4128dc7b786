"""What an export is asked to hold, and its bytes."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from datetime import datetime
from enum import StrEnum
from io import BytesIO
from typing import Annotated, BinaryIO, Literal, Self

from pydantic import Field, model_validator
from pydantic_core import from_json

from placescout_catalog.exports.columns import CHANGE_COLUMNS, PLACE_COLUMNS, Column, change_rows
from placescout_catalog.exports.formats import Csv, GeoJson, JsonLines, Layout, Writer, Xlsx
from placescout_catalog.read_model.changes import Change, find_changes
from placescout_catalog.read_model.overview import find_sources
from placescout_catalog.read_model.places import find_places
from placescout_catalog.read_model.readers import Readers
from placescout_catalog.selection import ChangeSelection, Selection, Sort, Words
from placescout_common.sources import CREDITS
from placescout_common.storage.ports import Document

BATCH = 500
CHUNK_BYTES = 2**18


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    GEOJSON = "geojson"


WRITERS: dict[Format, Callable[[BinaryIO, Layout], Writer]] = {
    Format.JSONL: JsonLines,
    Format.CSV: Csv,
    Format.XLSX: Xlsx,
    Format.GEOJSON: GeoJson,
}


class Order(Selection, ChangeSelection):
    format: Format = Format.JSONL
    columns: Annotated[list[str], Words] = Field(
        [], description="By default all; JSON Lines then holds whole places or changes."
    )
    separator: Literal[",", ";"] = Field(
        ",", description="Of CSV. With `;`, numbers get a decimal comma, as German Excel expects."
    )
    changes: bool = Field(False, description="What opened, closed or changed, newest first.")

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not self.changes and (self.since or self.until or self.kind or self.place_id):
            raise ValueError("since, until, kind and place_id apply only with changes")
        if self.changes and self.sort:
            raise ValueError("changes always come newest first, so they take no sort")
        if unknown := [name for name in self.columns if name not in self.all_columns]:
            raise ValueError(
                f"there is no column {unknown[0][:40]!r}; there are {', '.join(self.all_columns)}"
            )
        return self

    @property
    def all_columns(self) -> dict[str, Column]:
        return CHANGE_COLUMNS if self.changes else PLACE_COLUMNS


class Export:
    def __init__(self, readers: Readers, order: Order, now: datetime) -> None:
        self._readers, self._now = readers, now
        by_id = {"sort": order.sort or (Sort.DISTANCE if order.near else Sort.ID)}
        self._order = order.of_any_status().model_copy(update=by_id)
        self.count = 0
        """The places or changes so far."""

    async def chunks(self) -> AsyncIterator[bytes]:
        order = self._order
        if order.format == Format.JSONL and not order.columns:
            async for batch in self._batches():
                lines = (row if isinstance(row, str) else row.model_dump_json() for row in batch)
                yield "".join(f"{line}\n" for line in lines).encode()
            return
        layout = Layout(
            {name: order.all_columns[name] for name in order.columns or order.all_columns},
            [CREDITS[s] for s in await self._readers.ask(find_sources) if s in CREDITS],
            order.separator,
        )
        # A workbook is written all at once at the end; the other formats as they come.
        with tempfile.TemporaryFile() if order.format == Format.XLSX else BytesIO() as file:
            writer = WRITERS[order.format](file, layout)
            async for batch in self._batches():
                await asyncio.to_thread(_write, writer, batch)
                if isinstance(file, BytesIO):
                    yield file.getvalue()
                    file.seek(0)
                    file.truncate()
            await asyncio.to_thread(writer.finish)
            file.seek(0)
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    async def _batches(self) -> AsyncIterator[list[str] | list[Change]]:
        """Each is a question of its own, so that a slow download holds nothing up."""
        order, now, ask, after = self._order, self._now, self._readers.ask, None
        while True:
            batch: list[str] | list[Change]
            if order.changes:
                found = await ask(find_changes, order, order, now, BATCH, after, with_total=False)
                batch, after = found.changes, found.after
            else:
                page = await ask(find_places, order, now, BATCH, after, with_total=False)
                batch, after = [hit.json for hit in page.hits], page.after
            self.count += len(batch)
            yield batch
            if after is None:
                return


def _write(writer: Writer, batch: list[str] | list[Change]) -> None:
    rows: list[Document] = []
    for item in batch:
        rows += [from_json(item)] if isinstance(item, str) else change_rows(item)
    writer.write(rows)
