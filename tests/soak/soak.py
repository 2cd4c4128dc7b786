"""Takes the services through a plan's days, and notes what happens."""

import random
import signal
from contextlib import AsyncExitStack, aclosing
from datetime import UTC, datetime, timedelta
from functools import partial

import aiohttp

from tests.acceptance import forking
from tests.soak import disk, machine
from tests.soak.city import CHANGES, City
from tests.soak.fleet import Fleet
from tests.soak.outcome import Outcome, Stores, gather
from tests.soak.outside import Outside, Purchases
from tests.soak.plan import CLOCK, DAY, FULL_DISK, MONTHS_END
from tests.soak.promises import NAMES_THE_DISK
from tests.soak.timeline import Timeline, let_simulators_answer
from tests.soak.troubles import COST_PHOTOS, Troubles

SLEEP = timedelta(hours=30)
"""For so long the machine is suspended, across the month's end."""
MOST_EXTRA_DAYS = 10
MOST_DEATHS = 10


async def soak(plan, folder, *, on_tmpfs=False, tell=lambda _: None):
    """Gives the `Outcome`. All data is below `folder`."""
    async with AsyncExitStack() as stack:
        data = folder / "disk"
        data.mkdir()
        if on_tmpfs:
            stack.enter_context(disk.tmpfs(data))
        launch = stack.enter_context(forking.launcher(machine.__file__))
        state = machine.Machine(ahead=(plan.start - datetime.now(UTC)).total_seconds())
        outside = Outside(state.true_time, plan.seed)
        await outside.open(stack)
        state.sites_port = outside.gates["sites"].port
        state.publish(state_file := folder / "machine.json")
        commands = {
            name: (arguments, env | {machine.STATE_FILE: str(state_file)})
            for name, (arguments, env) in plan.commands(outside, data).items()
        }
        fleet = await stack.enter_async_context(aclosing(Fleet(launch, folder, commands)))
        http = await stack.enter_async_context(aiohttp.ClientSession())
        run = Soak(plan, data, state, state_file, fleet, outside, commands, http, tell)
        await run.live()
        return await gather(run)


class Soak:
    def __init__(self, plan, data, state, state_file, fleet, outside, commands, http, tell):
        self.plan, self.data, self.fleet, self.outside = plan, data, fleet, outside
        self.commands, self.http, self._tell = commands, http, tell
        dice = random.Random(plan.seed)
        self.city = City(outside.google, outside.overpass, outside.sites, plan.shops, dice)
        self._kills, self._troubles = plan.due_kills(dice), Troubles(self, plan.due_troubles(dice))
        self._luck = random.Random(plan.seed)
        """For what depends on timing, which must not change what the city does."""
        self.now = state.true_time
        self.time = Timeline(state, state_file, fleet, outside, self._luck, self._before_leap)
        self._changes = 0
        self.stores = Stores(data / "google")
        self.purchases = Purchases(outside.google.bill.photo_downloads, data / "google" / "photos")
        self.outcome = Outcome(plan)

    async def live(self):
        plan = self.plan
        for name in self.commands:
            await self.fleet.start(name)
        self._arm_kills()
        await self.time.rest()
        await self._step()
        end = plan.start + plan.days * DAY + SLEEP
        while self.now() < end or self._troubles.are_left or self.time.blows:
            if self.now() > end + MOST_EXTRA_DAYS * DAY:
                break
            self._change_city()
            await self._troubles.tend()
            self._arm_kills()
            await self._step()
        self._troubles.end_all()
        end = self.now() + plan.calm
        self.outcome.earlier_prices = self.city.prices()
        while self.now() < end:
            await self._step()
        await self.time.leap(timedelta(minutes=2))  # For the read model.

    async def _step(self):
        before, step = self.now(), self.plan.step
        if before < MONTHS_END <= before + 2 * step:
            self.outcome.waiting_at_months_end = self.stores.waiting_photos()
            await self.time.leap(SLEEP, asleep=True)
        await self.time.leap(step)
        await self.time.finish_work(self._has_messages)
        await self._observe()
        if before.date() != self.now().date():
            now = ", ".join(str(episode.trouble) for episode in self._troubles.episodes)
            self._tell(f"{self.now():%b %d}: {len(self.outcome.kills)} kills. {now}")

    def _change_city(self):
        """Each kind comes once at first. An outage that nobody notices gets new shops to show."""
        due = self.plan.daily_changes * min((self.now() - self.plan.start) / DAY, self.plan.days)
        while self._changes < due:
            self.city.change(CHANGES[self._changes] if self._changes < len(CHANGES) else None)
            self._changes += 1
            if self._changes % 5 == 0:
                self.city.change_map()
        is_over = due == self.plan.daily_changes * self.plan.days
        is_unnoticed = any(episode.ends is None for episode in self._troubles.episodes)
        if is_over and is_unnoticed and self._luck.random() < 3 * self.plan.step / DAY:
            self.city.open_shop(photos=1)

    def _arm_kills(self):
        while self._kills and self._kills[0][0] <= self.now():
            victim = self._kills.pop(0)[1]
            self.time.arm(victim, partial(self._kill, victim))

    async def _kill(self, victim, is_at_work):
        self.outcome.kills.append((victim, is_at_work))
        await self._restart(victim)

    async def _before_leap(self):
        if self._troubles.is_on(*COST_PHOTOS):
            self.purchases.strike()
        for name in self.commands:
            if name in self.fleet.ended():
                await self._restart(name)
                await self.time.rest()

    async def _restart(self, name):
        """A service may end by itself only when it cannot open its store on the full disk."""
        life = self.fleet.lives[name]
        await self.fleet.kill(name)
        code, last_words = life.process.returncode, "".join(life.log[-1:])
        if code != -signal.SIGKILL and not (code == 1 and NAMES_THE_DISK.search(last_words)):
            self.outcome.deaths.append(f"{name} ended with {code}: {last_words}")
            assert len(self.outcome.deaths) < MOST_DEATHS, self.outcome.deaths
        if name == "classifier":
            await let_simulators_answer()
            self.purchases.end_spell()
        await self.fleet.start(name)

    async def _has_messages(self):
        return not self._troubles.is_on(FULL_DISK) and any(self.stores.depths().values())

    async def _observe(self):
        outcome, hours = self.outcome, self.plan.step / timedelta(hours=1)
        depths, searches = self.stores.depths(), self.outside.google.bill.requests["search"]
        outcome.deepest_queue = max(outcome.deepest_queue, *depths.values(), 0)
        is_hindered = any(episode.trouble.what != CLOCK for episode in self._troubles.episodes)
        outcome.steps.append((hours, is_hindered, searches, any(depths.values())))
        if not (self._kills or self.time.blows or self.fleet.ended()):
            for name, life in self.fleet.lives.items():
                outcome.footprints.setdefault(name, []).append(life.footprint())
        outcome.rows.append(self.stores.rows())
