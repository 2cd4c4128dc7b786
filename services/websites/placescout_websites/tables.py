"""A table that writes records in hand, new ones too, without reading them again first."""

from collections.abc import Callable, Iterable

from placescout_common.storage.ports import Write
from placescout_common.storage.table import R, Table, batches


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
