"""`placescout model prepare`: downloads and converts the photo model ahead of its first use."""

import asyncio

from placescout.classifying import load_labeller, model_folder
from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import wire


def prepare(settings: Settings) -> None:
    async def command(stop: asyncio.Event) -> None:
        async with wire(settings.model_copy(update={"classifier": "local"})) as wiring:
            if await load_labeller(wiring, stop):
                print(f"The model is ready in {model_folder(settings)}.")

    run_command(settings, command)
