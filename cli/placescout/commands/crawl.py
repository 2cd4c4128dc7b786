"""`placescout crawl`: one tick with no time limit, and its summary."""

import asyncio
import json
from typing import Any

from placescout.commands.status import osm_rows
from placescout.display import counted, dollars, print_rows, progress_bar
from placescout.process import run_command
from placescout.settings import Settings
from placescout.turns import in_turn
from placescout.wiring import wire
from placescout.wiring.chores import after_crawl
from placescout.wiring.crawling import open_crawler, wish_of
from placescout_crawler.definition import Definition
from placescout_crawler.google.crawler import Crawler
from placescout_crawler.osm.crawler import OsmCrawler
from placescout_crawler.report import Report
from placescout_crawler.status import DirectoryStatus, directory_status


def crawl(settings: Settings, *, survey: bool, refresh: bool, replace: bool, as_json: bool) -> None:
    wish = wish_of(settings, replace=replace)

    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            crawler, definition = await open_crawler(wiring, wish, attended=True)
            report = await tick_in_turn(crawler, stop, survey_all=survey, refresh_all=refresh)
            if report is None:
                return
            await after_crawl(wiring, stop.is_set)
            status = await status_of(crawler, definition)
        if as_json:
            print(json.dumps(_as_json(report, status), ensure_ascii=False))
        else:
            print_summary(report, status)
        if report.problem:
            raise report.problem

    run_command(settings, command)


async def tick_in_turn(
    crawler: Crawler | OsmCrawler, stop: asyncio.Event, **options: bool
) -> Report | None:
    """Wait for the lease and run a tick. None if the process is stopped while it waits."""
    meter = crawler.meter
    async with progress_bar(lambda: (meter.step, meter.done, meter.total)):
        return await in_turn(
            lambda: crawler.tick(should_stop=stop.is_set, **options),
            stop,
            lambda: meter.begin("Waiting for another crawler"),
        )


async def status_of(crawler: Crawler | OsmCrawler, definition: Definition) -> DirectoryStatus:
    return await directory_status(
        crawler.records, definition, crawler.ledger, crawler.pace, crawler.clock()
    )


def print_summary(report: Report, status: DirectoryStatus) -> None:
    changes = f"{report.new:,} new, {report.updated:,} updated, {report.closed:,} closed"
    print_rows([("Directory", status.title), ("Shops", f"{status.shops:,} ({changes})")])
    print_rows(osm_rows(status) if status.osm else _google_rows(report, status))
    if status.osm and status.osm.file and report.outside:
        print_rows([("Left out", f"{report.outside:,} outside the region")])
    print_rows(("Note", note) for note in status.notes + report.notes)


def _google_rows(report: Report, status: DirectoryStatus) -> list[tuple[str, str]]:
    cells = (report.cells, "surveyed"), (report.splits, "split"), (report.merges, "merged")
    left_out = (report.outside, "outside the region"), (report.unwanted, "of an unwanted type")
    return [
        ("Left out", counted(left_out)),
        ("Cells", counted(cells, "none due")),
        ("Photos", f"{status.photos.queued:,} queued, {status.photos.waiting:,} waiting"),
        ("Requests", f"{report.requests:,}"),
        (
            "Cost",
            f"{dollars(report.billed_dollars)} billed, "
            f"{dollars(report.list_dollars)} at list price",
        ),
    ]


def _as_json(report: Report, status: DirectoryStatus) -> dict[str, Any]:
    return report.model_dump(mode="json") | {
        "source": status.source,
        "shops": status.shops,
        "gaps": status.gaps,
        "waits": [wait.model_dump(mode="json") for wait in status.waits],
        "notes": report.notes,
        "problem": str(report.problem) if report.problem else None,
    }
