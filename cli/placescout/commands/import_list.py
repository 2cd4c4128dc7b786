"""`placescout import`: an own list, into the directory or just onto the screen."""

import asyncio
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from placescout.commands.geocode import raise_if_lasting, watched
from placescout.display import counted, number_of, print_rows
from placescout.process import run_command, unless_stopped
from placescout.settings import Settings
from placescout.wiring import Wiring, wire
from placescout.wiring.listing import ground_of, open_lists
from placescout_addresses.keeping.importing import Imported
from placescout_addresses.keeping.rows import address_of, point_of
from placescout_addresses.reading import MAX_BYTES, Reading, read_list
from placescout_common.errors import BadInput
from placescout_common.printable import printable

SHOWN_FIELDS = ("name", "street", "postcode", "city", "latitude", "longitude")


def import_list(
    settings: Settings, file: Path, columns: Sequence[str], *, dry_run: bool, as_json: bool
) -> None:
    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            # On Azure the region is a call away, and a dry run calls no one.
            is_alone = dry_run and wiring.on_azure
            reading = await read_file(None if is_alone else wiring, file, columns, stop, as_json)
            if reading is None:
                return
            if dry_run:
                _show_rows(reading, as_json)
                return
            lists = await open_lists(wiring)
            async with watched(stop, "Importing") as run:
                summary = await lists.add(reading, file.name, run)
        if as_json:
            print(summary.model_dump_json())
        else:
            print_imported(summary)
        raise_if_lasting(run)

    run_command(settings, command)


def undo(settings: Settings, file: Path, *, as_json: bool) -> None:
    async def command(_: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            await wiring.directory()
            removed = await (await open_lists(wiring)).remove(file.name)
        if as_json:
            print(removed.model_dump_json())
        else:
            kept = f" {removed.kept:,} stay, as another list has them too." if removed.kept else ""
            print(f"Removed {number_of(removed.rows, 'row')}, places included.{kept}")

    run_command(settings, command)


async def read_file(
    wiring: Wiring | None, file: Path, columns: Sequence[str], stop: asyncio.Event, as_json: bool
) -> Reading | None:
    """Say how the file is understood, and which rows are bad. None if the process is stopped."""
    area = (await ground_of(wiring)).area if wiring else None

    def read() -> Reading:
        try:
            with file.open("rb") as opened:
                # One byte too many is enough for the reader to refuse it.
                data = opened.read(MAX_BYTES + 1)
        except OSError as error:
            raise BadInput(f"Cannot read {file}: {error.strerror}.") from None
        return read_list(data, file.name, columns, near=area.bounds if area else None)

    if reading := await unless_stopped(stop, read):
        for finding in reading.findings:
            print(printable(finding), file=sys.stderr if as_json else sys.stdout)
        for line, reason in reading.bad_rows:
            print(printable(f"Line {line} is left out: {reason}"), file=sys.stderr)
    return reading


def print_imported(summary: Imported) -> None:
    left_out = (summary.repeated, "repeated"), (len(summary.bad_rows), "bad")
    matched = f"{summary.matched:,}"
    if summary.matched_closed:
        matched += f", of which {summary.matched_closed:,} match a closed shop"
    notes = list(summary.notes)
    if summary.open:
        notes.append("Open addresses are kept. `placescout geocode open` lists them.")
    if summary.outside:
        notes.append(f"{summary.outside:,} of its places lie outside the directory's region.")
    if summary.dropped:
        notes.append(
            f"{summary.dropped:,} rows of an earlier import are no longer in the file, and are "
            "kept. To drop them, import it with --undo and then again."
        )
    print_rows(
        [
            ("Rows", f"{summary.rows:,} in {summary.list_name}"),
            (
                "Places",
                f"{summary.added:,} added, {summary.updated:,} updated, "
                f"{summary.unchanged:,} unchanged",
            ),
            ("Known", matched),
            ("Open", f"{summary.open:,} without coordinates"),
            ("Left out", counted(left_out)),
            *(("Note", note) for note in notes),
        ]
    )


def _show_rows(reading: Reading, as_json: bool) -> None:
    for row in reading.rows:
        if as_json:
            print(json.dumps({f: getattr(row, f) for f in SHOWN_FIELDS}, ensure_ascii=False))
        else:
            point = point_of(row)
            parts = row.name, str(address_of(row)), point and f"{point[0]}, {point[1]}"
            print(printable(f"{row.line:>6}  {' | '.join(filter(None, parts))}"))
    print(f"Read {number_of(len(reading.rows), 'row')}. Nothing is stored.", file=sys.stderr)
