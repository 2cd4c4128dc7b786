"""Handles a shop's message: claims the shop, pays for a reply, checks it and stores it."""

import asyncio
import secrets
from collections import Counter as Tally
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

import stamina
import structlog
from prometheus_client import Counter
from pydantic import ValidationError

from placescout_analyzer import foreign, grounding
from placescout_analyzer.attempts import CLAIM_TIME, MOST_TRIES, Attempt, attempt_of, with_attempt
from placescout_analyzer.chat import Chat
from placescout_analyzer.desk import Brief, Desk
from placescout_analyzer.halt import Halt
from placescout_analyzer.needs import Need, Order, attempt_so_far, need_of
from placescout_analyzer.photos import load_jpegs
from placescout_analyzer.replies import Lost, Rejected, Unfit
from placescout_analyzer.rules import request_for
from placescout_catalog.placeholders import Subject
from placescout_common.analysis import NO_ANALYSIS, Analysis, Author, WriteUp
from placescout_common.clock import NEVER
from placescout_common.errors import Failure
from placescout_common.fuse import Fuse
from placescout_common.messages import ShopMessage
from placescout_common.place import Place
from placescout_common.storage.ports import Delivery
from placescout_common.worker import Poison

WASTED_CALLS_TOLERATED = 5 * MOST_TRIES
MOST_STEPS = 10
"""For one message. A shop that changes faster than it is written up is left to the next sweep."""
WRITTEN, GIVEN_UP, DEFERRED = "written", "given_up", "deferred"

SHOPS = Counter("analyzer_shops", "Shops' messages by what came of them", ["outcome"])
REJECTIONS = Counter("analyzer_rejected_replies", "Replies that were refused, cut off or invalid")

patiently = stamina.retry(on=(Failure, OSError), attempts=None, timeout=3600)
"""For storing a reply: it is paid for, so it waits in memory for the store to come back."""

log = structlog.get_logger()


@dataclass(frozen=True)
class _Job:
    place: Place
    attempt: Attempt
    brief: Brief


