"""`placescout pause` and `placescout resume`."""

import asyncio

from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import wire
from placescout_common.sources import SIMULATOR


def set_paused(settings: Settings, *, paused: bool) -> None:
    async def command(_: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            source = wiring.source_of(await wiring.find_directory())
            ledger = await wiring.ledger(source)
            await (ledger.pause() if paused else ledger.resume())
        scope = "of this simulated directory" if source == SIMULATOR else "on this ledger"
        if paused:
            print(f"All spending {scope} is paused until `placescout resume`. Free work goes on.")
        else:
            print(f"Spending {scope} goes on with the next tick or `placescout crawl`.")

    run_command(settings, command)
