"""Takes the services through a plan's days, and notes what happens."""

import random
import re
from contextlib import AsyncExitStack, ExitStack, aclosing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import aiohttp

from tests.acceptance import forking
from tests.soak import disk, machine
from tests.soak.city import CHANGES, City
from tests.soak.fleet import Fleet
from tests.soak.outcome import Outcome, Stores, gather
from tests.soak.outside import HOUSES, PICTURE_HOST, Outside, Purchases, month_of
from tests.soak.plan import CLOCK, DAY, FULL_DISK, MAP_CRAWLER, MONTHS_END, Trouble
from tests.soak.timeline import Blow, Timeline, let_simulators_answer

NAMES_THE_DISK = re.compile(r"disk (is|may be) full|No space left")
SLEEP = timedelta(hours=30)
"""For so long the machine is suspended, across the month's end."""
COST_PHOTOS = (FULL_DISK, PICTURE_HOST, "google")
MOST_EXTRA_DAYS = 10
MOST_DEATHS = 10


@dataclass
class Episode:
    trouble: Trouble
    length: timedelta
    undo: ExitStack
    is_felt: object
    ends: datetime | None = None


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
        self._dice = dice = random.Random(plan.seed)
        self.city = City(outside.google, outside.overpass, outside.sites, plan.shops, dice)
        self._kills, self._troubles = plan.due_kills(dice), plan.due_troubles(dice)
        self._luck = random.Random(plan.seed)
        self._machine, self.now = state, state.true_time
        self._time = Timeline(state, state_file, fleet, outside, self._before_leap)
        self._episodes, self._changes, self._has_imported = [], 0, False
        self.stores = Stores(data / "google")
        self.purchases = Purchases(outside.google.bill.photo_downloads, data / "google" / "photos")
        self.outcome = Outcome(plan)

    async def live(self):
        plan = self.plan
        for name in self.commands:
            await self.fleet.start(name)
        self._arm_kills()
        await self._time.rest()
        await self._step()
        end = plan.start + plan.days * DAY + SLEEP
        while self.now() < end or self._troubles or self._episodes or self._time.blows:
            if self.now() > end + MOST_EXTRA_DAYS * DAY:
                break
            self._change_city()
            await self._tend_troubles()
            self._arm_kills()
            await self._step()
        for episode in self._episodes:
            episode.undo.close()
        end = self.now() + plan.calm
        self.outcome.earlier_prices = self.city.prices()
        while self.now() < end:
            await self._step()
        await self._time.leap(timedelta(minutes=2))  # For the read model.

    async def _step(self):
        before, step = self.now(), self.plan.step
        if before < MONTHS_END <= before + 2 * step:
            self.outcome.waiting_at_months_end = self.stores.waiting_photos()
            await self._time.leap(SLEEP, asleep=True)
        await self._time.leap(step)
        await self._time.finish_work(self._has_messages)
        await self._observe()
        if before.date() != self.now().date():
            now = ", ".join(str(episode.trouble) for episode in self._episodes)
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
        is_unnoticed = any(episode.ends is None for episode in self._episodes)
        if is_over and is_unnoticed and self._luck.random() < 3 * self.plan.step / DAY:
            self.city.open_shop(photos=1)

    def _arm_kills(self):
        while self._kills and self._kills[0][0] <= self.now():
            victim = self._kills.pop(0)[1]
            self._arm(victim, partial(self._kill, victim))

    def _arm(self, victim, strike):
        seconds = 0.004 * 25 ** self._luck.random()
        self._time.blows.append(Blow(victim, seconds, self.now() + DAY, strike))

    async def _kill(self, victim, is_at_work):
        await self.fleet.kill(victim)
        await let_simulators_answer()
        if victim == "classifier":
            self.purchases.end_spell()
        self.outcome.kills.append((victim, is_at_work))
        await self.fleet.start(victim)

    async def _tend_troubles(self):
        for episode in list(self._episodes):
            if episode.ends is None and episode.is_felt():
                episode.ends = self.now() + episode.length
                self.outcome.felt.append(episode.trouble)
            elif episode.ends and episode.ends <= self.now():
                self._episodes.remove(episode)
                if episode.trouble.what in COST_PHOTOS:
                    self.purchases.end_spell()
                episode.undo.close()
        for entry in list(self._troubles):
            due, trouble, length = entry
            if due <= self.now() and self._can_begin(trouble):
                self._troubles.remove(entry)
                undo = ExitStack()
                is_felt = undo.enter_context(self._trouble(trouble))
                self._episodes.append(Episode(trouble, length, undo, is_felt))
                if trouble.what == "geocoder":
                    await self._import_list()

    def _can_begin(self, trouble):
        if trouble.what == CLOCK:
            moments = self.now(), self.now() + timedelta(hours=trouble.how), self.now() + DAY
            if len(set(map(month_of, moments))) > 1:
                return False
        return not (
            self._is_on(trouble.what) or (trouble.what == "geocoder" and self._is_on(FULL_DISK))
        )

    def _is_on(self, *kinds):
        return any(episode.trouble.what in kinds for episode in self._episodes)

    def _trouble(self, trouble):
        if trouble.what == FULL_DISK:
            return self._full_disk()
        if trouble.what == CLOCK:
            return self._wrong_clock(trouble.how)
        return self.outside.outage(*trouble)

    @contextmanager
    def _wrong_clock(self, hours):
        self._time.set(clock_error=hours * 3600)
        yield lambda: True
        self._time.set(clock_error=0)

    @contextmanager
    def _full_disk(self):
        """It fills up while the classifier is at work."""
        logs = self.fleet.logs
        read, told = {name: len(log) for name, log in logs.items()}, []

        async def fill(_):
            is_own = self.data.is_mount()
            stack.enter_context(
                disk.filling(self.data) if is_own else disk.forbidding_writes(self._time)
            )
            told.append(True)

        with ExitStack() as stack:
            self._arm("classifier", fill)
            yield lambda: bool(told)
        lines = [line for name, start in read.items() for line in logs[name][start:]]
        self.outcome.disk_messages.append(sum(bool(NAMES_THE_DISK.search(line)) for line in lines))

    async def _import_list(self):
        rows = [f"Laden {h.number},{h.street} {h.number},{h.postcode},{h.city}" for h in HOUSES]
        file = self.data.parent / "list.csv"
        file.write_text("\n".join(["name,street,postcode,city", *rows]), "utf-8")
        await self.fleet.command(["import", str(file)], self.commands[MAP_CRAWLER][1])

    async def _before_leap(self):
        if self._is_on(*COST_PHOTOS):
            self.purchases.strike()
        await self._restart_ended()

    async def _restart_ended(self):
        """A service may end by itself only when it cannot open its store on the full disk."""
        for name in self.fleet.ended():
            life = self.fleet.lives[name]
            await self.fleet.kill(name)
            if life.process.returncode != 1 or not NAMES_THE_DISK.search(life.log[-1]):
                self.outcome.deaths.append(f"{name}: {life.process.returncode} {life.log[-1]}")
                assert len(self.outcome.deaths) < MOST_DEATHS, self.outcome.deaths
            await self.fleet.start(name)
            await self._time.rest()

    async def _has_messages(self):
        return not self._is_on(FULL_DISK) and any(self.stores.depths().values())

    async def _observe(self):
        outcome, hours = self.outcome, self.plan.step / timedelta(hours=1)
        depths, searches = self.stores.depths(), self.outside.google.bill.requests["search"]
        outcome.deepest_queue = max(outcome.deepest_queue, *depths.values(), 0)
        is_hindered = any(episode.trouble.what != CLOCK for episode in self._episodes)
        outcome.steps.append((hours, is_hindered, searches, any(depths.values())))
        if not (self._kills or self._time.blows or self.fleet.ended()):
            for name, life in self.fleet.lives.items():
                outcome.footprints.setdefault(name, []).append(life.footprint())
        outcome.rows.append(self.stores.rows())
