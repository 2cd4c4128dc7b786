"""How a worker settles messages."""

import asyncio
from datetime import timedelta

import pytest

from placescout_common.errors import BadInput, Outage
from placescout_common.health import Health
from placescout_common.storage.embedded import open_embedded
from placescout_common.worker import DELIVERIES_BEFORE_POISON, Poison, Worker
from tests.polling import until


@pytest.fixture
async def queue(tmp_path, clock):
    async with open_embedded(tmp_path, clock=clock) as backend:
        yield await backend.queue("work")


def worker_for(queue, handle, concurrency=3, health=None, given_up=None):
    async def give_up(delivery, reason):
        given_up.append(delivery.body)

    return Worker("test", queue, handle, give_up, concurrency, health or Health())


async def test_no_more_messages_are_in_work_than_allowed(queue):
    await queue.send([str(n) for n in range(20)])
    in_work, peaks, release = set(), [], asyncio.Event()

    async def handle(delivery):
        in_work.add(delivery.body)
        peaks.append(len(in_work))
        if len(in_work) == 3:
            release.set()
        await release.wait()
        in_work.remove(delivery.body)

    await worker_for(queue, handle).run(asyncio.Event(), drain=True)
    assert (len(peaks), max(peaks)) == (20, 3)
    assert await queue.is_empty()


async def test_poison_is_dead_lettered_with_its_reason_and_costs_only_itself(queue):
    await queue.send(["good", "bad"])
    given_up = []

    async def handle(delivery):
        if delivery.body == "bad":
            raise Poison("It is bad.")

    await worker_for(queue, handle, given_up=given_up).run(asyncio.Event(), drain=True)
    assert [(letter.body, letter.reason) for letter in await queue.dead_letters()] == [
        ("bad", "It is bad.")
    ]
    assert given_up == ["bad"]


async def test_a_message_that_keeps_killing_its_receivers_is_not_tried_again(queue, clock):
    await queue.send(["lethal"])
    for _ in range(DELIVERIES_BEFORE_POISON):
        await queue.receive(1)
        clock.now += queue.lock_time
    handled = []

    async def handle(delivery):
        handled.append(delivery)

    await worker_for(queue, handle, given_up=[]).run(asyncio.Event(), drain=True)
    assert (handled, len(await queue.dead_letters())) == ([], 1)


@pytest.mark.parametrize("error", [Outage("Down."), OSError("No space left on device")])
async def test_an_outage_is_reported_and_postpones_the_message(queue, clock, error):
    await queue.send(["a"])
    health, stop = Health(), asyncio.Event()

    async def handle(delivery):
        stop.set()
        raise error

    await worker_for(queue, handle, health=health).run(stop)
    assert health.problems == {"test": str(error)}
    clock.advance(seconds=1)
    assert [delivery.postponements for delivery in await queue.receive(1)] == [1]


async def test_draining_ends_at_once_on_a_rejected_key_and_loses_nothing(queue):
    await queue.send([str(n) for n in range(10)])

    async def handle(delivery):
        raise BadInput("Wrong key.")

    with pytest.raises(BadInput, match="Wrong key"):
        await worker_for(queue, handle).run(asyncio.Event(), drain=True)
    assert (await queue.depth(), await queue.dead_letters()) == (10, [])


async def test_locks_are_renewed_during_work_and_handed_back_on_cancellation(queue, clock):
    queue.lock_time = timedelta(seconds=0.03)
    await queue.send(["slow"])
    renewals, renew = [], queue.renew

    async def counted_renew(delivery):
        await renew(delivery)
        renewals.append(delivery.body)

    queue.renew = counted_renew
    running = asyncio.create_task(
        worker_for(queue, lambda _: asyncio.Event().wait()).run(asyncio.Event())
    )
    await until(lambda: len(renewals) >= 2)
    running.cancel()
    await asyncio.wait([running])

    assert [delivery.body for delivery in await queue.receive(1)] == ["slow"]


async def test_an_idle_worker_is_ready_again_when_its_queue_is_back(queue, monkeypatch):
    async def unreachable(limit):
        raise Outage("The broker is away.")

    health, stop = Health(), asyncio.Event()
    with monkeypatch.context() as patch:
        patch.setattr(queue, "receive", unreachable)
        running = asyncio.create_task(worker_for(queue, None, health=health).run(stop))
        assert await until(lambda: dict(health.problems)) == {"test": "The broker is away."}
    await until(lambda: not health.problems, seconds=10)
    stop.set()
    await running


async def test_a_message_whose_lock_a_clock_jump_ended_is_not_handled_twice_at_once(queue, clock):
    await queue.send(["slow"])
    steps, release = [], asyncio.Event()

    async def handle(delivery):
        if delivery.body == "quick":
            release.set()
            return
        steps.append("begun")
        if len(steps) == 1:
            clock.advance(hours=1)
            await queue.send(["quick"])
        await release.wait()
        steps.append("ended")

    await worker_for(queue, handle).run(asyncio.Event(), drain=True)
    assert steps == ["begun", "ended", "begun", "ended"]
