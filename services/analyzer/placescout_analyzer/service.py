"""The analyzer at work: its queue, sweeps for shops that no message names, and trial runs."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

import structlog

from placescout_analyzer.analyzer import Analyzer, patiently
from placescout_analyzer.attempts import CLAIM_TIME
from placescout_analyzer.needs import Need
from placescout_analyzer.replies import Rejected
from placescout_common.analysis import WriteUp, wants_analysis
from placescout_common.clock import NEVER
from placescout_common.errors import Failure, Paused
from placescout_common.health import Health
from placescout_common.messages import ShopMessage
from placescout_common.storage.table import batches
from placescout_common.trials import HEARTBEAT, Presence, Trial, Trials
from placescout_common.waiting import sleep_unless
from placescout_common.worker import Worker

SERVICE = "analyzer"
ENDPOINT = "analyzer-endpoint"
POLL_SECONDS = 1
SWEEP_INTERVAL = timedelta(hours=6)
MESSAGES_A_SLOT = 3
"""While some messages are prepared, stored or found to be repeats, others keep the slots full."""

log = structlog.get_logger()


class Service:
    def __init__(self, analyzer: Analyzer, trials: Trials, health: Health) -> None:
        self.analyzer, self._trials, self._health = analyzer, trials, health
        self._desk, self._clock = analyzer.desk, analyzer.desk.clock
        self._queue = self._desk.directory.shop_queue
        at_once = analyzer.chat.access.concurrency * MESSAGES_A_SLOT
        self._worker = Worker(
            SERVICE, self._queue, analyzer.handle, analyzer.give_up, at_once, health
        )
        self._swept_at = self._beat_at = NEVER
        self._swept_after = NEVER
        """The end of the last halt that a sweep has followed."""
        self._swept_for: int | None = None
        self._has_leftovers = False
        self._busy_seen = 0

    async def drain(self, stop: asyncio.Event) -> None:
        """Works off the queue, then every shop that is due. `analyzer.halt` says what is amiss."""
        self.analyzer.chat.stop = stop
        await self._worker.run(stop, drain=True)
        if not (stop.is_set() or self.analyzer.halt.trouble):
            await self._sweep()
            await self._worker.run(stop, drain=True)

    async def serve(self, stop: asyncio.Event) -> None:
        self.analyzer.chat.stop = stop
        async with asyncio.TaskGroup() as group:
            group.create_task(self._worker.run(stop))
            for duty in (self.show_presence, self.run_trials, self.sweep_if_due):
                group.create_task(self._repeat(duty, stop))
        with suppress(Failure):
            await self._trials.show_presence(Presence(author=self.analyzer.author, until=NEVER))

    async def show_presence(self) -> None:
        now, trouble = self._clock(), self.analyzer.halt.trouble
        problem = str(trouble) if trouble else None
        self._health.report(ENDPOINT, None if self.analyzer.halt.is_our_own else problem)
        if abs(now - self._beat_at) >= HEARTBEAT:
            presence = Presence(
                author=self.analyzer.author, until=now + 3 * HEARTBEAT, problem=problem
            )
            await self._trials.show_presence(presence)
            self._beat_at = now

    async def run_trials(self) -> None:
        for trial in await self._trials.waiting(self._clock()):
            if await self._trials.take(trial):
                result = await self._try(trial)
                await patiently(self._trials.finish)(trial, self.analyzer.author, result)

    async def sweep_if_due(self) -> None:
        """Only on an empty queue, so that no shop is named twice."""
        analyzer, since = self.analyzer, abs(self._clock() - self._swept_at)
        if analyzer.halt.is_on:
            return
        again = await self._desk.prompts.again()
        this_round, busy = again.round if again else 0, analyzer.outcomes[Need.BUSY]
        # Whoever holds a shop may have died, and its message has been completed here.
        has_waited = since > CLAIM_TIME and (self._has_leftovers or busy > self._busy_seen)
        is_due = since > SWEEP_INTERVAL or this_round != self._swept_for or has_waited
        halted_until = analyzer.halt.until
        if (is_due or halted_until != self._swept_after) and await self._queue.is_empty():
            began = self._clock()
            await self._sweep()
            self._swept_after = halted_until
            self._swept_at, self._swept_for, self._busy_seen = began, this_round, busy

    async def _sweep(self) -> None:
        analyzer, halt = self.analyzer, self.analyzer.halt
        if halt.is_our_own:
            try:
                await analyzer.chat.cap.open_month()
            except Paused as paused:
                halt.begin(paused)
                return
        needs = await self._desk.survey(await self._desk.order(analyzer.author))
        due = [place_id for need in analyzer.wanted for place_id in needs[need]]
        # So a shop that the endpoint chokes on does not always stand before the others.
        random.shuffle(due)
        # After trouble, one shop finds out whether it is over. One past the cap says it is spent.
        is_probe = halt.trouble is not None and not halt.is_our_own
        most = 1 if is_probe else await analyzer.chat.cap.calls_left() + 1
        self._has_leftovers = len(due) > most or bool(needs[Need.BUSY])
        if not due:
            halt.end()
        for batch in batches(due[:most]):
            places = (await self._desk.directory.places.get_many(batch)).values()
            messages = (ShopMessage(store_id=p.id, revision=p.pipeline.revision) for p in places)
            await self._queue.send([message.model_dump_json() for message in messages])
        log.info("analyzer.swept", due=len(due), current=len(needs[Need.CURRENT]))

    async def _try(self, trial: Trial) -> WriteUp | str:
        """One call and no second try, since the operator wants to see what the prompt does."""
        try:
            place = await self._desk.directory.places.get(trial.place_id)
            if place is None or not wants_analysis(place):
                return "This shop is closed or gone."
            order = await self._desk.order(self.analyzer.author)
            brief = await self._desk.brief(place, trial.template, order)
            return (await self.analyzer.write(brief))[0]
        except Rejected as rejected:
            return f"The reply was rejected. {rejected}"
        except Failure as failure:
            return str(failure)

    async def _repeat(self, duty: Callable[[], Awaitable[None]], stop: asyncio.Event) -> None:
        while not stop.is_set():
            try:
                await duty()
            except (Failure, OSError) as failure:
                log.warning("analyzer.waiting", cause=str(failure))
            except Exception:  # Other services may share this process.
                log.exception("analyzer.error")
            else:
                await sleep_unless(stop, POLL_SECONDS)
                continue
            await sleep_unless(stop, HEARTBEAT.total_seconds())
