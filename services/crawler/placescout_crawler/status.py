"""Gathers the state of a directory. It asks Google nothing."""

from datetime import datetime, timedelta

from pydantic import computed_field

from placescout_common.budget import Spending
from placescout_common.clock import NEVER, Timestamp
from placescout_common.directory import Directory
from placescout_common.google.prices import PAGE_SIZE, PHOTO
from placescout_common.ledger import Ledger
from placescout_common.pages import PAGES
from placescout_common.place import PhotoState, Status
from placescout_common.sources import LIST, OSM
from placescout_common.storage.table import Model, where
from placescout_crawler.backlog import QUEUED_AT, TAKEN, count_queued, count_waiting
from placescout_crawler.definition import Definition
from placescout_crawler.freshness import (
    KEPT_FOR_NEW_SHOPS,
    LONGEST_MONTH,
    PACKED,
    Pace,
    Schedule,
    schedule,
)
from placescout_crawler.gaps import SENTENCES, Gap
from placescout_crawler.grid import BoundaryBox, CellStatus
from placescout_crawler.month import MonthStatus, Wait, Work, month_begins, month_status
from placescout_crawler.progress import Progress, Size
from placescout_crawler.records import Records, in_standing, in_status
from placescout_crawler.sighting import Standing

OVERFLOWS_SHOWN = 20
TENDED = (Standing.STORED, Standing.MISSING, Standing.WANTED)


class Cells(Model):
    done: int
    pending: int
    overflowed: int
    overflow_boxes: list[BoundaryBox]


class Photos(Model):
    waiting: int
    queued: int
    queued_from_sites: int = 0
    """Those of `queued` that come from shops' own sites, and cost nothing."""
    dead_letters: int


class OsmStatus(Model):
    tags: list[str]
    file: str | None
    data_of: Timestamp | None
    ignored_data_of: Timestamp | None
    unconfirmed: int
    """Shops of which the last reading says nothing, as they lie beyond the extract."""


class DirectoryStatus(Model):
    source: str
    """`list` for a store that is not crawled."""
    region: str
    region_name: str | None = None
    queries: list[str]
    grid_version: str
    places: dict[str, int]
    listed_shops: int = 0
    """Those of the shops that come from the operator's lists."""
    left_over: int = 0
    osm: OsmStatus | None = None
    cells: Cells
    ids: dict[str, int]
    photos: Photos
    oldest_survey: Timestamp | None
    oldest_fetch: Timestamp | None
    survey_hours: float
    refresh_days: float
    vanished_shops: int
    last_tick: Timestamp | None
    last_problem: str | None
    spending: MonthStatus
    waits: list[Wait] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def shops(self) -> int:
        return sum(self.places[status] for status in Status if status.in_business)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gap_counts(self) -> dict[Gap, int]:
        """Every known reason for which shops may be missing or out of date."""
        counts = {
            Gap.UNSURVEYED: self.cells.pending,
            Gap.OVERFLOW: self.cells.overflowed,
            Gap.UNBOUGHT: self.ids[Standing.WANTED],
            Gap.UNREADABLE: self.ids[Standing.UNREADABLE],
            Gap.LEFT_OVER: self.left_over,
        }
        if osm := self.osm:
            is_empty = self.oldest_survey is not None and self.shops == self.listed_shops
            counts[Gap.VANISHED_FROM_MAP] = self.vanished_shops
            counts[Gap.BEYOND_EXTRACT] = osm.unconfirmed
            counts[Gap.OLDER_DATA] = int(bool(osm.ignored_data_of and osm.data_of))
            counts[Gap.NOTHING_TAGGED] = int(is_empty)
        else:
            is_empty = self.source != LIST and not self.cells.pending and not any(self.ids.values())
            counts[Gap.VANISHED_FROM_SEARCH] = self.vanished_shops
            counts[Gap.NOTHING_FOUND] = int(is_empty)
        return {gap: count for gap, count in counts.items() if count}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gaps(self) -> list[str]:
        boxes = self.cells.overflow_boxes
        near = f"{boxes[0].min_lat:.5f},{boxes[0].min_lon:.5f}" if boxes else ""
        return [
            SENTENCES[gap].format(n=f"{count:,}", near=near, osm=self.osm)
            for gap, count in self.gap_counts.items()
        ]

    @property
    def notes(self) -> list[str]:
        return [*self.gaps, *map(str, self.waits)]

    @property
    def title(self) -> str:
        if self.source == LIST:
            return "the operator's lists only; nothing is crawled"
        where = f"{self.region_name} ({self.region})" if self.region_name else self.region
        return f"{', '.join(self.queries)} in {where}, from {self.source}"


