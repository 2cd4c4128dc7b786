"""Every service's containers, for what concerns them all: backups, purges and deployment."""

from placescout_addresses.stores import GEOCODES, LIST_ROWS, REPORTS
from placescout_catalog.statistics.snapshots import SNAPSHOTS
from placescout_common.directory import EVENTS, PLACES
from placescout_common.menu import MENUS
from placescout_common.pages import PAGES
from placescout_common.prompts import PROMPTS
from placescout_common.web.runs import RAW_PAGES, WEBSITE_RUNS
from placescout_crawler.records import GRID_CELLS, REGIONS, SIGHTINGS
from placescout_websites.records import SITES

CONTAINERS = (
    PLACES,
    EVENTS,
    GRID_CELLS,
    SIGHTINGS,
    SNAPSHOTS,
    LIST_ROWS,
    GEOCODES,
    SITES,
    PAGES,
    MENUS,
    WEBSITE_RUNS,
    PROMPTS,
)
"""All of a directory's but `State`."""
BLOB_STORES = ("photos", REGIONS, REPORTS, RAW_PAGES)

PLACE_ID_FIELDS = {
    EVENTS: "placeId",
    SITES: "id",
    MENUS: "id",
    PAGES: "placeId",
    PROMPTS: "placeId",
}
"""The containers whose documents each belong to a place, and the field that names it."""
