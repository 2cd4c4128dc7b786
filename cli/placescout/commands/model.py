"""`placescout model prepare`: downloads and converts the photo model or the text model."""

import asyncio

from placescout.extras import require_extra
from placescout.process import run_command, unless_stopped
from placescout.settings import Settings
from placescout.wiring import wire
from placescout.wiring.classifying import EXTRA_MODULES, load_labeller, model_folder
from placescout_common.embedding import encoder


def prepare(settings: Settings) -> None:
    async def command(stop: asyncio.Event) -> None:
        async with wire(settings.model_copy(update={"classifier": "local"})) as wiring:
            if await load_labeller(wiring, stop):
                print(f"The model is ready in {model_folder(settings)}.")

    run_command(settings, command)


def prepare_text(settings: Settings) -> None:
    async def command(stop: asyncio.Event) -> None:
        require_extra("search", EXTRA_MODULES, "Searching by meaning")
        folder = model_folder(settings)
        if await unless_stopped(stop, lambda: encoder.prepare(folder)):
            print(f"The text model is ready in {folder}.")

    run_command(settings, command)
