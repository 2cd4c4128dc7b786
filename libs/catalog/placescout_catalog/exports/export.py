"""Turns batches into the bytes of an export, which can be sent as they come."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, closing, nullcontext
from dataclasses import dataclass, field
from io import BytesIO
from typing import BinaryIO

from pydantic_core import from_json

from placescout_catalog.exports.batches import Batch
from placescout_catalog.exports.columns import change_rows
from placescout_catalog.exports.formats import Csv, GeoJson, JsonLines, Layout, Writer
from placescout_catalog.exports.order import Format, Order
from placescout_catalog.exports.workbook import Workbook
from placescout_catalog.read_model.changes import Change
from placescout_common.errors import Failure
from placescout_common.storage.ports import Document

TEXT_WRITERS: dict[Format, Callable[[BinaryIO, Layout], Writer]] = {
    Format.JSONL: JsonLines,
    Format.CSV: Csv,
    Format.GEOJSON: GeoJson,
}
CHUNK_BYTES = 1 << 20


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
        if order.is_whole:
            return self._whole_lines()
        columns = {name: order.all_columns[name] for name in order.columns or order.all_columns}
        layout = Layout(columns, order.separator)
        return self._workbook(layout) if order.format == Format.XLSX else self._text(layout)

    async def _whole_lines(self) -> AsyncIterator[bytes]:
        async for batch in self._batches:
            self.count += len(batch)
            yield "".join([f"{_line(item)}\n" for item in batch]).encode()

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
                    with closing(Workbook(file, layout)) as writer:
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


def _line(item: object) -> object:
    return item.model_dump_json() if isinstance(item, Change) else item


def _rows(batch: Batch) -> list[Document]:
    rows: list[Document] = []
    for item in batch:
        match item:
            case str():
                rows.append(from_json(item))
            case Change():
                rows += change_rows(item)
            case _:
                rows.append(item)
    return rows
