"""Asks an Overpass server, and keeps its rules across processes and restarts."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

import aiohttp
import stamina
import structlog
from pydantic import BaseModel

from placescout_common.box import Box
from placescout_common.clock import Clock, is_awaited, system_clock
from placescout_common.errors import BadInput, Failure, Outage, Paused
from placescout_common.exchange import NoAnswer, exchange, open_session, server_of
from placescout_common.storage.ports import Backend, LeaseHeld
from placescout_crawler.osm.elements import MAX_ELEMENTS, Reading, too_many_elements
from placescout_crawler.osm.overpass_replies import (
    TOO_MANY,
    USE_AN_EXTRACT,
    Busy,
    Reply,
    Throttled,
    read_reply,
    reading_of,
)
from placescout_crawler.osm.selection import Selection
from placescout_crawler.region import Region

DAY = timedelta(days=1)
FRESH_FOR = timedelta(hours=23)
"""Less than a day, or a daily cron job would skip each day on which it starts a second early."""
FIRST_BACKOFF = timedelta(minutes=30)
FREE_RETRIES = 3
"""An operator may try again at once so many times. More looks like a cron job."""
COOL_DOWN = timedelta(seconds=30)
"""After a 429, for everyone, and before a query is sent again."""
ATTEMPTS = 4
TURN_POLL_SECONDS = 0.5
PUBLIC_HOST = "overpass-api.de"
DAILY_BYTES = 10_000_000
"""What the public server's operators allow a job that runs regularly."""
QUERY_SECONDS = 180
QUEUE_SECONDS = 60
MAX_REPLY_BYTES = 200_000_000
TILE_METRES = 700_000
MAX_TILES = 40
REPLIES = "reports"
THROTTLED_AT = "overpass-throttled.txt"

log = structlog.get_logger()


class _Errand(BaseModel):
    """The last time that some queries were sent, and what came of it."""

    url: str
    """Its digest, as it may hold a key."""
    queries: list[str]
    at: datetime
    replies: list[Reply] | None = None
    failures: int = 0
    problem: str = "The last request to Overpass broke off."


