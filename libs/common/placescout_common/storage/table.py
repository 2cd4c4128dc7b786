"""Typed access to a container, with the read, change, replace-if-ETag loop written once."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from datetime import datetime
from itertools import count, islice
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from placescout_common.clock import stamp
from placescout_common.storage.ports import (
    Document,
    Documents,
    Filter,
    Operator,
    Scalar,
    Stored,
    Write,
)

BATCH = 200


class Model(BaseModel):
    """Stored as camelCase JSON. Fields that this release does not know are kept."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, extra="allow"
    )


class Record(Model):
    id: str
    etag: str | None = Field(default=None, exclude=True)
    """Of the stored version that this was read from, or written as."""

    def same_as(self, other: "Record | None") -> bool:
        return other is not None and self.model_dump() == other.model_dump()


R = TypeVar("R", bound=Record)
T = TypeVar("T")


def where(field: str, operator: Operator, value: Scalar | datetime) -> Filter:
    return Filter(field, operator, stamp(value) if isinstance(value, datetime) else value)


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


class Table(Generic[R]):
    def __init__(self, documents: Documents, record: type[R]) -> None:
        self._documents = documents
        self._record = record

    async def get(self, record_id: str) -> R | None:
        return (await self.get_many([record_id])).get(record_id)

    async def get_many(self, ids: Iterable[str]) -> dict[str, R]:
        return {
            record_id: self._load(stored)
            for batch in batches(ids)
            for record_id, stored in (await self._documents.get(batch)).items()
        }

    async def add(self, records: Iterable[R]) -> None:
        """Create the records that do not exist yet, and leave the others as they are."""
        for batch in batches(records):
            await self._documents.put([Write(new.id, new.model_dump_json(), None) for new in batch])

    async def upsert(
        self, ids: Iterable[str], change: Callable[[str, R | None], R | None]
    ) -> dict[str, R]:
        """Store what `change` makes of each record, or of its absence, and return what it wrote.

        `change` may edit its argument, and returns None to write nothing. It runs again on a
        fresh copy whenever another writer came first.
        """
        written: dict[str, R] = {}
        for batch in batches(dict.fromkeys(ids)):
            written |= await self._change(batch, await self.get_many(batch), change)
        return written

    async def update(self, ids: Iterable[str], change: Callable[[R], R | None]) -> dict[str, R]:
        """Like `upsert`, for the records that exist."""
        return await self.upsert(ids, lambda _, record: change(record) if record else None)

    async def update_in_hand(
        self, records: Iterable[R], change: Callable[[R], R | None]
    ) -> dict[str, R]:
        """Like `update`, but records that were just read or written are not read again first."""
        written: dict[str, R] = {}
        for batch in batches(records):
            in_hand = {record.id: record for record in batch}
            written |= await self._change(
                list(in_hand), in_hand, lambda _, old: old and change(old)
            )
        return written

    async def upsert_in_hand(
        self, ids: Iterable[str], found: dict[str, R], change: Callable[[str, R | None], R | None]
    ) -> None:
        """Like `upsert`, with what `get_many` has just found."""
        for batch in batches(ids):
            await self._change(batch, found, change)

    async def replace(self, record: R) -> bool:
        """Whether it was written: nobody else has written it since it was read."""
        write = Write(record.id, record.model_dump_json(), record.etag)
        [etag] = await self._documents.put([write])
        return etag is not None

    async def amend(self, record: R, **fields: object) -> R:
        """Set fields on a record in hand, and return it as it is stored now."""
        written = await self.update_in_hand([record], lambda old: old.model_copy(update=fields))
        return written.get(record.id, record)

    async def assign(self, ids: Iterable[str], **fields: object) -> dict[str, R]:
        """Set fields on the records that exist."""
        return await self.update(ids, lambda record: record.model_copy(update=fields))

    async def delete(self, ids: Iterable[str]) -> None:
        for batch in batches(ids):
            await self._documents.delete(batch)

    async def clear(self) -> None:
        async for page in self.raw_pages():
            await self.delete(document["id"] for document, _ in page)

    async def count(self, *filters: Filter) -> int:
        return await self._documents.count(filters)

    async def total(self, field: str, *filters: Filter) -> int:
        return round(await self._documents.total(field, filters))

    async def first(self, *filters: Filter, order_by: str | None = None, limit: int = 1) -> list[R]:
        page = await self._documents.page(filters, order_by, None, limit)
        return [self._load(stored) for stored in page]

    async def raw_pages(
        self, *filters: Filter, order_by: str | None = None
    ) -> AsyncIterator[list[Stored]]:
        """Documents as they are stored, for readers that need a field or two of very many."""
        after: Document | None = None
        while page := await self._documents.page(filters, order_by, after, BATCH):
            after = page[-1].document
            yield page
            if len(page) < BATCH:
                return

    async def pages(self, *filters: Filter, order_by: str | None = None) -> AsyncIterator[list[R]]:
        async for page in self.raw_pages(*filters, order_by=order_by):
            yield [self._load(stored) for stored in page]

    async def scan(self, *filters: Filter, order_by: str | None = None) -> AsyncIterator[R]:
        async for page in self.pages(*filters, order_by=order_by):
            for record in page:
                yield record

    async def _change(
        self, ids: list[str], found: dict[str, R], change: Callable[[str, R | None], R | None]
    ) -> dict[str, R]:
        written: dict[str, R] = {}
        for attempt in count(1):
            etags = {key: record.etag for key, record in found.items()}
            changed = [new for key in ids if (new := change(key, found.get(key))) is not None]
            writes = [Write(new.id, new.model_dump_json(), etags.get(new.id)) for new in changed]
            for new, etag in zip(changed, await self._documents.put(writes), strict=True):
                if etag:
                    new.etag = etag
                    written[new.id] = new
            if not (ids := [new.id for new in changed if new.id not in written]):
                break
            await asyncio.sleep(random.uniform(0, min(0.002 * attempt, 0.2)))
            found = await self.get_many(ids)
        return written

    def _load(self, stored: Stored) -> R:
        record = self._record.model_validate(stored.document)
        record.etag = stored.etag
        return record
