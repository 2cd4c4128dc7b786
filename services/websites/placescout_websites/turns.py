"""Lets one visit at a time, of all replicas, at a host, and keeps the daily quotas."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, time, timedelta
from weakref import WeakValueDictionary

from placescout_common.clock import Clock, is_awaited
from placescout_common.storage.table import Record, Table
from placescout_common.web.guard import DENIALS
from placescout_websites.records import HOST_PREFIX, Host, Stores
from placescout_websites.rules import Rules

LONGEST_TURN = timedelta(minutes=10)
"""After this a holder is taken to be dead."""
LONGEST_QUEUEING_SECONDS = 60
LARGEST_RATION = 200

for _reason in ("directory_quota", "host_quota", "shop_quota"):
    DENIALS.labels(_reason)


class Busy(Exception):
    """Nothing may be asked now. Without `until`, another visit is at the host."""

    def __init__(self, reason: str, until: datetime | None = None) -> None:
        super().__init__(reason)
        self.until = until


class QuotaSpent(Busy):
    pass


class Usage(Record):
    id: str = "website-requests"
    day: str = ""
    requests: int = 0


class Turns:
    def __init__(self, stores: Stores, rules: Rules, clock: Clock, most_waiting: int) -> None:
        self._hosts, self._usage = stores.hosts, Table(stores.state, Usage)
        self._rules, self._clock = rules, clock
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._room = most_waiting
        """Visits that wait keep others from starting, so only some may."""
        self._ration = Usage()
        self._rationing = asyncio.Lock()

    @asynccontextmanager
    async def take(self, name: str, holder: str) -> AsyncIterator[Host]:
        """Raises `Busy`. What the body notes on the host is stored when it ends."""
        async with self._in_line(name):
            now, key = self._clock(), HOST_PREFIX + name

            def claim(_: str, host: Host | None) -> Host:
                host = host or Host(id=key)
                is_held = is_awaited(host.held_until, now, LONGEST_TURN)
                if host.holder not in (None, holder) and is_held:
                    raise Busy(f"Another visit is at {name}.")
                host.holder, host.held_until = holder, now + LONGEST_TURN
                host.free_at = max(host.free_at, now)
                return host

            host = (await self._hosts.upsert([key], claim))[key]
            try:
                yield host
            finally:
                await self._hosts.update_in_hand([host], lambda stored: _freed(stored, holder))

    async def count(self, host: Host | None) -> None:
        """Books a document. Raises `Busy` if a quota is spent."""
        now = self._clock().astimezone(UTC)
        today = now.date().isoformat()
        if host and host.day == today and host.requests >= self._rules.requests_per_host:
            raise _spent("host_quota", "PLACESCOUT_HOST_DAILY_REQUESTS", now)
        async with self._rationing:
            if self._ration.day != today or not self._ration.requests:
                self._ration = Usage(day=today, requests=await self._draw(today))
            if not self._ration.requests:
                raise _spent("directory_quota", "PLACESCOUT_WEBSITES_DAILY_REQUESTS", now)
            self._ration.requests -= 1
        if host:
            host.day, host.requests = today, host.requests + 1 if host.day == today else 1

    async def _draw(self, today: str) -> int:
        """In rations, so that replicas seldom meet at the one document."""
        quota, drawn = self._rules.requests_per_day, 0

        def draw(_: str, usage: Usage | None) -> Usage | None:
            nonlocal drawn
            usage = usage if usage and usage.day == today else Usage(day=today)
            drawn = max(0, min(LARGEST_RATION, quota // 1000 + 1, quota - usage.requests))
            usage.requests += drawn
            return usage if drawn else None

        await self._usage.upsert([self._ration.id], draw)
        return drawn

    @asynccontextmanager
    async def _in_line(self, name: str) -> AsyncIterator[None]:
        lock = self._locks.setdefault(name, asyncio.Lock())
        if lock.locked() and self._room <= 0:
            raise Busy(f"Other visits wait for {name}.")
        self._room -= 1
        try:
            async with asyncio.timeout(LONGEST_QUEUEING_SECONDS):
                await lock.acquire()
        except TimeoutError:
            raise Busy(f"Another visit is at {name}.") from None
        finally:
            self._room += 1
        try:
            yield
        finally:
            lock.release()


def _freed(host: Host, holder: str) -> Host | None:
    return host.model_copy(update={"holder": None}) if host.holder == holder else None


def _spent(reason: str, setting: str, now: datetime) -> Busy:
    DENIALS.labels(reason).inc()
    tomorrow = datetime.combine(now.date() + timedelta(days=1), time(), UTC)
    return QuotaSpent(f"The day's {setting} are spent.", tomorrow)