@dataclass
class Overpass:
    """A reply is kept for a day, and asking the same again gives that."""

    url: str
    backend: Backend
    clock: Clock = system_clock
    is_attended: bool = False
    shared: Backend | None = None
    """Directories that have this store in common ask one after the other."""
    requests: int = field(default=0, init=False)
    _bytes: int = field(default=0, init=False)

    async def shops(self, selection: Selection, region: Region, *, anew: bool = False) -> Reading:
        boxes = (f"({b.south:.7f},{b.west:.7f},{b.north:.7f},{b.east:.7f})" for b in tiles(region))
        queries = [f"{selection.statement('nwr', box)}out center tags;" for box in boxes]
        return await self.ask("shops", queries, anew=anew)

    async def ask(
        self,
        topic: Literal["shops", "names", "outline"],
        queries: list[str],
        *,
        anew: bool = False,
    ) -> Reading:
        """All that the queries give together, or a `Failure` if any of them fails."""
        try:
            async with self.backend.lease("overpass"):
                return reading_of(await self._replies(f"overpass-{topic}.json", queries, anew))
        except LeaseHeld:
            raise Paused("Another process is asking Overpass. Try again shortly.") from None

    async def _replies(self, name: str, queries: list[str], anew: bool) -> list[Reply]:
        blobs, now = await self.backend.blobs(REPLIES), self.clock()
        digest = hashlib.sha256(self.url.encode()).hexdigest()
        errand = _Errand(url=digest, queries=queries, at=now, failures=1)
        stored = await blobs.get(name)
        last = _Errand.model_validate_json(stored) if stored else None
        if last and (last.url, last.queries) == (digest, queries):
            if last.replies is None:
                self._hold_back(last, anew)
            elif not anew and is_awaited(last.at + FRESH_FOR, now, FRESH_FOR):
                return last.replies
            errand.failures += last.failures
        if throttled_at := await blobs.get(THROTTLED_AT):
            self._wait(TOO_MANY, datetime.fromisoformat(throttled_at.decode()), COOL_DOWN)
        # It counts as failed until it has not, so a process that keeps dying backs off too.
        await blobs.put(name, errand.model_dump_json().encode())
        try:
            errand.replies, errand.failures = await self._send_all(queries), 0
        except Failure as failure:
            errand.at, errand.problem = self.clock(), str(failure)
            if isinstance(failure, Throttled):
                await blobs.put(THROTTLED_AT, errand.at.isoformat().encode())
            await blobs.put(name, errand.model_dump_json().encode())
            raise
        await blobs.put(name, errand.model_dump_json().encode())
        return errand.replies

    def _hold_back(self, last: _Errand, anew: bool) -> None:
        if not (anew or (self.is_attended and last.failures <= FREE_RETRIES)):
            wait = min(FIRST_BACKOFF * 2 ** min(last.failures - 1, 10), DAY)
            self._wait(last.problem, last.at, wait)

    def _wait(self, problem: str, since: datetime, wait: timedelta) -> None:
        if is_awaited(until := since + wait, self.clock(), wait):
            raise Outage(f"{problem} It is not asked again before {until:%Y-%m-%d %H:%M:%S} UTC.")

    async def _send_all(self, queries: Sequence[str]) -> list[Reply]:
        replies: list[Reply] = []
        self._bytes = 0
        async with self._turn(), open_session(self.url, "shop directory") as session:
            for query in queries:
                # An earlier query blocks its slot for a while, and the public server is often full.
                async for attempt in stamina.retry_context(
                    on=Busy,
                    attempts=ATTEMPTS,
                    timeout=None,
                    wait_initial=COOL_DOWN,
                    wait_max=4 * COOL_DOWN,
                ):
                    with attempt:
                        replies.append(await self._send(session, query))
                if sum(len(reply.elements) for reply in replies) > MAX_ELEMENTS:
                    raise too_many_elements()
        if self._bytes > DAILY_BYTES and server_of(self.url).endswith(PUBLIC_HOST):
            advice = f"The public server allows a daily job 10 MB. {USE_AN_EXTRACT}"
            log.warning("overpass.heavy_use", megabytes=self._bytes // 10**6, advice=advice)
        return replies

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """The server's rules forbid scripts that run side by side."""
        async with AsyncExitStack() as stack:
            while self.shared:
                try:
                    await stack.enter_async_context(self.shared.lease("overpass-turn"))
                    break
                except LeaseHeld:
                    await asyncio.sleep(TURN_POLL_SECONDS)
            yield

    async def _send(self, session: aiohttp.ClientSession, query: str) -> Reply:
        self.requests += 1
        server = server_of(self.url)
        try:
            answer = await exchange(
                session,
                "POST",
                self.url,
                seconds=QUERY_SECONDS + QUEUE_SECONDS,
                most_bytes=MAX_REPLY_BYTES,
                data={"data": f"[out:json][timeout:{QUERY_SECONDS}];{query}"},
            )
        except NoAnswer as error:
            raise Outage(f"Overpass at {server} cannot be reached: {error}.") from None
        self._bytes += len(answer.body)
        return await asyncio.to_thread(read_reply, server, answer)


def tiles(region: Region) -> list[Box]:
    """Boxes over the region that are small enough for one query each."""
    pending, done = [region.bounds], []
    while pending:
        box = pending.pop()
        if max(box.width_metres, box.height_metres) <= TILE_METRES:
            done.append(box)
        else:
            pending += filter(None, map(region.clip, box.halves()))
        if len(done) > MAX_TILES:
            raise BadInput(f"The region of {region} is too large for Overpass. {USE_AN_EXTRACT}")
    return sorted(done)
