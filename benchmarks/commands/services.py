"""What the commands that do not end use: to start, and in a minute with nothing to do."""

import asyncio

from benchmarks.commands.costs import FIXED, Cost, Timing
from benchmarks.commands.processes import Failed, running
from benchmarks.commands.routes import serving
from placescout.interface.serving import Service

PATIENCE = 20
IDLE_SECONDS = 60


async def time_starts(bench):
    """Until the first answer. `demo` has a directory of its own."""
    for command in "serve", "demo":
        async with serving(
            bench, command, *["--data-dir", "demo"] * (command == "demo")
        ) as started:
            server, _, requests = started
            cost = Cost(server.seconds, server.megabytes, requests())
        yield Timing(f"`{command}`, until it answers", FIXED, cost)


async def time_idling(bench):
    """All at once, each in a process of its own. The crawler ticks once in that minute."""

    async def idle(service):
        name = f"`run {service}`, an idle minute"
        env, requests = await bench.counted()
        env = env | {"PLACESCOUT_TICK_MINUTES": "1"}
        async with running(["run", service], env, bench.folder) as process:
            try:
                await _until_quiet(process)
                seconds, count = process.seconds, requests()
                await asyncio.sleep(IDLE_SECONDS)
                cost = Cost(process.seconds - seconds, process.megabytes, requests() - count)
            except Failed as failure:
                return Timing(name, FIXED, failure=str(failure))
        return Timing(name, FIXED, cost)

    return await asyncio.gather(*map(idle, Service))


async def _until_quiet(process):
    """Its start is over when it uses next to nothing for three seconds."""
    for _ in range(PATIENCE):
        seconds = process.seconds
        await asyncio.sleep(3)
        if process.seconds - seconds < 0.1:
            return
