"""Gathers the state of a directory and of the month's spending. It asks Google nothing."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from pydantic import computed_field

from placescout_common.budget import Spending
from placescout_common.clock import Timestamp
from placescout_common.directory import Directory
from placescout_common.google.prices import PHOTO, SKUS
from placescout_common.ledger import Ledger
from placescout_common.place import Status
from placescout_common.sources import LIST, OSM
from placescout_common.storage.table import Model, where
from placescout_crawler.definition import Definition
from placescout_crawler.freshness import Pace, schedule
from placescout_crawler.grid import BoundaryBox, CellStatus
from placescout_crawler.photo_release import count_queued, count_waiting
from placescout_crawler.progress import Progress
from placescout_crawler.records import Records, in_standing, in_status
from placescout_crawler.sighting import Standing

OVERFLOWS_SHOWN = 20
TENDED = (Standing.STORED, Standing.MISSING, Standing.WANTED)


class SkuUse(Model):
    calls: int
    free_calls: int | None
    """None where every call is free."""
    list_dollars: float
    billed_dollars: float


class MonthStatus(Model):
    month: str
    paused: bool
    budget_dollars: float
    billed_dollars: float
    list_dollars: float
    projected_dollars: float
    skus: dict[str, SkuUse]


class Cells(Model):
    done: int
    pending: int
    overflowed: int
    overflow_boxes: list[BoundaryBox]


class Photos(Model):
    waiting: int
    queued: int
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

    @computed_field  # type: ignore[prop-decorator]
    @property
    def shops(self) -> int:
        return sum(self.places[status] for status in Status if status.in_business)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gaps(self) -> list[str]:
        """Every known reason for which shops may be missing or out of date."""
        cells, boxes = self.cells, self.cells.overflow_boxes
        near = f"{boxes[0].min_lat:.5f},{boxes[0].min_lon:.5f}" if boxes else ""
        counts = {
            "cells are not surveyed yet.": cells.pending,
            "cells overflow: they hold more shops than Google lists, and cannot be split further, "
            f"so shops may be missing (one is at {near}).": cells.overflowed,
            "ids have been seen but not yet bought.": self.ids[Standing.WANTED],
            "places came in a form that cannot be read.": self.ids[Standing.UNREADABLE],
            "shops are left from an earlier region or query, and are not refreshed.": (
                self.left_over
            ),
        }
        if osm := self.osm:
            counts[
                "shops vanished from OpenStreetMap at once, so none is closed. "
                "If they are really gone, `crawl --replace` closes them."
            ] = self.vanished_shops
            counts["shops lie beyond the extract, and are neither refreshed nor closed."] = (
                osm.unconfirmed
            )
            is_empty = self.oldest_survey is not None and self.shops == self.listed_shops
        else:
            counts["shops vanished from search at once; refreshes and merges are on hold."] = (
                self.vanished_shops
            )
            is_empty = self.source != LIST and not cells.pending and not any(self.ids.values())
        gaps = [f"{count:,} {what}" for what, count in counts.items() if count]
        if osm and osm.ignored_data_of and osm.data_of:
            gaps.append(
                f"The last data read is of {osm.ignored_data_of:%Y-%m-%d %H:%M}, older than the "
                f"directory ({osm.data_of:%Y-%m-%d %H:%M}), so it changed and closed nothing. "
                "`crawl --replace` takes it all the same."
            )
        if is_empty:
            what = "tags" if osm else "query"
            gaps.append(f"Nothing was found. Check the {what}, and that longitudes come first.")
        return gaps

    @property
    def title(self) -> str:
        if self.source == LIST:
            return "the operator's lists only; nothing is crawled"
        where = f"{self.region_name} ({self.region})" if self.region_name else self.region
        return f"{', '.join(self.queries)} in {where}, from {self.source}"


def affordable(spending: Spending, calls: Mapping[str, int]) -> Spending:
    """The month after as many of these calls, in their order, as the budget allows."""
    for name, number in calls.items():
        spending = spending.plus({name: min(number, spending.allowance(SKUS[name]))})
    return spending


async def month_status(ledger: Ledger, calls_ahead: Mapping[str, int]) -> MonthStatus:
    spending = await ledger.spending()
    return MonthStatus(
        month=ledger.month,
        paused=spending.paused,
        budget_dollars=float(spending.budget.dollars),
        billed_dollars=spending.billed_dollars,
        list_dollars=spending.list_dollars,
        projected_dollars=affordable(spending, calls_ahead).billed_dollars,
        skus={
            name: SkuUse(
                calls=calls,
                free_calls=spending.free_calls(sku) if sku.mills else None,
                list_dollars=calls * sku.mills / 1000,
                billed_dollars=spending.billed_mills(sku) / 1000,
            )
            for name, sku in SKUS.items()
            if (calls := spending.calls.get(name))
        },
    )


async def directory_status(
    records: Records, definition: Definition | None, ledger: Ledger, pace: Pace, now: datetime
) -> DirectoryStatus:
    """With no definition, of a store that holds only the operator's lists."""
    directory, progress = records.directory, await records.progress()
    shown = where("excluded", "=", False)
    status = DirectoryStatus(
        source=definition.source if definition else LIST,
        region=str(await records.region(definition)) if definition else "",
        region_name=definition.region_name if definition else None,
        queries=definition.queries if definition else [],
        grid_version=definition.grid_version if definition else "",
        places={s: await directory.places.count(where("status", "=", s), shown) for s in Status},
        cells=await _cells(records),
        ids={s: await records.sightings.count(in_standing(s)) for s in Standing},
        photos=Photos(
            waiting=await count_waiting(directory),
            queued=await count_queued(directory),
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
    if definition is None:
        status.listed_shops = status.shops
    elif definition.source == OSM:
        await _add_osm(status, directory, definition, progress)
    else:
        plan = schedule(pace, definition, progress, ledger.budget, now)
        size, photos = progress.size, status.photos
        photos_ahead = min(
            photos.waiting + pace.photos_per_shop * size.unbought,
            pace.photos_per_shop * (size.shops + size.unbought),
        )
        ahead = plan.calls_ahead(size, now) | {PHOTO.name: photos.queued + photos_ahead}
        status.spending = await month_status(ledger, ahead)
        status.survey_hours = round(plan.survey_interval / timedelta(hours=1), 2)
        status.refresh_days = round(plan.refresh_interval / timedelta(days=1), 2)
        tended = sum(status.ids[standing] for standing in TENDED)
        if status.shops > tended - status.ids[Standing.WANTED]:
            status.listed_shops = await _count_listed(directory)
        status.left_over = max(0, status.shops - status.listed_shops - tended)
    return status


async def _add_osm(
    status: DirectoryStatus, directory: Directory, definition: Definition, progress: Progress
) -> None:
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
    if status.shops != progress.size.shops + state.left_over:
        status.listed_shops = await _count_listed(directory)


async def _count_listed(directory: Directory) -> int:
    """No index covers the source, so this is only called when the other counts do not add up."""
    count = 0
    async for page in directory.places.raw_pages():
        count += sum(
            place["source"] == LIST
            and Status(place["status"]).in_business
            and not place["excluded"]
            for place, _ in page
        )
    return count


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
