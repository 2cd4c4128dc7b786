"""What the crawler has done and learnt so far, kept from one tick to the next."""

from datetime import datetime, timedelta
from typing import Literal

from placescout_common.clock import NEVER, Timestamp
from placescout_common.storage.table import Model, Record
from placescout_crawler.definition import Definition
from placescout_crawler.osm.elements import Extent

FULL_AT = 55
"""A list this long may have been cut off: lists stop at 60, and sometimes a little before."""
FULL_AT_WHEN_CUT_EARLY = 36
MASS_SHARE = 0.1
MASS_AT_LEAST = 10
"""More than this share of the shops, and this many, vanishing at once sets a `Hold`."""
LONGEST_HOLD = timedelta(days=7)
"""After this long it is no passing fault, and the directory must not go stale for ever."""


class Size(Model):
    """Kept here so that an idle tick has nothing to count."""

    shops: int = 0
    unbought: int = 0
    cells: int = 0
    pending_cells: int = 0
    overflowed_cells: int = 0
    survey_requests: int = 0


class Hold(Model):
    """Set when many shops vanish from search at once, which is more likely Google's fault."""

    noticed_by: Literal["survey", "refresh"]
    shops: int
    since: Timestamp
    until: Timestamp


class DayQuota(Model):
    requests: int
    seen_at: Timestamp
    despite_setting: int | None = None
    """A setting that has changed since then knows better."""


class OsmProgress(Model):
    """Of a directory from OpenStreetMap."""

    read_at: Timestamp = NEVER
    read_for: Definition | None = None
    edition: str | None = None
    """Of the extract that was read last."""
    confirmed_at: Timestamp | None = None
    """When a reading was last taken in."""
    data_of: Timestamp | None = None
    is_date_a_guess: bool = False
    ignored_data_of: Timestamp | None = None
    """Set while the last reading is older than the one before."""
    extent: Extent | None = None
    """None for Overpass."""
    extent_since: Timestamp = NEVER
    """A shop fetched since then has been seen in this extent."""
    unconfirmed: int = 0
    left_over: int = 0


class Progress(Record):
    id: str = "progress"
    prepared_for: Definition | None = None
    """The definition for which the grid and the sightings were last set up."""
    baseline: bool = True
    """Until the first crawl is complete, a new shop is no opening."""
    purged: bool = False
    """The source's content was removed on purpose, so only an attended crawl fetches it again."""
    full_at: int = FULL_AT
    lists_are_whole: bool = False
    """Until there is a sign of that, such as a full list, Google may be cutting all lists short."""
    cut_checked_at: Timestamp = NEVER
    survey_before: Timestamp = NEVER
    refresh_before: Timestamp = NEVER
    day_quota: DayQuota | None = None
    hold: Hold | None = None
    size: Size = Size()
    osm: OsmProgress = OsmProgress()
    clock_checked_at: Timestamp = NEVER
    last_tick_at: Timestamp | None = None
    last_problem: str | None = None

    @property
    def surely_whole_below(self) -> int:
        return self.full_at if self.lists_are_whole else FULL_AT_WHEN_CUT_EARLY

    def vanished_shops(self, now: datetime) -> int:
        """How many shops vanished at once, for as long as work is held because of it."""
        return self.hold.shops if self.hold and now < self.hold.until else 0
