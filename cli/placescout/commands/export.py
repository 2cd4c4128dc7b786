"""`placescout export`: places or changes, to standard output or a file."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from placescout.display import number_of, progress_bar
from placescout.process import run_command
from placescout.replacing import replacing
from placescout.settings import Settings
from placescout.wiring import Wiring, wire
from placescout_catalog.exports.batches import all_found, all_stored, find_zone
from placescout_catalog.exports.export import Export
from placescout_catalog.exports.order import Format, Order
from placescout_catalog.read_model.overview import find_first_crawl
from placescout_catalog.read_model.readers import Readers
from placescout_common.clock import system_clock
from placescout_common.errors import BadInput

MONTH = "{month}"
BEHIND = timedelta(days=2)


def export(settings: Settings, output: Path | None, options: dict[str, object]) -> None:
    path = None if output == Path("-") else output
    order = _order(path, options)
    if path is None and order.format == Format.XLSX and sys.stdout.isatty():
        raise BadInput("A workbook cannot be shown in a terminal. Name a file with --output.")
    if MONTH in str(path) and not order.month:
        raise BadInput(f"{MONTH} in --output needs --month.")

    async def command(_: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            directory, now, target = await wiring.directory(), system_clock(), path

            async def readers() -> Readers:
                return await wiring.once("readers", lambda: _caught_up(wiring))

            # Building the read model takes longer than reading the store through, and on Azure
            # it does not see what another program deletes.
            if order.selects_nothing and (wiring.on_azure or not wiring.catalog_file.exists()):
                made = Export(order, all_stored(directory.places, order, now, readers))
            else:
                made = Export(order, all_found(await readers(), order, now))
            if order.month:
                local = order.in_zone(await (await readers()).ask(find_zone), now)
                target = path and Path(str(path).replace(MONTH, str(local.month)))
                start, end = local.period
                await _warn_of_gaps(wiring, await readers(), start, min(end, now))
            with replacing(target) if target else _standard_output() as file:
                async for chunk in made.chunks():
                    file.write(chunk)
        if target:
            what = number_of(made.count, "change" if order.is_of_events else "place")
            print(f"Wrote {what} to {target}.", file=sys.stderr)

    run_command(settings, command)


async def _caught_up(wiring: Wiring) -> Readers:
    catalog = await wiring.catalog()
    async with progress_bar(lambda: ("Catching up", catalog.follower.applied, None)):
        await catalog.follower.catch_up()
    return catalog.readers


async def _warn_of_gaps(wiring: Wiring, readers: Readers, start: datetime, end: datetime) -> None:
    """A month in which nothing was crawled would pass for one in which nothing happened."""
    records = await wiring.records()
    progress = await records.progress()
    crawled = progress.osm.confirmed_at or await records.oldest_survey()
    if crawled and crawled < end - BEHIND:
        gap = f"The region was last crawled in full on {crawled:%F}, so later changes are missing."
    elif crawled and progress.baseline:
        gap = "The first crawl is not complete, so no new shop counts as an opening yet."
    elif (first := await readers.ask(find_first_crawl)) and first > start:
        gap = f"The first crawl was on {first:%F}, so earlier changes are missing."
    else:
        return
    print(f"placescout: {gap} `placescout status` shows the crawl's state.", file=sys.stderr)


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
        message = cause["msg"].removeprefix("Value error, ")
        message = message.replace("opened_or_closed", "opened-or-closed")
        raise BadInput(f"{option}{message}.") from None
