"""Turns batches into the bytes of an export, which can be sent as they come."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from io import BytesIO, UnsupportedOperation
from typing import BinaryIO

from pydantic_core import from_json

from placescout_catalog.exports.batches import Batch
from placescout_catalog.exports.columns import change_rows
from placescout_catalog.exports.formats import Csv, GeoJson, JsonLines, Layout, Writer
from placescout_catalog.exports.order import Format, Order
from placescout_catalog.exports.workbook import Workbook
from placescout_catalog.read_model.changes import Change
from placescout_common.storage.ports import Document

WRITERS: dict[Format, Callable[[BinaryIO, Layout], Writer]] = {
    Format.JSONL: JsonLines,
    Format.CSV: Csv,
    Format.GEOJSON: GeoJson,
    Format.XLSX: Workbook,
}


class _Outlet(BytesIO):
    """Like a pipe, it forgets what has been taken."""

    def take(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data

    def tell(self) -> int:
        raise UnsupportedOperation


@dataclass
class Export:
    _order: Order
    _batches: AsyncIterator[Batch]
    count: int = field(default=0, init=False)
    """The places or changes so far."""

    def chunks(self) -> AsyncIterator[bytes]:
        return self._whole_lines() if self._order.is_whole else self._table()

    async def _whole_lines(self) -> AsyncIterator[bytes]:
        async for batch in self._batches:
            self.count += len(batch)
            yield "".join([f"{_line(item)}\n" for item in batch]).encode()

    async def _table(self) -> AsyncIterator[bytes]:
        order, outlet = self._order, _Outlet()
        columns = {name: order.all_columns[name] for name in order.columns or order.all_columns}
        writer = WRITERS[order.format](outlet, Layout(columns, order.separator))
        async for batch in self._batches:
            self.count += len(batch)
            await asyncio.to_thread(_write, writer, batch)
            yield outlet.take()
        writer.finish()
        yield outlet.take()


def _line(item: object) -> object:
    return item.model_dump_json() if isinstance(item, Change) else item


def _write(writer: Writer, batch: Batch) -> None:
    rows: list[Document] = []
    for item in batch:
        match item:
            case str():
                rows.append(from_json(item))
            case Change():
                rows += change_rows(item)
            case _:
                rows.append(item)
    writer.write(rows)
