"""Service Bus when connections break, and its limits."""

from datetime import timedelta

import pytest

from placescout_common.errors import BadInput, Failure, Outage
from placescout_common.storage.azure.calls import RETRIES
from placescout_common.storage.ports import LockLost
from tests.polling import until

MOMENT = timedelta(seconds=0.3)


async def open_queue(azure, env=None, **changes):
    return await (await azure.open(env, **changes)).queue("places")


async def test_a_send_whose_reply_is_lost_leaves_copies_that_can_be_told_apart(azure):
    queue = await open_queue(azure)
    azure.service_bus.lose_reply(b"a photo")
    await queue.send(["a photo"])

    first, second = await queue.receive(2)
    assert first.body == second.body
    assert first.id != second.id


async def test_a_lock_goes_with_its_connection_and_the_message_comes_again(azure):
    queue = await open_queue(azure, azure.second_directory, patience=MOMENT)
    await queue.send(["a"])
    (first,) = await queue.receive(1)
    with azure.service_bus.shut(), pytest.raises(Outage, match="Service Bus"):
        await queue.receive(1)

    with pytest.raises(LockLost):
        await queue.postpone(first, timedelta())

    (again,) = await until(lambda: queue.receive(1))
    assert (again.id, again.postponements) == (first.id, 0)
    await queue.complete(again)
    assert await queue.is_empty()


async def test_the_lock_time_is_learnt_from_the_messages(azure):
    queue = await open_queue(azure)
    await queue.send(["a"])
    await queue.receive(1)
    assert timedelta(seconds=10) < queue.lock_time <= timedelta(seconds=16)


async def test_a_missing_queue_is_named(azure):
    queue = await open_queue(azure, {"PLACESCOUT_PLACES_QUEUE": "nowhere"})
    with pytest.raises(BadInput, match="queue nowhere"):
        await queue.send(["a"])


async def test_a_message_over_the_limit_is_refused(azure):
    with pytest.raises(Failure, match="over Service Bus's limit"):
        await (await open_queue(azure)).send(["x" * 1_100_000])


async def test_throttling_is_waited_out_and_costs_no_lock(azure):
    if not azure.services.are_stand_ins:
        pytest.skip("the emulator does not throttle")
    queue, retries = await open_queue(azure), RETRIES.labels("Service Bus")._value
    await queue.send(["a", "b"])
    held = await until(lambda: queue.receive(1)) + await until(lambda: queue.receive(1))
    before = retries.get()

    await queue.send(["c"] * 1500)
    await queue.postpone(held[0], timedelta(minutes=1))
    assert await queue.depth() == 1502
    await queue.complete(held[1])

    assert retries.get() > before


async def test_an_expired_message_that_azure_still_shows_is_not_waiting(azure):
    backend = await azure.open()
    await (await backend.queue("places", timedelta(seconds=1))).send(["a"])
    queue = await open_queue(azure)
    await until(queue.is_empty, seconds=15)
    await queue.send(["b"])
    assert (await queue.is_empty(), await queue.depth()) == (False, 1)
