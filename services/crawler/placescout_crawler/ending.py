"""How a tick of any source ends: what is owed is sent, and its progress kept."""

from datetime import datetime

import structlog

from placescout_common.directory import Directory
from placescout_common.outbox import send_owed
from placescout_common.storage.table import where
from placescout_crawler.progress import Progress
from placescout_crawler.records import Records
from placescout_crawler.report import Report

SWEEP_AT = "pipeline.sweepAt"

log = structlog.get_logger()


async def send_all_owed(directory: Directory, now: datetime) -> None:
    async for places in directory.places.pages(where(SWEEP_AT, "<=", now), order_by=SWEEP_AT):
        await send_owed(directory, places)


async def end_tick(records: Records, progress: Progress, report: Report, now: datetime) -> None:
    progress.last_tick_at = now
    progress.last_problem = str(report.problem) if report.problem else None
    await records.save(progress)
    report.publish()
    log.info("crawl.tick", **report.model_dump(by_alias=False), problem=progress.last_problem)
