"""Mends the schedule after the clock was set back, or nothing would be due until it caught up."""

from datetime import datetime, timedelta
from typing import TypeVar

import structlog

from placescout_common.clock import CLOCK_SKEW, NEVER
from placescout_common.place import Place
from placescout_common.storage.table import Model, where
from placescout_crawler.grid import CellStatus
from placescout_crawler.progress import Progress
from placescout_crawler.records import Records, in_status

CHECK_CELLS_EVERY = timedelta(hours=1)
DEADLINES = ("recheck_at", "until")
"""These lie ahead by right. Every other time says when something was done."""
PLACE_TIMES = ("pipeline.sweepAt", "pipeline.queuedAt")

M = TypeVar("M", bound=Model)

log = structlog.get_logger()


async def rewind_if_set_back(records: Records, progress: Progress, now: datetime) -> None:
    """It can be repeated, because what shows the jump is mended last."""
    latest = progress.last_tick_at or NEVER
    if abs(now - progress.clock_checked_at) > CHECK_CELLS_EVERY:
        # A tick that was killed has left its time in its cells alone.
        ahead = in_status(CellStatus.COMPLETED), where("lastProcessedAt", ">", now + CLOCK_SKEW)
        for cell in await records.cells.first(*ahead, order_by="lastProcessedAt"):
            latest = max(latest, cell.last_processed_at)
        progress.clock_checked_at = now
    if latest <= now + CLOCK_SKEW:
        return
    log.warning("crawl.clock_set_back", hours=round((latest - now).total_seconds() / 3600, 1))

    def rewound(record: M) -> M | None:
        times = {name: at for name, at in record if isinstance(at, datetime) and at > now}
        for name, at in times.items():
            setattr(record, name, max(now, at - (latest - now)) if name in DEADLINES else now)
        return record if times else None

    def rewound_place(place: Place) -> Place | None:
        return place if rewound(place.pipeline) else None

    places = records.directory.places
    for field in PLACE_TIMES:
        async for page in places.pages(where(field, ">", now), order_by=field):
            await places.update_in_hand(page, rewound_place)
    async for sightings in records.sightings.pages():
        await records.sightings.update_in_hand(sightings, rewound)
    async for cells in records.cells.pages():
        await records.cells.update_in_hand(cells, rewound)
    for part in filter(None, (progress, progress.osm, progress.hold, progress.day_quota)):
        rewound(part)
    await records.save(progress)
