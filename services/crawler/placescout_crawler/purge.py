"""Forgets what the crawled source has said, but for its ids."""

from placescout_common.clock import NEVER
from placescout_crawler.progress import OsmProgress, Size
from placescout_crawler.records import Records
from placescout_crawler.sighting import Sighting, Standing


async def forget_sightings(records: Records) -> None:
    """The caller holds the lease. From here on, only an attended crawl fetches anything again."""
    progress = await records.progress()
    progress.purged, progress.baseline = True, True
    progress.hold, progress.osm, progress.size = None, OsmProgress(), Size()
    await records.save(progress)
    async for page in records.sightings.pages():
        await records.sightings.update_in_hand(page, _id_alone)


def _id_alone(sighting: Sighting) -> Sighting:
    sighting.latitude = sighting.longitude = sighting.types = None
    if sighting.standing in (Standing.STORED, Standing.MISSING):
        sighting.standing, sighting.fetched_at = Standing.WANTED, NEVER
    return sighting
