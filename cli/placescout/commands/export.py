"""`placescout export`: places or changes, to standard output or a file."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from placescout.display import progress_bar
from placescout.process import run_command
from placescout.replacing import replacing
from placescout.settings import Settings
from placescout.wiring import wire
from placescout_catalog.exports.export import Export, Format, Order, all_found, all_stored
from placescout_common.clock import system_clock
from placescout_common.errors import BadInput


def export(settings: Settings, output: Path | None, options: dict[str, object]) -> None:
    path = None if output == Path("-") else output
    order = _order(path, options)
    if path is None and order.format == Format.XLSX and sys.stdout.isatty():
        raise BadInput("A workbook cannot be shown in a terminal. Name a file with --output.")

    async def command(_: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            directory = await wiring.directory()
            if order.selects_nothing:
                made = Export(order, all_stored(directory.places))
            else:
                catalog = await wiring.catalog()
                async with progress_bar(lambda: ("Catching up", catalog.follower.applied, None)):
                    await catalog.follower.catch_up()
                made = Export(order, all_found(catalog.readers, order, system_clock()))
            with replacing(path) if path else _standard_output() as file:
                async for chunk in made.chunks():
                    file.write(chunk)
        if path:
            what = "changes" if order.changes else "places"
            print(f"Wrote {made.count:,} {what} to {path}.", file=sys.stderr)

    run_command(settings, command)


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    """With a buffer of its own, so that Python does not try the refused bytes again as it ends."""
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as file:
            yield file
    except BrokenPipeError:
        raise  # The reader has seen enough, as `head` does. Typer ends quietly.
    except OSError as error:
        raise BadInput(f"Cannot write to standard output: {error.strerror}.") from None


def _order(path: Path | None, options: dict[str, object]) -> Order:
    suffix = path.suffix.lower().lstrip(".") if path else ""
    chosen = str(options["format"] or (suffix if suffix in list(Format) else Format.JSONL))
    try:
        return Order.model_validate(options | {"format": chosen.lower()})
    except ValidationError as error:
        cause = error.errors()[0]
        option = f"--{cause['loc'][0]}: ".replace("_", "-") if cause["loc"] else ""
        raise BadInput(f"{option}{cause['msg'].removeprefix('Value error, ')}.") from None
