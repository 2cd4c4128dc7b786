"""Makes one visit's requests politely: by robots.txt, one at a time, and with pauses."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from yarl import URL

from placescout_common.clock import NEVER, Clock
from placescout_common.web.fetcher import Fetcher, Limits, Reply
from placescout_common.web.problems import NotRead
from placescout_websites import robots
from placescout_websites.frontier import LONGEST_WAIT, decide
from placescout_websites.records import Host
from placescout_websites.robots import Robots
from placescout_websites.rules import Rules
from placescout_websites.scope import host_of
from placescout_websites.turns import Busy, Turns

ROBOTS_TRUSTED_FOR = timedelta(minutes=10)
ROBOTS_KEPT = 64
ROBOTS_LIMITS = Limits(robots.MOST_BYTES, truncate=True)


@dataclass
class Web:
    """What a process's visits share."""

    fetcher: Fetcher
    rules: Rules
    clock: Clock
    turns: Turns | None
    """None where nothing is stored, and so nothing is shared with other processes."""
    robots: dict[URL, tuple[datetime, Robots]] = field(default_factory=dict)


class Caller(AsyncExitStack):
    """It holds the turn at each host that it has asked, until it is left."""

    def __init__(self, web: Web, holder: str) -> None:
        super().__init__()
        self._web, self._holder = web, holder
        self._hosts: dict[str, Host] = {}
        self._robots: dict[URL, Robots] = {}
        self._asked: tuple[Host, timedelta] | None = None
        self._began: float | None = None
        self.has_fetched = False

    @property
    def seconds(self) -> float:
        """Since it got its first turn."""
        return time.monotonic() - self._began if self._began else 0

    async def get(
        self,
        url: URL,
        limits: Limits,
        conditions: Mapping[URL, Mapping[str, str]] | None = None,
        check: Callable[[URL], None] = lambda _: None,
    ) -> Reply:
        """Raises `NotRead` or `Busy`. `check` can refuse each address that a redirect names."""

        async def permit(hop: URL) -> None:
            self._note_step()
            check(hop)
            found, host = await self.robots_of(hop), await self._host(hop)
            verdict = decide(hop, found, host.free_at, self._web.clock())
            if verdict.action == "deny":
                raise NotRead(verdict.problem, verdict.reason)
            if verdict.action == "defer":
                raise Busy(verdict.reason, verdict.at)
            await self._wait_for(host, timedelta(seconds=found.delay))
            self.has_fetched = True

        try:
            return await self._web.fetcher.get(url, limits, permit, conditions)
        except NotRead as error:
            self._note_answer(error.retry_after)
            raise
        finally:
            self._note_answer()

    async def robots_of(self, url: URL) -> Robots:
        origin, now, kept = url.origin(), self._web.clock(), self._web.robots
        if origin not in self._robots:
            await self._host(url)
            read_at, found = kept.get(origin, (NEVER, None))
            if found is None or abs(now - read_at) > ROBOTS_TRUSTED_FOR:
                found = await self._read_robots(origin)
                kept[origin] = now, found
                if len(kept) > ROBOTS_KEPT:
                    del kept[next(iter(kept))]
            self._robots[origin] = found
        return self._robots[origin]

    async def _read_robots(self, origin: URL) -> Robots:
        async def permit(hop: URL) -> None:
            self._note_step()
            host = await self._host(hop)
            if host.free_at - self._web.clock() > LONGEST_WAIT:
                raise Busy(f"{hop.host} asks for a pause.", host.free_at)
            await self._wait_for(host, timedelta())

        try:
            reply = await self._web.fetcher.get(origin / "robots.txt", ROBOTS_LIMITS, permit)
        except NotRead as error:
            self._note_answer(error.retry_after)
            return Robots.after(error)
        found = Robots.parse(reply.body or b"", self._web.rules.user_agent)
        # With the whole of a long delay, each visit would get no further than this.
        self._note_answer(min(found.delay, LONGEST_WAIT.total_seconds()))
        return found

    async def _host(self, url: URL) -> Host:
        name, turns = host_of(url), self._web.turns
        if name not in self._hosts:
            self._web.rules.check_host(url)
            self._web.fetcher.check(url)
            self._hosts[name] = (
                await self.enter_async_context(turns.take(name, self._holder))
                if turns
                else Host(id=name)
            )
            self._began = self._began or time.monotonic()
        return self._hosts[name]

    async def _wait_for(self, host: Host, crawl_delay: timedelta) -> None:
        if self._web.turns:
            await self._web.turns.count(host)
        if (seconds := (host.free_at - self._web.clock()).total_seconds()) > 0:
            await asyncio.sleep(seconds)
        self._asked = host, max(crawl_delay, self._web.rules.delay)

    def _note_step(self) -> None:
        """Before a redirect or a retry. A visit that ended there would repeat it for ever."""
        if self._asked:
            self._asked = self._asked[0], min(self._asked[1], LONGEST_WAIT)
            self._note_answer()

    def _note_answer(self, pause: float | None = None) -> None:
        """A pause counts from the end of an answer, so a slow host is asked less."""
        if self._asked:
            (host, delay), self._asked = self._asked, None
            asked_for = timedelta(seconds=min(pause or 0, robots.LONGEST_DELAY_SECONDS))
            host.free_at = self._web.clock() + max(delay, asked_for)
