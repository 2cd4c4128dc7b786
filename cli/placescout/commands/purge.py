"""`placescout purge`: removes one source's content, after asking."""

import asyncio
import os
import sys

from placescout import purging
from placescout.display import number_of
from placescout.process import run_command, unless_stopped
from placescout.settings import Settings
from placescout.turns import keep_crawlers_out
from placescout.wiring import location, wire
from placescout_common.errors import Failure
from placescout_common.sources import LIST


def purge(settings: Settings, source: str, *, confirmed: bool) -> None:
    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            directory = await wiring.directory()
            if not confirmed:
                place_ids, _ = await purging.places_of(directory, source)
                print(
                    f"This removes {number_of(len(place_ids), 'place')} of the source {source} "
                    f"from {location(settings)}, with their photos, menus and history. "
                    "It cannot be undone. Go on? [y/N] ",
                    end="",
                    file=sys.stderr,
                    flush=True,
                )
                # Unbuffered, so that a stop does not wait for the buffer's lock.
                answer = await unless_stopped(stop, lambda: os.read(0, 100))
                if (answer or b"").strip().lower() not in (b"y", b"yes", b"j", b"ja"):
                    raise Failure("Nothing is removed. --yes goes on without asking.")
            if not await keep_crawlers_out(wiring.stack, directory.backend, stop):
                return
            removed = await purging.purge(wiring, source)
        print(f"Removed {number_of(removed, 'place')} of the source {source}.")
        print("Exports and backups that you have made still hold them.")
        if removed and source != LIST:
            print("Only `placescout crawl` fetches them again; `placescout run` does not.")

        if source == settings.geocoder:
            print("While PLACESCOUT_GEOCODER names it, ticks ask it about the addresses again.")

    run_command(settings, command)
