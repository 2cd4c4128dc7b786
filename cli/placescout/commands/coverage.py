"""`placescout coverage`: what the directory shares with a list or with OpenStreetMap."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from placescout.commands.geocode import raise_if_lasting, watched
from placescout.commands.import_list import read_file
from placescout.display import counted, number_of, print_rows
from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import crawling, wire
from placescout.wiring.listing import open_lists
from placescout_addresses.coverage.report import Entry, Report
from placescout_addresses.keeping.importing import Imported
from placescout_addresses.lists import OSM_ROWS
from placescout_common.errors import BadInput

SHOWN_MISSING = 10


def with_list(
    settings: Settings, file: Path, columns: Sequence[str], *, add: bool, as_json: bool
) -> None:
    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            await wiring.directory()
            if (reading := await read_file(wiring, file, columns, stop, as_json)) is None:
                return
            lists = await open_lists(wiring)
            async with watched(stop, "Comparing") as run:
                report = await lists.check_list(reading, file.name, run)
                added = await lists.add_unmatched(report) if add and not stop.is_set() else None
        _print(report, added, as_json)
        raise_if_lasting(run)

    run_command(settings, command)


def with_osm(
    settings: Settings, tags: Sequence[str], osm_file: Path | None, *, add: bool, as_json: bool
) -> None:
    if add:
        raise BadInput(OSM_ROWS)

    async def command(_: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            await wiring.directory()
            lists = replace(
                await open_lists(wiring),
                fetch_osm=lambda tags: crawling.osm_shops(wiring, tags=tags, osm_file=osm_file),
            )
            report = await lists.check_osm(tags)
        _print(report, None, as_json)

    run_command(settings, command)


def _print(report: Report, added: Imported | None, as_json: bool) -> None:
    coverage = report.coverage
    missing = [entry for entry in report.entries if entry.place_id is None]
    if as_json:
        details = {
            "onlyHereIds": report.only_here,
            "onlyThereRows": [entry.model_dump(exclude={"place_id"}) for entry in missing],
            "import": added.model_dump(mode="json") if added else None,
        }
        print(json.dumps(coverage.model_dump(mode="json") | details, ensure_ascii=False))
        return
    parts = (coverage.closed, "closed in the directory"), (coverage.imported, "imported earlier")
    left_out = (
        (coverage.outside, "outside the region"),
        (coverage.not_located, "not located"),
        (coverage.repeated, "repeated"),
        (len(coverage.bad_rows), "bad"),
    )
    among = counted(parts, "")
    rows = [
        ("Compared to", coverage.list_name or f"OpenStreetMap ({coverage.credit})"),
        ("In both", f"{coverage.both:,}"),
        ("Only here", f"{coverage.only_here:,}"),
        ("Only there", f"{coverage.only_there:,}" + (f" ({among})" if among else "")),
        *(("", _describe(entry)) for entry in missing[:SHOWN_MISSING]),
        *([("", "… --json lists them all")] if len(missing) > SHOWN_MISSING else []),
        ("Left out", counted(left_out)),
    ]
    if estimate := coverage.estimate:
        interval = f"95% interval {estimate.low:,} to {estimate.high:,}"
        rows.append(("Estimate", f"{estimate.total:,} in all ({interval})"))
        rows.append(("Assumption", estimate.assumption))
    if added:
        places, left = number_of(added.added, "place"), number_of(added.open, "open address")
        rows.append(("Added", f"{places}, {left}"))
    print_rows(rows + [("Note", note) for note in coverage.notes])


def _describe(entry: Entry) -> str:
    where = entry.address or f"{entry.latitude:.5f}, {entry.longitude:.5f}"
    closed = " (matches a closed shop)" if entry.closed_place_id else ""
    return f"{entry.name or 'unnamed'}, {where}{closed}"
