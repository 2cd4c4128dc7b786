"""What an export is asked to hold, and its bytes."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, closing, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from io import BytesIO
from typing import Annotated, BinaryIO, Literal, Self

from pydantic import Field, model_validator
from pydantic_core import from_json

from placescout_catalog.exports.columns import CHANGE_COLUMNS, PLACE_COLUMNS, Column, change_rows
from placescout_catalog.exports.formats import Csv, GeoJson, JsonLines, Layout, Writer, Xlsx
from placescout_catalog.public import public_json
from placescout_catalog.read_model.changes import Change, find_changes
from placescout_catalog.read_model.places import find_places
from placescout_catalog.read_model.readers import Readers
from placescout_catalog.selection import ChangeSelection, Selection, Sort, Words
from placescout_catalog.unreadable import readable
from placescout_common.errors import Failure
from placescout_common.place import Place
from placescout_common.storage.ports import Document
from placescout_common.storage.table import Table

BATCH = 500
CHUNK_BYTES = 2**18

Batch = list[str] | list[Change]
"""Places as JSON, or changes."""


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    GEOJSON = "geojson"


TEXT_WRITERS: dict[Format, Callable[[BinaryIO, Layout], Writer]] = {
    Format.JSONL: JsonLines,
    Format.CSV: Csv,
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
    def selects_nothing(self) -> bool:
        return self.model_dump(exclude_defaults=True).keys() <= {"format", "columns", "separator"}

    @property
    def all_columns(self) -> dict[str, Column]:
        return CHANGE_COLUMNS if self.changes else PLACE_COLUMNS


@dataclass
class Export:
    _order: Order
    _batches: AsyncIterator[Batch]
    _workbook_turn: AbstractAsyncContextManager[object] = field(default_factory=nullcontext)
    """Held while a workbook is built, which takes far more disk than the finished one."""
    count: int = field(default=0, init=False)
    """The places or changes so far."""

    def chunks(self) -> AsyncIterator[bytes]:
        order = self._order
        if order.format == Format.JSONL and not order.columns:
            return self._whole_lines()
        columns = {name: order.all_columns[name] for name in order.columns or order.all_columns}
        layout = Layout(columns, order.separator)
        return self._workbook(layout) if order.format == Format.XLSX else self._text(layout)

    async def _whole_lines(self) -> AsyncIterator[bytes]:
        async for batch in self._batches:
            self.count += len(batch)
            lines = (row if isinstance(row, str) else row.model_dump_json() for row in batch)
            yield "".join(f"{line}\n" for line in lines).encode()

    async def _text(self, layout: Layout) -> AsyncIterator[bytes]:
        buffer = BytesIO()
        writer = TEXT_WRITERS[self._order.format](buffer, layout)
        async for batch in self._batches:
            await self._write(writer, batch)
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
        writer.finish()
        yield buffer.getvalue()

    async def _workbook(self, layout: Layout) -> AsyncIterator[bytes]:
        """It can be sent only once it is whole."""
        try:
            with tempfile.TemporaryFile() as file:
                async with self._workbook_turn:
                    with closing(Xlsx(file, layout)) as writer:
                        async for batch in self._batches:
                            await self._write(writer, batch)
                        await asyncio.to_thread(writer.finish)
                file.seek(0)
                while chunk := file.read(CHUNK_BYTES):
                    yield chunk
        except OSError as error:
            raise Failure(
                f"Cannot build the workbook in the temporary folder: {error.strerror}. "
                "Make room there, or name another in TMPDIR."
            ) from None

    async def _write(self, writer: Writer, batch: Batch) -> None:
        self.count += len(batch)
        await asyncio.to_thread(lambda: writer.write(_rows(batch)))


async def all_stored(places: Table[Place]) -> AsyncIterator[Batch]:
    """For an order that selects nothing, which so needs no read model."""
    async for page in places.raw_pages():
        yield [public_json(place) for place in readable(page, Place) if not place.excluded]


async def all_found(readers: Readers, order: Order, now: datetime) -> AsyncIterator[Batch]:
    """Each batch is a question of its own, so that a slow download holds nothing up."""
    sort = order.sort or (Sort.DISTANCE if order.near else Sort.ID)
    order, after = order.of_any_status().model_copy(update={"sort": sort}), None
    while True:
        if order.changes:
            found = await readers.ask(
                find_changes, order, order, now, BATCH, after, with_total=False
            )
            yield found.changes
            after = found.after
        else:
            page = await readers.ask(find_places, order, now, BATCH, after, with_total=False)
            yield [hit.json for hit in page.hits]
            after = page.after
        if after is None:
            return


def _rows(batch: Batch) -> list[Document]:
    rows: list[Document] = []
    for item in batch:
        rows += [from_json(item)] if isinstance(item, str) else change_rows(item)
    return rows