async def directory_status(
    records: Records, definition: Definition | None, ledger: Ledger, pace: Pace, now: datetime
) -> DirectoryStatus:
    """With no definition, of a store that holds only the operator's lists."""
    directory, progress = records.directory, await records.progress()
    shown = where("excluded", "=", False)
    listed = [
        await directory.places.count(where("source", "=", LIST), where("status", "=", s), shown)
        for s in Status
        if s.in_business
    ]
    to_buy, from_sites = await count_queued(directory), await _count_site_photos(directory)
    status = DirectoryStatus(
        source=definition.source if definition else LIST,
        region=str(await records.region(definition)) if definition else "",
        region_name=definition.region_name if definition else None,
        queries=definition.queries if definition else [],
        grid_version=definition.grid_version if definition else "",
        places={s: await directory.places.count(where("status", "=", s), shown) for s in Status},
        listed_shops=sum(listed),
        cells=await _cells(records),
        ids={s: await records.sightings.count(in_standing(s)) for s in Standing},
        photos=Photos(
            waiting=await count_waiting(directory),
            queued=to_buy + from_sites,
            queued_from_sites=from_sites,
            dead_letters=len(await directory.photo_queue.dead_letters()),
        ),
        oldest_survey=await records.oldest_survey(),
        oldest_fetch=await records.oldest_fetch(),
        survey_hours=0,
        refresh_days=0,
        vanished_shops=progress.vanished_shops(now),
        last_tick=progress.last_tick_at,
        last_problem=progress.last_problem,
        spending=await month_status(ledger, {}),
    )
    if definition and definition.source == OSM:
        _add_osm(status, definition, progress)
    elif definition:
        plan = schedule(pace, definition, progress, ledger.budget, now)
        size, photos = progress.size, status.photos
        photos_ahead = min(
            photos.waiting + pace.photos_per_shop * size.unbought,
            pace.photos_per_shop * (size.shops + size.unbought),
        )
        ahead = plan.calls_ahead(size, now) | {PHOTO.name: to_buy + photos_ahead}
        status.spending = await month_status(ledger, ahead)
        has_appetite = await directory.places.first(
            where(TAKEN, "<", pace.photos_per_shop), order_by=TAKEN
        )
        spending = await ledger.spending()
        status.waits = _waits(status, plan, spending, size, now, wants_photos=bool(has_appetite))
        status.survey_hours = round(plan.survey_interval / timedelta(hours=1), 2)
        status.refresh_days = round(plan.refresh_interval / timedelta(days=1), 2)
        tended = sum(status.ids[standing] for standing in TENDED)
        status.left_over = max(0, status.shops - status.listed_shops - tended)
    return status


def _waits(
    status: DirectoryStatus,
    plan: Schedule,
    spending: Spending,
    size: Size,
    now: datetime,
    *,
    wants_photos: bool,
) -> list[Wait]:
    if spending.paused:
        return []
    page, fresh, photos = plan.skus.page, Spending(spending.budget), status.photos
    pages_left, monthly_pages = spending.allowance(page), fresh.allowance(page)
    shops = monthly_pages * PAGE_SIZE / PACKED
    monthly: dict[Work, float] = {}
    if status.ids[Standing.WANTED] and not pages_left:
        monthly["shops"] = shops
    is_due = status.oldest_fetch and status.oldest_fetch + plan.refresh_interval < now
    if is_due and pages_left <= KEPT_FOR_NEW_SHOPS * monthly_pages:
        monthly["refreshes"] = shops * (1 - KEPT_FOR_NEW_SHOPS)
    photos_left = spending.plus(plan.calls_ahead(size, now)).allowance(PHOTO)
    if wants_photos and photos_left <= photos.queued - photos.queued_from_sites:
        monthly["photos"] = fresh.plus(plan.upkeep(size, LONGEST_MONTH)).allowance(PHOTO)
    return [
        Wait(what=what, until=month_begins(now, 1) if n else None, each_month=_roughly(n))
        for what, n in monthly.items()
    ]


def _roughly(number: float) -> int:
    return int(float(f"{number:.2g}"))


async def _count_site_photos(directory: Directory) -> int:
    """No index counts them, so the shops that are not complete are read."""
    if not await (await directory.backend.documents(PAGES)).page((), None, None, 1):
        return 0
    count = 0
    async for page in directory.places.raw_pages(where(QUEUED_AT, ">", NEVER), order_by=QUEUED_AT):
        count += sum(
            photo["state"] == PhotoState.QUEUED and "sourceUrl" in photo
            for place, _ in page
            for photo in place["photos"]
        )
    return count


def _add_osm(status: DirectoryStatus, definition: Definition, progress: Progress) -> None:
    state = progress.osm
    status.osm = OsmStatus(
        tags=definition.tags or [],
        file=definition.osm_file,
        data_of=state.data_of,
        ignored_data_of=state.ignored_data_of,
        unconfirmed=state.unconfirmed,
    )
    status.oldest_survey = status.oldest_fetch = state.confirmed_at
    status.survey_hours, status.refresh_days, status.left_over = 24, 1, state.left_over


async def _cells(records: Records) -> Cells:
    cells, overflowed = records.cells, where("overflow", "=", True)
    return Cells(
        done=await cells.count(in_status(CellStatus.COMPLETED)),
        pending=await cells.count(in_status(CellStatus.PENDING))
        + await cells.count(in_status(CellStatus.PROCESSING)),
        overflowed=await cells.count(overflowed),
        overflow_boxes=[
            c.boundary_box for c in await cells.first(overflowed, limit=OVERFLOWS_SHOWN)
        ],
    )
