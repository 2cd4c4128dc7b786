"""Moves time on whenever all services rest, and strikes them while they work."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

LOOK_SECONDS = 0.006
MOST_CPU_SECONDS = 300
"""A service that works for so long without a rest spins."""
PAUSES = (1, 2, 4, 16, 64, 128)
"""Seconds. They let polls, retries and locks run out before time leaps on by a whole step."""


@dataclass
class Blow:
    """It comes once its victim has been at work for so long, or else at its deadline."""

    victim: str
    cpu_seconds: float
    deadline: datetime
    strike: Callable


@dataclass
class Timeline:
    machine: object
    state_file: object
    fleet: object
    outside: object
    luck: object
    before_leap: Callable
    blows: list = field(default_factory=list)

    def arm(self, victim, strike):
        """For some moment of its work, from 4 to 100 ms into it, or for tomorrow."""
        deadline = self.machine.true_time() + timedelta(days=1)
        self.blows.append(Blow(victim, 0.004 * 25 ** self.luck.random(), deadline, strike))

    def set(self, **state):
        self.outside.close_books()
        vars(self.machine).update(state)
        self.machine.publish(self.state_file)
        self.fleet.wake()

    async def leap(self, span, *, asleep=False):
        await self.before_leap()
        machine, seconds = self.machine, span.total_seconds()
        self.set(
            ahead=machine.ahead + seconds,
            skipped=machine.skipped + (0 if asleep else seconds),
        )
        await self.rest()

    async def finish_work(self, has_messages):
        for seconds in PAUSES:
            before = self.outside.requests
            await self.leap(timedelta(seconds=seconds))
            if before == self.outside.requests and not await has_messages():
                return

    async def rest(self):
        lives, quiet = self.fleet.lives, 0
        began = {life.process.pid: life.cpu for life in lives.values()}

        def worked(name):
            life = lives[name]
            if life.metrics_port is None:
                return 0
            return life.cpu - max(began.get(life.process.pid, 0), life.cpu_when_up)

        while max(map(worked, lives)) < MOST_CPU_SECONDS:
            await asyncio.sleep(LOOK_SECONDS)
            for blow in list(self.blows):
                is_at_work = worked(blow.victim) >= blow.cpu_seconds
                if is_at_work or self.machine.true_time() >= blow.deadline:
                    self.blows.remove(blow)
                    await blow.strike(is_at_work)
            await let_simulators_answer()
            quiet = quiet + 1 if self.fleet.has_rested() else 0
            if quiet == 2:
                return
        raise TimeoutError(f"No rest at {self.machine.true_time()}.")


async def let_simulators_answer():
    """A request takes several turns of the loop to pass a gate."""
    for _ in range(15):
        await asyncio.sleep(0)
