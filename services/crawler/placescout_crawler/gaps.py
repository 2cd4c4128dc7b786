"""The reasons for which a directory may lack shops or be out of date."""

from enum import StrEnum


class Gap(StrEnum):
    UNSURVEYED = "unsurveyed"
    OVERFLOW = "overflow"
    UNBOUGHT = "unbought"
    UNREADABLE = "unreadable"
    LEFT_OVER = "left_over"
    VANISHED_FROM_SEARCH = "vanished_from_search"
    VANISHED_FROM_MAP = "vanished_from_map"
    BEYOND_EXTRACT = "beyond_extract"
    OLDER_DATA = "older_data"
    NOTHING_FOUND = "nothing_found"
    NOTHING_TAGGED = "nothing_tagged"


SENTENCES = {
    Gap.UNSURVEYED: "{n} cells are not surveyed yet.",
    Gap.OVERFLOW: "{n} cells overflow: they hold more shops than Google lists, and cannot be split "
    "further, so shops may be missing (one is at {near}).",
    Gap.UNBOUGHT: "{n} ids have been seen but not yet bought.",
    Gap.UNREADABLE: "{n} places came in a form that cannot be read.",
    Gap.LEFT_OVER: "{n} shops are left from an earlier region or query, and are not refreshed.",
    Gap.VANISHED_FROM_SEARCH: "{n} shops vanished from search at once; "
    "refreshes and merges are on hold.",
    Gap.VANISHED_FROM_MAP: "{n} shops vanished from OpenStreetMap at once, so none is closed. "
    "If they are really gone, `crawl --replace` closes them.",
    Gap.BEYOND_EXTRACT: "{n} shops lie beyond the extract, and are neither refreshed nor closed.",
    Gap.OLDER_DATA: "The last data read is of {osm.ignored_data_of:%Y-%m-%d %H:%M}, older than the "
    "directory ({osm.data_of:%Y-%m-%d %H:%M}), so it changed and closed nothing. "
    "`crawl --replace` takes it all the same.",
    Gap.NOTHING_FOUND: "Nothing was found. Check the query, and that longitudes come first.",
    Gap.NOTHING_TAGGED: "Nothing was found. Check the tags, and that longitudes come first.",
}
