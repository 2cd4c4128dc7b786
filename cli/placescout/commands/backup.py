"""`placescout backup` and `placescout restore`."""

import asyncio
from pathlib import Path

from placescout import archive
from placescout.display import number_of
from placescout.process import run_command
from placescout.replacing import replacing
from placescout.settings import Settings
from placescout.turns import keep_crawlers_out
from placescout.wiring import wire
from placescout_common.clock import system_clock
from placescout_common.errors import BadInput
from placescout_common.sources import LIST, SIMULATOR


def backup(settings: Settings, path: Path) -> None:
    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            await wiring.directory()
            records, found = await wiring.records(), await wiring.find_directory()
            definition, ledger = found and found[1], await wiring.ledger(wiring.source_of(found))
            if not await keep_crawlers_out(wiring.stack, records.directory.backend, stop):
                return
            with replacing(path) as file:
                made = await archive.back_up(records, definition, ledger, file, system_clock())
        print(f"Wrote {_contents(made)} to {path}.")

    run_command(settings, command)


def restore(settings: Settings, path: Path) -> None:
    async def command(stop: asyncio.Event) -> None:
        with archive.open_backup(path) as (content, manifest):
            source = manifest.definition.source if manifest.definition else LIST
            if settings.dry_run and source != SIMULATOR:
                raise BadInput(f"{path} holds real places, and this is a dry run.")
            async with wire(settings) as wiring:
                records = await wiring.records()
                ledger = await wiring.ledger(source)
                if not await keep_crawlers_out(wiring.stack, records.directory.backend, stop):
                    return
                # A crawler that was started too early has counted an empty directory.
                if not await records.directory.places.first():
                    await (await wiring.snapshots()).clear()
                await archive.restore(content, manifest, records, ledger, system_clock())
                is_paused = (await ledger.spending()).paused
        print(f"Restored {_contents(manifest)} from {path}.")
        if is_paused:
            print("All spending on this ledger is paused until `placescout resume`.")

    run_command(settings, command)


def _contents(manifest: archive.Manifest) -> str:
    return f"{number_of(manifest.places, 'place')} and {number_of(manifest.photos, 'photo')}"
