"""Tables for many visits at once, whose single reads and writes reach the store together."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from placescout_common.storage.ports import Write
from placescout_common.storage.table import R, Table, batches

T = TypeVar("T")


class HandTable(Table[R]):
    async def upsert_in_hand(
        self, ids: Iterable[str], found: dict[str, R], change: Callable[[str, R | None], R | None]
    ) -> None:
        """Like `upsert`, with what `get_many` has just found."""
        for batch in batches(ids):
            await self._change(batch, found, change)

    async def replace(self, record: R) -> bool:
        """Whether it was written: nobody else has written it since it was read."""
        [etag] = await self._documents.put(
            [Write(record.id, record.model_dump_json(), record.etag)]
        )
        return etag is not None
