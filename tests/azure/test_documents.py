"""Cosmos DB when it throttles, fails or loses a reply, and its limits."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest

from placescout_common.budget import Budget
from placescout_common.errors import BadInput, Failure, Outage
from placescout_common.google.prices import PHOTO
from placescout_common.ledger import Ledger
from placescout_common.storage.azure.indexing import indexing_policy
from placescout_common.storage.azure.items import MARKS_KEPT
from placescout_common.storage.ports import Container, Filter, Write
from placescout_common.storage.table import Record, Table
from placescout_crawler.records import GRID_CELLS

THINGS = Container("Things", tombstones=True)
A_WRITE = b'"_writes"'


class Tally(Record):
    count: int = 0


def plus_one(key, tally):
    return Tally(id=key, count=(tally.count if tally else 0) + 1)


async def open_table(azure, **changes):
    return Table(await (await azure.open(**changes)).documents(THINGS), Tally)


@pytest.mark.parametrize("status", [429, 449, 408, 500, 503])
async def test_throttling_and_passing_errors_are_waited_out(azure, status):
    table = await open_table(azure)
    # The SDK gives up on throttling after nine tries of its own.
    azure.cosmos.refuse(status, times=25 if status == 429 else 2)

    await table.add([Tally(id="a", count=1)])

    assert not azure.cosmos.has_trouble_left
    assert (await table.get("a")).count == 1


async def test_a_replica_that_lags_behind_the_session_means_no_missing_item(azure):
    table = await open_table(azure)
    await table.add([Tally(id="a", count=1)])
    for read in (lambda: table.get("a"), table.count):
        azure.cosmos.refuse(404, times=3, substatus=1002)
        assert await read()


async def test_queries_are_right_across_partitions_and_empty_pages(azure):
    backend = await azure.open(database=f"partitioned-{azure.access().database}")
    things = await backend.documents(Container("Things", (("count",),), tombstones=True))
    table, some = Table(things, Tally), Filter("count", ">", 0)
    assert (await table.count(), await table.total("count"), await table.first()) == (0, 0, [])
    tallies = [Tally(id=f"t{number:02}", count=number % 4) for number in range(24)]
    await table.add(tallies)
    await table.delete([tallies.pop().id])

    assert (await table.count(), await table.total("count", some)) == (23, 33)
    assert len(await table.get_many(tally.id for tally in tallies)) == 23
    assert len(await things.changed_since(0, "", 100)) == 24
    paged = []
    while page := await things.page([some], "count", paged[-1] if paged else None, 5):
        paged += [stored.document for stored in page]
    assert [(d["count"], d["id"]) for d in paged] == sorted(
        (tally.count, tally.id) for tally in tallies if tally.count
    )


async def test_a_long_outage_is_an_outage_and_then_passes(azure):
    table = await open_table(azure, patience=timedelta(seconds=0.3))
    with azure.cosmos.shut(), pytest.raises(Outage, match="Cosmos DB does not answer"):
        await table.count()
    assert await table.count() == 0


async def test_a_refused_key_is_bad_input_at_once(azure):
    table = await open_table(azure)
    azure.cosmos.refuse(401, times=2)
    with pytest.raises(BadInput, match="PLACESCOUT_COSMOS_CONNECTION_STRING"):
        await table.get("a")


@pytest.mark.parametrize("earlier", [0, 1, MARKS_KEPT + 1])
@pytest.mark.parametrize("others", [0, 3])
async def test_a_write_whose_reply_is_lost_is_made_once(azure, earlier, others):
    table, rival = await open_table(azure), await open_table(azure)
    for _ in range(earlier):
        await table.upsert(["a"], plus_one)

    async def overtake():
        for _ in range(others):
            await rival.upsert(["a"], plus_one)

    azure.cosmos.lose_reply(A_WRITE, meanwhile=overtake)
    written = await table.upsert(["a"], plus_one)

    assert not azure.cosmos.has_trouble_left
    assert (await table.get("a")).count == earlier + 1 + others
    await table.update_in_hand(written.values(), lambda tally: plus_one("a", tally))
    assert (await table.get("a")).count == earlier + 2 + others


async def test_a_write_whose_fate_cannot_be_told_is_not_repeated(azure):
    table, rival = await open_table(azure), await open_table(azure)
    await table.add([Tally(id="a")])

    async def overtake():
        for _ in range(MARKS_KEPT):
            await rival.upsert(["a"], plus_one)

    azure.cosmos.lose_reply(A_WRITE, meanwhile=overtake)
    with pytest.raises(Outage, match="not repeated"):
        await table.upsert(["a"], plus_one)
    assert (await table.get("a")).count == 1 + MARKS_KEPT


async def test_a_refund_whose_reply_is_lost_takes_back_one_call(azure):
    ledger = await Ledger.open(await azure.open(), Budget(Decimal(0)))
    await ledger.reserve(PHOTO)
    reservation = await ledger.reserve(PHOTO)

    azure.cosmos.lose_reply(A_WRITE)
    await ledger.refund(reservation)

    assert not azure.cosmos.has_trouble_left
    assert (await ledger.spending()).calls == {PHOTO.name: 1}


@pytest.mark.parametrize("filling", ["x" * 2_100_000, "ö" * 400_000], ids=["plain", "escaped"])
async def test_a_document_over_the_limit_is_refused_by_name(azure, filling):
    things = await (await azure.open()).documents(THINGS)
    text = json.dumps({"id": "big", "filling": filling}, ensure_ascii=False)
    with pytest.raises(Failure, match=r"'big' has .* bytes, and Cosmos DB takes 2 MB"):
        await things.put([Write("big", text, None)])
    assert await things.count([]) == 0


async def test_a_new_container_gets_its_indexes_and_cells_a_spatial_one(azure):
    cells = await (await azure.open()).documents(GRID_CELLS)
    policy = indexing_policy(GRID_CELLS)
    assert policy["spatialIndexes"] == [{"path": "/geometry/*", "types": ["Polygon"]}]

    # The emulator ignores indexing policies. The stand-in holds every query of every test to them.
    if azure.services.are_stand_ins:
        assert (await cells._items.read())["indexingPolicy"] == policy
        with pytest.raises(Failure, match="no index"):
            await cells.count([Filter("level", "=", 1)])
