"""Reads a directory's status, with none of what it takes to crawl."""

from datetime import timedelta

from placescout.settings import Settings
from placescout.wiring import Wiring
from placescout_common.clock import system_clock
from placescout_crawler.freshness import Pace
from placescout_crawler.status import DirectoryStatus, directory_status


def pace_of(settings: Settings) -> Pace:
    return Pace(
        survey_interval=timedelta(hours=settings.survey_hours),
        refresh_interval=timedelta(days=settings.refresh_days),
        photos_per_shop=settings.photos_per_shop,
        max_level=settings.max_level,
        day_quota=settings.per_day,
    )


async def read_status(wiring: Wiring) -> DirectoryStatus | None:
    """None where there is neither a definition nor a place."""
    if not wiring.has_store:
        return None
    found, records = await wiring.find_directory(), await wiring.records()
    if found is None and not await records.directory.places.first():
        return None
    ledger, pace = await wiring.ledger(wiring.source_of(found)), pace_of(wiring.settings)
    return await directory_status(records, found and found[1], ledger, pace, system_clock())
