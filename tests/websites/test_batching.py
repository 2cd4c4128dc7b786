import asyncio

from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.ports import Container
from placescout_common.storage.table import Record, Table
from placescout_websites.batching import batched


class Tally(Record):
    number: int = 0


async def test_writers_that_meet_in_a_batch_lose_no_change(tmp_path):
    async with open_embedded(tmp_path) as backend:
        table = Table(batched(await backend.documents(Container("Tallies"))), Tally)

        def add_one(key, old):
            return Tally(id=key, number=old.number + 1 if old else 1)

        await asyncio.gather(*(table.upsert([str(n % 10)], add_one) for n in range(50)))
        assert [tally.number async for tally in table.scan()] == [5] * 10
