"""Works through open addresses at the pace that the geocoder allows, one process at a time."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import structlog

from placescout_addresses.geocoding.address import LOGIC_VERSION, spellings
from placescout_addresses.geocoding.agreement import NOTHING, Candidate, Miss, choose, obstacle
from placescout_addresses.geocoding.cache import TEMP_WAIT, Fix, Geocode, GeocodeCache
from placescout_addresses.geocoding.geocoders import Geocoder, Question, Throttled
from placescout_addresses.geocoding.policy import SLOWEST, Policy
from placescout_addresses.geocoding.turns import Turns
from placescout_addresses.ground import Ground, Point
from placescout_common.clock import NEVER, Clock, Timestamp, is_awaited
from placescout_common.directory import STATE
from placescout_common.errors import Failure, Outage, Paused
from placescout_common.exchange import server_of
from placescout_common.ledger import BudgetSpent
from placescout_common.storage.ports import Backend, LeaseHeld
from placescout_common.storage.table import Record, Table

LEASE = "geocoder"
OUTAGES_IN_A_ROW = 5
STOP_POLL_SECONDS = 0.25

log = structlog.get_logger()


class GeocoderBusy(Paused):
    pass


class Standing(Record):
    """How things stand with the geocoder. Only the holder of the lease writes all of it."""

    id: str = "geocoder"
    logic: str | None = None
    """What the fail cache's entries depend on."""
    trouble: str | None = None
    troubles: int = 0
    """How many passes in a row the server has ended."""
    resting_until: Timestamp = NEVER

    def is_resting(self, now: datetime) -> bool:
        return is_awaited(self.resting_until, now, SLOWEST)


@dataclass
class Pass:
    """One run through addresses. It can be read while it goes on."""

    attended: bool
    should_stop: Callable[[], bool]
    total: int | None = None
    requests: int = 0
    found: int = 0
    missed: int = 0
    failed: int = 0
    problem: Failure | None = None
    """Why some addresses got no answer."""
    outages_in_a_row: int = field(default=0, repr=False)

    @property
    def tried(self) -> int:
        return self.found + self.missed + self.failed


