import asyncio
from types import SimpleNamespace

from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.ports import Container
from placescout_common.storage.table import Record, Table
from placescout_websites.batching import batched, batched_queue


class Tally(Record):
    number: int = 0


async def test_writers_that_meet_in_a_batch_lose_no_change(tmp_path):
    async with open_embedded(tmp_path) as backend:
        table = Table(batched(await backend.documents(Container("Tallies"))), Tally)

        def add_one(key, old):
            return Tally(id=key, number=old.number + 1 if old else 1)

        await asyncio.gather(*(table.upsert([str(n % 10)], add_one) for n in range(50)))
        assert [tally.number async for tally in table.scan()] == [5] * 10


async def test_askers_a_few_turns_of_the_loop_apart_share_a_call():
    calls = []

    async def send(bodies):
        calls.append(bodies)

    async def ask(turns):
        for _ in range(turns):
            await asyncio.sleep(0)
        await queue.send([str(turns)])

    queue = batched_queue(SimpleNamespace(send=send))
    await asyncio.gather(ask(0), ask(2))
    assert calls == [["0", "2"]]
