"""Every service's containers, for what concerns them all: backups, purges and deployment."""

from placescout_addresses.stores import GEOCODES, LIST_ROWS, REPORTS
from placescout_catalog.statistics.snapshots import SNAPSHOTS
from placescout_common.directory import EVENTS, PLACES
from placescout_common.menu import MENUS
from placescout_common.pages import PAGES
from placescout_crawler.records import GRID_CELLS, REGIONS, SIGHTINGS

CONTAINERS = (PLACES, EVENTS, GRID_CELLS, SIGHTINGS, SNAPSHOTS, LIST_ROWS, GEOCODES, MENUS, PAGES)
"""All of a directory's but `State`."""
BLOB_STORES = ("photos", REGIONS, REPORTS)

PLACE_ID_FIELDS = {EVENTS: "placeId", MENUS: "id", PAGES: "placeId"}
"""The containers whose documents each belong to a place, and the field that names it."""