@dataclass(frozen=True)
class Locator:
    geocoder: Geocoder
    policy: Policy
    cache: GeocodeCache
    standings: Table[Standing]
    turns: Turns
    backend: Backend
    clock: Clock
    sleep: Callable[[float], Awaitable[None]] = asyncio.sleep
    _told: set[str] = field(default_factory=set, init=False)

    @classmethod
    async def open(
        cls,
        geocoder: Geocoder,
        policy: Policy,
        cache: GeocodeCache,
        backend: Backend,
        clock: Clock,
        shared: Backend,
    ) -> "Locator":
        """Directories that have the `shared` store in common keep the pace together."""
        standings = Table(await backend.documents(STATE), Standing)
        turns = await Turns.open(shared, geocoder.url, clock)
        return cls(geocoder, policy, cache, standings, turns, backend, clock)

    async def standing(self) -> Standing:
        return await self.standings.get("geocoder") or Standing()

    async def end_rest(self) -> None:
        await self.standings.assign(["geocoder"], resting_until=NEVER)

    async def adopt_logic(self, ground: Ground) -> None:
        """Other address logic, another geocoder or another region may find what was missed."""
        bounds = ground.area and tuple(ground.area.bounds)
        logic = f"{LOGIC_VERSION} {self.geocoder.name} {server_of(self.geocoder.url)} {bounds}"
        if (await self.standing()).logic != logic:
            await self.cache.clear_all()
            await self._note(logic=logic, trouble=None, troubles=0, resting_until=NEVER)

    async def work(self, run: Pass, ground: Ground, keys: Collection[str] | None = None) -> None:
        """Try the addresses with these keys, or all. Trouble ends up in `run.problem`."""
        await self.adopt_logic(ground)
        if not run.attended and (await self.standing()).is_resting(self.clock()):
            return
        if await anext(self._due(run, keys), None) is None:
            return
        try:
            async with self.backend.lease(LEASE):
                await self._work(run, ground, keys)
        except LeaseHeld:
            run.problem = GeocoderBusy("Another process is using the geocoder. Try again later.")

    async def _work(self, run: Pass, ground: Ground, keys: Collection[str] | None) -> None:
        standing = await self.standing()
        run.total = None if keys is None else len(keys)
        if self.policy.terms and self.policy.terms not in self._told:
            self._told.add(self.policy.terms)
            log.warning("geocoder.terms", terms=self.policy.terms)
        try:
            async for entry in self._due(run, keys):
                await self._try(entry, run, ground)
        except BudgetSpent as spent:
            run.problem = spent
            await self._note(trouble=str(spent))
        except Failure as trouble:
            run.problem = trouble
            rest = self.policy.wait(TEMP_WAIT, standing.troubles + 1)
            asked = trouble.wait if isinstance(trouble, Throttled) else timedelta()
            until = self.clock() + max(rest, asked)
            await self._note(
                trouble=str(trouble), troubles=standing.troubles + 1, resting_until=until
            )
        else:
            if run.requests:
                last = run.problem and str(run.problem)
                await self._note(trouble=last, troubles=0, resting_until=NEVER)
        if run.problem:
            log.warning("geocoder.trouble", cause=str(run.problem))

    async def _due(self, run: Pass, keys: Collection[str] | None) -> AsyncIterator[Geocode]:
        # An address that fails moves to the end of the order, where a long pass meets it again.
        passed: set[str] = set()
        async for key in self._keys(run, keys):
            if run.should_stop():
                return
            if key in passed:
                continue
            passed.add(key)
            # Read now: a page takes minutes, in which the operator may pin or remove its rows.
            entry = await self.cache.geocodes.get(key)
            if entry and not entry.hit and not self._is_held_back(entry, run):
                yield entry

    async def _keys(self, run: Pass, keys: Collection[str] | None) -> AsyncIterator[str]:
        if keys is None:
            async for entry in self.cache.open(None if run.attended else self.clock()):
                if not self._is_held_back(entry, run):
                    yield entry.id
        for key in keys or ():
            yield key

    def _is_held_back(self, entry: Geocode, run: Pass) -> bool:
        """Ticks go by an address's turn, which is never earlier than the fail cache allows."""
        return run.attended and entry.is_skipped(self.clock())

    async def _try(self, entry: Geocode, run: Pass, ground: Ground) -> None:
        try:
            outcome = await self._ask(entry, run, ground)
        except (Outage, Throttled) as trouble:
            await self.cache.mark_temp(entry.id, str(trouble), self.policy)
            run.failed += 1
            run.outages_in_a_row += 1
            run.problem = trouble
            if isinstance(trouble, Throttled) or run.outages_in_a_row >= OUTAGES_IN_A_ROW:
                raise
            return
        if isinstance(outcome, Miss):
            await self.cache.mark_nohit(entry.id, outcome.reason, self.policy)
            run.missed += 1
        elif outcome:
            await self.cache.mark_hit(entry.id, Fix(**outcome._asdict(), by=self.geocoder.name))
            run.found += 1

    async def _ask(self, entry: Geocode, run: Pass, ground: Ground) -> Point | Miss | None:
        """None if the pass is stopped first."""
        address, area = entry.address, ground.area
        if reason := obstacle(address, area):
            return Miss(reason)
        texts = spellings(address)
        if entry.tries and not (run.attended or self.policy.is_own):
            texts = [texts[(entry.tries - 1) % len(texts)]]
        within = area.bounds if area and not address.has_town else None
        miss = NOTHING
        for text in texts:
            if not await self._take_turn(run):
                return None
            candidates = await self._search(Question(text, within, ground.language))
            run.outages_in_a_row = 0
            outcome = choose(address, candidates, area)
            if isinstance(outcome, Point) or outcome.is_ambiguous:
                return outcome
            miss = outcome if miss == NOTHING else miss
        return miss

    async def _take_turn(self, run: Pass) -> bool:
        gap = self.policy.gap(attended=run.attended, sent=run.requests)
        ask_again_at = NEVER
        while not run.should_stop():
            # A clock that is set back does not lengthen the wait.
            if timedelta() < (left := ask_again_at - self.clock()) <= gap:
                await self.sleep(min(left.total_seconds(), STOP_POLL_SECONDS))
            elif gap and (wait := await self.turns.take(gap)):
                ask_again_at = self.clock() + min(wait, gap)
            else:
                run.requests += 1
                return True
        return False

    async def _search(self, question: Question) -> list[Candidate]:
        try:
            return await self.geocoder.search(question)
        finally:
            if self.policy.unattended_seconds:
                await self.turns.give_back()

    async def _note(self, **fields: object) -> None:
        await self.standings.upsert(
            ["geocoder"], lambda _, old: (old or Standing()).model_copy(update=fields)
        )
