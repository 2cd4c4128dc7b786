"""Consumes a queue: bounded concurrency, lock renewal, backoff in an outage, dead letters."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

import structlog
from prometheus_client import Counter, Histogram

from placescout_common.errors import BadInput, Failure
from placescout_common.health import Health
from placescout_common.storage.ports import Delivery, LockLost, Queue
from placescout_common.waiting import sleep_unless

IDLE_SECONDS = 0.25
LONGEST_BACKOFF_SECONDS = 120
DRAIN_PATIENCE_SECONDS = 30
ERRORS_BEFORE_POISON = 3
DELIVERIES_BEFORE_POISON = 8
"""A message that keeps coming back unsettled is likely what kills its receivers."""

OUTCOMES = ("completed", "postponed", "deferred", "dead_lettered", "lock_lost", "error")
MESSAGES = Counter("worker_messages", "Messages by how they ended", ["service", "outcome"])
DURATION = Histogram("worker_message_seconds", "Time spent on a message", ["service"])

log = structlog.get_logger()


class Poison(Exception):
    """The message itself is at fault, so trying again cannot help."""


class Later(Exception):
    """Nothing is amiss, but the message has to wait. Others go on meanwhile."""

    def __init__(self, delay: timedelta) -> None:
        super().__init__(delay)
        self.delay = delay


class Worker:
    """`handle` returns when a message is dealt with, and raises `Poison` if it never can be.

    A `Failure` or an `OSError` is the world's fault: the message is postponed as often as it takes.
    """

    def __init__(
        self,
        service: str,
        queue: Queue,
        handle: Callable[[Delivery], Awaitable[None]],
        give_up: Callable[[Delivery, str], Awaitable[None]],
        concurrency: int,
        health: Health,
    ) -> None:
        self._service = service
        self._queue = queue
        self._handle = handle
        self._give_up = give_up
        self._concurrency = concurrency
        self._health = health
        self._in_work: dict[asyncio.Task[None], Delivery] = {}
        self._trouble: Failure | None = None
        self._trouble_since = 0.0
        self._resume_at = 0.0
        for outcome in OUTCOMES:  # A series that starts at 1 shows no increase.
            MESSAGES.labels(service, outcome)

    async def run(self, stop: asyncio.Event, *, drain: bool = False) -> None:
        """Work until `stop`. With `drain`, end on an empty queue, or raise if trouble lasts."""
        self._health.report(self._service, None)
        renewal = asyncio.create_task(self._renew_locks())
        try:
            await self._take_messages(stop, drain)
            if self._in_work:
                await asyncio.wait(self._in_work)
        finally:
            for task in (renewal, *self._in_work):
                task.cancel()
            await asyncio.gather(renewal, *self._in_work, return_exceptions=True)
        if drain and self._trouble and not stop.is_set() and not await self._queue.is_empty():
            raise self._trouble

    async def _take_messages(self, stop: asyncio.Event, drain: bool) -> None:
        while not stop.is_set() and not (drain and self._is_hopeless):
            free = self._concurrency - len(self._in_work)
            is_ready = time.monotonic() >= self._resume_at
            try:
                if free and is_ready:
                    for delivery in await self._queue.receive(free):
                        task = asyncio.create_task(self._process(delivery, self._at(delivery)))
                        self._in_work[task] = delivery
                        task.add_done_callback(self._in_work.pop)
                is_idle = is_ready and not self._in_work
                if is_idle and (drain or self._trouble) and await self._queue.is_empty():
                    self._recover()
                    if drain:
                        return
            except Failure as trouble:
                self._back_off(trouble)
            if self._in_work:
                await asyncio.wait(
                    self._in_work, timeout=IDLE_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
            else:
                await sleep_unless(stop, IDLE_SECONDS)

    def _at(self, delivery: Delivery) -> list[asyncio.Task[None]]:
        """A clock that jumps ahead ends all locks, so a message can come again while in work."""
        return [task for task, other in self._in_work.items() if other.id == delivery.id]

    async def _process(self, delivery: Delivery, earlier: list[asyncio.Task[None]]) -> None:
        try:
            if earlier:
                await asyncio.wait(earlier)
            with DURATION.labels(self._service).time():
                outcome = await self._settle(delivery)
        except LockLost:
            outcome = "lock_lost"
        except asyncio.CancelledError:
            with suppress(LockLost, Failure):
                await self._queue.postpone(delivery, timedelta())
            raise
        except (Failure, OSError) as error:
            outcome = "postponed"
            self._back_off(error if isinstance(error, Failure) else Failure(str(error)))
            delay = min(2 ** min(delivery.postponements, 10), LONGEST_BACKOFF_SECONDS)
            with suppress(LockLost, Failure):  # Then the lock runs out, to the same effect.
                await self._queue.postpone(delivery, timedelta(seconds=delay))
        except Exception:
            outcome = "error"
            log.exception("worker.error", service=self._service, message_id=delivery.id)
        MESSAGES.labels(self._service, outcome).inc()

    async def _settle(self, delivery: Delivery) -> str:
        try:
            if delivery.deliveries > DELIVERIES_BEFORE_POISON:
                raise Poison(f"No receiver got through it in {DELIVERIES_BEFORE_POISON} tries.")
            await self._handle(delivery)
        except Later as later:
            await self._queue.postpone(delivery, later.delay)
            return "deferred"
        except (Failure, OSError):
            raise
        except Exception as error:
            if not isinstance(error, Poison) and delivery.deliveries < ERRORS_BEFORE_POISON:
                raise
            reason = str(error) if isinstance(error, Poison) else f"{type(error).__name__}: {error}"
            await self._give_up(delivery, reason)
            await self._queue.dead_letter(delivery, reason)
            log.warning("worker.dead_letter", message_id=delivery.id, reason=reason)
            return "dead_lettered"
        await self._queue.complete(delivery)
        self._recover()
        return "completed"

    def _recover(self) -> None:
        self._trouble, self._resume_at = None, 0
        self._health.report(self._service, None)

    def _back_off(self, trouble: Failure) -> None:
        """Take no messages for as long again as the trouble has lasted."""
        now = time.monotonic()
        if self._trouble is None:
            self._trouble_since = now
        self._trouble = trouble
        self._resume_at = now + min(max(1, now - self._trouble_since), LONGEST_BACKOFF_SECONDS)
        self._health.report(self._service, str(trouble))
        log.warning("worker.backing_off", service=self._service, cause=str(trouble))

    @property
    def _is_hopeless(self) -> bool:
        if self._trouble is None:
            return False
        lasts = self._resume_at - self._trouble_since > DRAIN_PATIENCE_SECONDS
        return lasts or isinstance(self._trouble, BadInput)

    async def _renew_locks(self) -> None:
        while True:
            await asyncio.sleep(self._queue.lock_time.total_seconds() / 3)
            for delivery in list(self._in_work.values()):
                # A lost lock shows when the message is settled, and handlers are idempotent.
                with suppress(LockLost, Failure):
                    await self._queue.renew(delivery)
