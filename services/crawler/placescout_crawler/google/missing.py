"""Asks Google about shops that surveys no longer show. Only its answer closes a shop."""

from datetime import timedelta
from typing import Literal

import structlog

from placescout_crawler.google.intake import Occasion, fetch
from placescout_crawler.google.tick import Tick
from placescout_crawler.progress import LONGEST_HOLD, MASS_AT_LEAST, MASS_SHARE, Hold
from placescout_crawler.records import in_standing
from placescout_crawler.sighting import Sighting, Standing

INQUIRY_FIELDS = ("id", "businessStatus", "movedPlaceId", "location")
SAMPLE = 5
HOLD = timedelta(days=1)

log = structlog.get_logger()


def is_mass(tick: Tick, vanished: int) -> bool:
    return vanished > max(MASS_AT_LEAST, MASS_SHARE * tick.progress.size.shops)


def is_held(tick: Tick) -> bool:
    return tick.progress.vanished_shops(tick.now()) > 0


def begin_hold(tick: Tick, vanished: int, noticed_by: Literal["survey", "refresh"]) -> bool:
    """Hold inquiries, refreshes and merges for a day, unless that has gone on for too long."""
    now, last = tick.now(), tick.progress.hold
    since = last.since if last and now - last.until < LONGEST_HOLD else now
    if now - since >= LONGEST_HOLD:
        return False
    tick.progress.hold = Hold(noticed_by=noticed_by, shops=vanished, since=since, until=now + HOLD)
    log.error("crawl.mass_vanishing", shops=vanished, noticed_by=noticed_by)
    return True


async def ask_about_missing_shops(tick: Tick) -> None:
    """When many vanish at once, a sample shows whether they closed or search is at fault."""
    sightings, hold = tick.records.sightings, tick.progress.hold
    count = await sightings.count(in_standing(Standing.MISSING))
    if not is_mass(tick, count) and hold and hold.noticed_by == "survey":
        tick.progress.hold = None
    if not count or (is_mass(tick, count) and is_held(tick)):
        return
    missing = [s async for s in sightings.scan(in_standing(Standing.MISSING), order_by="fetchedAt")]
    missing.sort(key=lambda sighting: sighting.id)
    tick.meter.begin("Asking about missing shops", count)

    async def ask(sighting: Sighting) -> None:
        await fetch(tick, sighting, INQUIRY_FIELDS, Occasion.INQUIRY)
        tick.meter.done += 1

    if is_mass(tick, count):
        sample, missing = missing[:SAMPLE], missing[SAMPLE:]
        changed = tick.report.closed + tick.report.updated
        await tick.each(sample, ask)
        confirmed = tick.report.closed + tick.report.updated - changed
        if 2 * confirmed < SAMPLE and begin_hold(tick, count, "survey"):
            return
    await tick.each(missing, ask)
