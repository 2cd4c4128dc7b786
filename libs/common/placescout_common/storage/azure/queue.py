"""A Service Bus queue. It needs the rights to send and to receive, and none to manage."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from azure.servicebus import ServiceBusMessage, ServiceBusReceivedMessage, ServiceBusSubQueue
from azure.servicebus.aio import ServiceBusClient, ServiceBusReceiver
from azure.servicebus.exceptions import MessageLockLostError, MessageSizeExceededError

from placescout_common.errors import Failure
from placescout_common.storage.azure import messages
from placescout_common.storage.azure.calls import Caller
from placescout_common.storage.azure.link import Link
from placescout_common.storage.ports import DeadLetter, Delivery, LockLost

SHORTEST_LOCK = timedelta(seconds=5)
LONGEST_TRUSTED_LOCK = timedelta(seconds=30)
RECEIVE_SECONDS = 0.5
SENDER_IDLE_SECONDS = 3
PEEKER_IDLE_SECONDS = 0.1
"""Any open receiver draws a message to itself, so one that only looks is closed at once."""
PEEK_BATCH = 250
REQUEUE_BATCH = 20
REQUEUE_WAIT_SECONDS = 2
LONGEST_REASON = 1000
ONCE = timedelta()

Received = ServiceBusReceivedMessage
Settlement = Callable[[ServiceBusReceiver, Received], Awaitable[object]]


class ServiceBusQueue:
    def __init__(
        self, client: ServiceBusClient, call: Caller, name: str, keep: timedelta | None
    ) -> None:
        self._call = call
        self._store = f"queue {name}"
        self._keep = keep
        receiver = partial(client.get_queue_receiver, name)
        self._sender = Link(partial(client.get_queue_sender, name), SENDER_IDLE_SECONDS)
        self._receiver = Link(receiver, None)
        self._peeker = Link(receiver, PEEKER_IDLE_SECONDS)
        self._dead_receiver = partial(receiver, sub_queue=ServiceBusSubQueue.DEAD_LETTER)
        self._dead = Link(self._dead_receiver, PEEKER_IDLE_SECONDS)
        self._locked: dict[str, tuple[ServiceBusReceiver, Received]] = {}
        self.lock_time = SHORTEST_LOCK
        """Learnt from the messages, as reading the queue's own setting takes more rights."""

    async def close(self) -> None:
        links = self._sender, self._receiver, self._peeker, self._dead
        await asyncio.gather(*(link.close() for link in links))

    async def send(self, bodies: Sequence[str]) -> None:
        await self._send([messages.outgoing(body, self._keep) for body in bodies])

    async def receive(self, limit: int) -> list[Delivery]:
        async def attempt() -> list[tuple[ServiceBusReceiver, Received]]:
            async with self._receiver.use() as receiver:
                received = await receiver.receive_messages(limit, RECEIVE_SECONDS)
                return [(receiver, message) for message in received]

        deliveries = []
        for receiver, message in await self._call(self._store, attempt):
            # One that has waited in the SDK's buffer for too long is another receiver's by now.
            if left := messages.lock_left(message):
                self.lock_time = max(self.lock_time, min(left, LONGEST_TRUSTED_LOCK))
                deliveries.append(messages.to_delivery(message))
                self._locked[deliveries[-1].lock] = receiver, message
        self._locked = {k: held for k, held in self._locked.items() if messages.lock_left(held[1])}
        return deliveries

    async def renew(self, delivery: Delivery) -> None:
        await self._settle(delivery, ServiceBusReceiver.renew_message_lock)

    async def complete(self, delivery: Delivery) -> None:
        await self._settle(delivery, ServiceBusReceiver.complete_message)

    async def postpone(self, delivery: Delivery, delay: timedelta) -> None:
        """The copy is sent first, so a failure in between repeats the message and loses none."""
        copy = messages.outgoing(delivery.body, self._keep, delivery.id, delivery.postponements + 1)

        async def schedule() -> list[int]:
            async with self._sender.use() as sender:
                return await sender.schedule_messages(copy, datetime.now(UTC) + delay)

        async def withdraw() -> None:
            async with self._sender.use() as sender:
                await sender.cancel_scheduled_messages(numbers)

        await self.renew(delivery)
        numbers = await self._call(self._store, schedule, ONCE)
        try:
            await self.complete(delivery)
        except LockLost:
            with suppress(Failure):
                await self._call(self._store, withdraw, ONCE)
            raise

    async def dead_letter(self, delivery: Delivery, reason: str) -> None:
        await self._settle(
            delivery,
            lambda receiver, message: receiver.dead_letter_message(
                message, "Poison", reason[:LONGEST_REASON]
            ),
        )

    async def dead_letters(self) -> list[DeadLetter]:
        return [messages.to_dead_letter(message) async for message in self._browse(self._dead)]

    async def requeue(self, ids: Sequence[str]) -> None:
        wanted = set(ids).intersection(letter.id for letter in await self.dead_letters())
        await self._dead.close()
        # Locks last only as long as their connection, so this one stays open to the end.
        dead = Link(self._dead_receiver, None)
        try:
            await self._requeue(dead, wanted)
        finally:
            await dead.close()

    async def _requeue(self, dead: Link[ServiceBusReceiver], wanted: set[str]) -> None:
        """Dead letters come only in order, so the unwanted ones stay locked until the end."""
        passed: dict[int | None, Received] = {}
        taken: list[tuple[DeadLetter, Received]] = []

        async def take_some() -> bool:
            async with dead.use() as receiver:
                batch = await receiver.receive_messages(REQUEUE_BATCH, REQUEUE_WAIT_SECONDS)
            is_new = any(message.sequence_number not in passed for message in batch)
            for message in batch:
                letter = messages.to_dead_letter(message)
                if letter.id in wanted:
                    wanted.remove(letter.id)
                    taken.append((letter, message))
                else:
                    passed[message.sequence_number] = message
            return is_new

        async def complete(message: Received) -> None:
            async with dead.use() as receiver:
                await receiver.complete_message(message)

        async def put_back(message: Received) -> None:
            async with dead.use() as receiver:
                with suppress(MessageLockLostError):
                    await receiver.abandon_message(message)

        has_more = True
        while wanted and has_more:
            has_more = await self._call(self._store, take_some, ONCE)
            await self._send([messages.outgoing(x.body, self._keep, x.id) for x, _ in taken])
            while taken:
                await self._call(self._store, partial(complete, taken.pop()[1]), ONCE)
        for message in passed.values():
            await self._call(self._store, partial(put_back, message), ONCE)
        if wanted:
            raise Failure(
                f"{len(wanted):,} dead letters of the {self._store} are locked by another process "
                "or could not be reached in time. Requeue them again."
            )

    async def is_empty(self) -> bool:
        async for message in self._browse(self._looking, at_first=1):
            if not messages.has_expired(message):
                return False
        return True

    async def depth(self) -> int:
        return sum([not messages.has_expired(each) async for each in self._browse(self._looking)])

    @property
    def _looking(self) -> Link[ServiceBusReceiver]:
        return self._receiver if self._receiver.handler else self._peeker

    async def _browse(
        self, link: Link[ServiceBusReceiver], at_first: int = PEEK_BATCH
    ) -> AsyncIterator[Received]:
        """Only an empty page is the end, as a page can be short."""
        first, limit = 1, at_first
        while page := await self._peek(link, first, limit):
            for message in page:
                yield message
            first, limit = (page[-1].sequence_number or 0) + 1, PEEK_BATCH

    async def _peek(self, link: Link[ServiceBusReceiver], first: int, limit: int) -> list[Received]:
        async def attempt() -> list[Received]:
            async with link.use() as receiver:
                return await receiver.peek_messages(limit, sequence_number=first)

        return await self._call(self._store, attempt)

    async def _send(self, unsent: list[ServiceBusMessage]) -> None:
        async def send_a_batch() -> None:
            async with self._sender.use() as sender:
                batch = await sender.create_message_batch()
                with suppress(MessageSizeExceededError):
                    for message in unsent:
                        batch.add_message(message)
                if not len(batch):
                    raise Failure(
                        f"A message for the {self._store} is over Service Bus's limit of "
                        f"{batch.max_size_in_bytes:,} bytes. It is not sent."
                    )
                await sender.send_messages(batch)
                del unsent[: len(batch)]

        while unsent:
            await self._call(self._store, send_a_batch)

    async def _settle(self, delivery: Delivery, settlement: Settlement) -> None:
        """A lock does not outlive its connection, so there is nothing to try again."""

        def held() -> tuple[ServiceBusReceiver, Received]:
            owner, message = self._locked.get(delivery.lock, (None, None))
            if not (owner and owner is self._receiver.handler and message and message.lock_token):
                raise LockLost(delivery.id)
            return owner, message

        async def attempt() -> None:
            held()
            async with self._receiver.use():
                try:
                    await settlement(*held())
                except MessageLockLostError:
                    raise LockLost(delivery.id) from None

        await self._call(self._store, attempt, ONCE)
