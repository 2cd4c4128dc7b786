"""`placescout classify`: labels the queued photos, the stored ones again, or files."""

import asyncio
import json
import os
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from placescout.display import counted, print_rows, progress_bar
from placescout.process import run_command
from placescout.replacing import replacing
from placescout.settings import Settings
from placescout.wiring import Wiring, wire
from placescout.wiring.classifying import (
    check_classifier,
    load_labeller,
    open_classifier,
    open_seller,
)
from placescout.wiring.web import has_simulated_shops
from placescout_classifier.files import SUFFIXES, label_files, picture_paths, read_picture
from placescout_classifier.labelling import Label
from placescout_classifier.relabelling import Relabelling
from placescout_classifier.sheet import FAILED, Sheet, Tile
from placescout_common.clock import system_clock
from placescout_common.directory import Directory
from placescout_common.errors import BadInput, Failure, Paused
from placescout_common.google.client import GoogleClient
from placescout_common.health import Health
from placescout_common.printable import printable
from placescout_crawler.records import Records

NOTHING_QUEUED = "nothing was queued"
WORDS = {
    "unusable": "of sites gone or unusable",
    "current": "already up to date",
    "corrected": "left as you corrected them",
    "thumbnail": "left alone because only a thumbnail is stored",
}


def classify(
    settings: Settings, *, again: bool, may_pay: bool, report: Path | None, as_json: bool
) -> None:
    check_classifier(settings)
    _check_report(report)

    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            if not wiring.has_store:
                await wiring.existing_directory()  # It says where it looked.
            records = await wiring.records()
            try:
                if again:
                    await _relabel(wiring, records.directory, stop, may_pay, as_json)
                else:
                    await _drain_if_queued(wiring, records, stop, as_json)
            except Failure:
                await _report_directory(records.directory, report)
                raise
            if not stop.is_set():
                await _report_directory(records.directory, report)

    run_command(settings, command)


async def _drain_if_queued(
    wiring: Wiring, records: Records, stop: asyncio.Event, as_json: bool
) -> None:
    if await records.directory.photo_queue.is_empty():
        _print_outcomes(Counter(), NOTHING_QUEUED, as_json)
        return
    await drain(wiring, records.directory, await open_seller(wiring), stop, as_json=as_json)


async def drain(
    wiring: Wiring,
    directory: Directory,
    google: GoogleClient | None,
    stop: asyncio.Event,
    *,
    as_json: bool = False,
) -> None:
    queued = await directory.photo_queue.depth()
    is_simulated = await has_simulated_shops(wiring)
    labeller = await load_labeller(wiring, stop, is_simulated) if queued else None
    if labeller is None:
        _print_outcomes(Counter(), "none" if queued else NOTHING_QUEUED, as_json)
        return
    classifier, worker = await open_classifier(wiring, directory, google, labeller, Health())
    try:
        async with progress_bar(
            lambda: ("Classifying photos", classifier.outcomes.total(), queued)
        ):
            await worker.run(stop, drain=True)
    finally:
        _print_outcomes(classifier.outcomes, "none", as_json)
    if classifier.paused:
        raise Paused(f"{classifier.paused} `placescout crawl` then queues the waiting photos.")


async def _relabel(
    wiring: Wiring, directory: Directory, stop: asyncio.Event, may_pay: bool, as_json: bool
) -> None:
    is_simulated = await has_simulated_shops(wiring)
    if (labeller := await load_labeller(wiring, stop, is_simulated)) is None:
        return
    relabelling = Relabelling(directory, labeller, system_clock)
    due = await relabelling.count_due()
    if due and wiring.settings.classifier != "local" and not (is_simulated or may_pay):
        raise BadInput(
            f"Labelling again takes {due:,} calls to Azure Vision, which bills each call unless "
            "the resource is on the free tier. Nothing was sent. Add --yes to go ahead, or set "
            "PLACESCOUT_CLASSIFIER=local, which is free."
        )
    try:
        async with progress_bar(lambda: ("Labelling again", relabelling.looked_at, due)):
            await relabelling.run(stop)
    finally:
        _print_outcomes(relabelling.outcomes, "no photo is stored", as_json)
    if unreadable := relabelling.outcomes["unreadable"]:
        raise Failure(f"{unreadable:,} stored photos cannot be read, and keep their labels.")


def _print_outcomes(outcomes: Counter[str], nothing: str, as_json: bool) -> None:
    if as_json:
        print(json.dumps(dict(outcomes.most_common())))
        return
    counts = ((number, WORDS.get(name, name)) for name, number in outcomes.most_common())
    print_rows([("Classified", counted(counts, nothing))])
    if FAILED in outcomes:
        print_rows([("Note", "`placescout dead-letters` says why photos failed.")])


def classify_files(settings: Settings, paths: Sequence[str], report: Path | None) -> None:
    _check_report(report)
    if next(picture_paths(paths), None) is None:
        raise BadInput(printable(f"There is no picture in {', '.join(paths)}."))
    sheet, outcomes = Sheet(), Counter[str]()

    def note(path: str, outcome: Label | Exception) -> None:
        if isinstance(outcome, Label):
            line = {"category": outcome.category, "confidence": outcome.confidence}
            category = outcome.category
            tile = Tile(path, partial(read_picture, path), outcome.confidence)
        else:
            line = {"error": str(outcome)}
            category, tile = FAILED, Tile(path, notes=[str(outcome)])
        print(json.dumps({"path": path, **line}), flush=True)
        outcomes[category] += 1
        sheet.add(category, tile)

    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            if (labeller := await load_labeller(wiring, stop, settings.dry_run)) is None:
                return
            bar = progress_bar(lambda: ("Classifying files", outcomes.total(), None))
            # On a terminal, the lines themselves show the progress.
            async with nullcontext() if sys.stdout.isatty() else bar:
                async for result in label_files(labeller, paths, stop):
                    note(*result)
        if stop.is_set():
            return
        if report:
            await _write_report(sheet, report)
        if failed := outcomes[FAILED]:
            raise Failure(f"{failed:,} of {outcomes.total():,} files failed; `error` says why.")

    run_command(settings, command)


def _check_report(report: Path | None) -> None:
    """Before the work, which may take hours."""
    if report is None:
        return
    if report.suffix.lower() in SUFFIXES:
        raise BadInput(f"--report would overwrite {report}. Name an HTML file.")
    if report.is_dir() or not os.access(report if report.exists() else report.parent, os.W_OK):
        raise BadInput(f"Cannot write {report}. Name a file in a folder that you may write to.")


async def _report_directory(directory: Directory, report: Path | None) -> None:
    if report:
        sheet = Sheet()
        await sheet.add_directory(directory)
        await _write_report(sheet, report)


async def _write_report(sheet: Sheet, report: Path) -> None:
    with replacing(report) as file:
        await sheet.write(file)
    print(f"Wrote the contact sheet to {report}.", file=sys.stderr)