class Analyzer:
    """Trouble with the endpoint completes the message too: a later sweep finds the shop again."""

    def __init__(self, desk: Desk, chat: Chat, author: Author, *, wait_for_photos: bool) -> None:
        self.desk, self.chat, self.author = desk, chat, author
        self.wanted = (Need.DUE,) if wait_for_photos else (Need.DUE, Need.WAITING)
        self.halt = Halt(desk.clock)
        self.outcomes: Tally[str] = Tally()
        self._places, self._clock = desk.directory.places, desk.clock
        self._fuse = Fuse(WASTED_CALLS_TOLERATED, desk.clock)
        self._in_work: set[str] = set()
        for outcome in (WRITTEN, GIVEN_UP, DEFERRED):
            SHOPS.labels(outcome)

    async def handle(self, delivery: Delivery) -> None:
        try:
            place_id = ShopMessage.model_validate_json(delivery.body).store_id
        except ValidationError:
            raise Poison(f"{NO_ANALYSIS} The message names no shop and revision.") from None
        if place_id in self._in_work:
            self._count("repeated")
            return
        self._in_work.add(place_id)
        try:
            await self._write_up(place_id)
        finally:
            self._in_work.remove(place_id)

    async def give_up(self, delivery: Delivery, reason: str) -> None:
        self._count(GIVEN_UP)

    async def write(self, brief: Brief, fault: str | None = None) -> tuple[WriteUp, list[str]]:
        """One call. Gives the checked text and the photos that were sent."""
        jpegs = await load_jpegs(self.desk.directory.photos, brief.photo_ids)
        request = request_for(brief.prompt, brief.language, list(jpegs.values()), fault)
        write_up = await self.chat.write(request)
        if not jpegs:  # It was not asked for, and spoils nothing else.
            write_up.photo_description = None
        grounding.check(write_up, brief.values, has_photos=bool(jpegs))
        return write_up, list(jpegs)

    async def _write_up(self, place_id: str) -> None:
        for _ in range(MOST_STEPS):
            job = DEFERRED if self.halt.is_on else await self._next_job(place_id)
            if isinstance(job, str):
                self._count(job)
                return
            written = await self._try(job) if await self._claim(job) else None
            # The message for a change during the call has been dropped as a repeat.
            if written and written.pipeline.revision == job.place.pipeline.revision:
                return

    async def _next_job(self, place_id: str) -> _Job | Need:
        if (place := await self._places.get(place_id)) is None:
            return Need.UNWANTED
        return await self.desk.study(place, partial(self._job, await self.desk.order(self.author)))

    def _job(self, order: Order, subject: Subject) -> _Job | Need:
        if (need := need_of(subject, order, self._clock())) not in self.wanted:
            return need
        before = attempt_so_far(subject, order)
        attempt = Attempt(
            basis=order.basis(subject),
            tries=before.tries + 1 if before else 1,
            fault=before.fault if before else None,
            holder=secrets.token_hex(8),
            unanswered_at=self._clock(),
        )
        return _Job(subject.place, attempt, Brief.of(subject, order.prompt.template, order))

    async def _claim(self, job: _Job) -> bool:
        """Only if nobody has written to the shop since it was found due."""
        etag = job.place.etag
        attempt = job.attempt.model_copy(update={"held_until": self._clock() + CLAIM_TIME})
        return bool(
            await self._places.update_in_hand(
                [job.place], lambda p: with_attempt(p, attempt) if p.etag == etag else None
            )
        )

    async def _try(self, job: _Job) -> Place | None:
        """Gives the shop with its new analysis, if it has one."""
        tries = job.attempt.tries
        try:
            self._fuse.check()
            async with self._keeping_claim(job):
                written = await self._save(job, *await self.write(job.brief, job.attempt.fault))
        except Rejected as rejected:
            await self._note_rejection(job, rejected)
            return None
        except Lost as lost:  # A try like any other, or a shop could be paid for every hour.
            self.halt.begin(lost)
            await self._release(job, tries=tries)
            if tries == MOST_TRIES:
                raise Poison(f"{NO_ANALYSIS} {lost}") from None
            return None
        except Failure as trouble:
            self.halt.begin(trouble)
            await self._release(job, tries=tries - 1)
            return None
        except BaseException as error:
            with suppress(Failure):  # To be stopped is not the shop's fault.
                await self._release(job, tries=tries - isinstance(error, asyncio.CancelledError))
            raise
        self._fuse.paid_off()
        self.halt.end()
        self._count(WRITTEN)
        return written

    async def _note_rejection(self, job: _Job, rejected: Rejected) -> None:
        REJECTIONS.inc()
        log.info("analyzer.rejected", place_id=job.place.id, cause=str(rejected))
        self._fuse.wasted(rejected)
        tries = MOST_TRIES if isinstance(rejected, Unfit) else job.attempt.tries
        await self._release(job, tries=tries, fault=str(rejected), unanswered_at=None)
        if tries >= MOST_TRIES:
            raise Poison(f"{NO_ANALYSIS} {rejected}")

    async def _save(self, job: _Job, write_up: WriteUp, photo_ids: list[str]) -> Place | None:
        analysis = Analysis(
            format="placescout/1",
            **dict(write_up),
            **dict(job.attempt.basis),
            created_at=self._clock(),
            inputs=list(job.brief.values),
            photo_ids=photo_ids,
            relies_on=grounding.relied_on(write_up, job.brief.values),
        ).model_dump(mode="json")

        def store(place: Place) -> Place:
            if not foreign.is_kept(place):
                foreign.replace(place, analysis)
            return with_attempt(place, None)

        written = await patiently(self._places.update)([job.place.id], store)
        return written.get(job.place.id)

    @asynccontextmanager
    async def _keeping_claim(self, job: _Job) -> AsyncIterator[None]:
        async def renew() -> None:
            while True:
                await asyncio.sleep(CLAIM_TIME.total_seconds() / 4)
                with suppress(Failure):
                    await self._amend(job, held_until=self._clock() + CLAIM_TIME)

        renewal = asyncio.create_task(renew())
        try:
            yield
        finally:
            renewal.cancel()

    async def _release(self, job: _Job, **fields: object) -> None:
        await self._amend(job, holder=None, held_until=NEVER, **fields)

    async def _amend(self, job: _Job, **fields: object) -> None:
        def amend(place: Place) -> Place | None:
            attempt = attempt_of(place)
            if attempt is None or attempt.holder != job.attempt.holder:
                return None
            return with_attempt(place, attempt.model_copy(update=fields))

        await self._places.update([job.place.id], amend)

    def _count(self, outcome: str) -> None:
        self.outcomes[outcome] += 1
        SHOPS.labels(outcome).inc()
