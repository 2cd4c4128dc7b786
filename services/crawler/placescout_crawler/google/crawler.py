"""One tick from start to end: the steps in their order, under the directory's lease."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import structlog

from placescout_common.clock import Clock, system_clock
from placescout_common.errors import Failure
from placescout_common.google.client import GoogleClient
from placescout_common.google.prices import PAGE_SIZE
from placescout_common.ledger import BudgetSpent, Ledger
from placescout_crawler.ending import end_tick, send_all_owed
from placescout_crawler.freshness import Pace
from placescout_crawler.google.missing import ask_about_missing_shops, is_held
from placescout_crawler.google.photo_release import recover_lost_photos, release_photos
from placescout_crawler.google.preparation import prepare
from placescout_crawler.google.purchase import buy_new_shops, refresh_due_shops
from placescout_crawler.google.search_checks import check_for_early_cuts, is_cut_check_due
from placescout_crawler.google.survey import Survey, hand_back_cells
from placescout_crawler.google.thinning import merge_thinned_cells
from placescout_crawler.google.tick import Interrupted, Tick
from placescout_crawler.grid import CellStatus
from placescout_crawler.progress import DayQuota, Size
from placescout_crawler.records import LEASE, Records, in_standing, in_status
from placescout_crawler.report import Meter, Report
from placescout_crawler.rewinding import rewind_if_set_back
from placescout_crawler.sighting import Standing

ROUNDS = 3

log = structlog.get_logger()


@dataclass
class Crawler:
    records: Records
    google: GoogleClient
    pace: Pace = field(default_factory=Pace)
    clock: Clock = system_clock
    is_attended: bool = False
    meter: Meter = field(default_factory=Meter)

    @property
    def ledger(self) -> Ledger:
        return self.google.ledger

    async def tick(
        self,
        *,
        should_stop: Callable[[], bool] = lambda: False,
        survey_all: bool = False,
        refresh_all: bool = False,
        may_buy: bool = True,
    ) -> Report:
        """Do what is due and the budget allows. Raises `LeaseHeld` while another crawler works."""
        async with self.records.directory.backend.lease(LEASE):
            tick = await self._begin(should_stop, may_buy)
            if survey_all:
                tick.progress.survey_before = tick.started
            if refresh_all:
                tick.progress.refresh_before = tick.started
            await prepare(tick)
            if survey_all or refresh_all:
                await tick.save_progress()
            try:
                await _work_in_rounds(tick)
            except Interrupted:
                log.info("crawl.interrupted")
            except Failure as problem:
                tick.report.note(problem)
            await _finish(tick)
            return tick.report

    async def _begin(self, should_stop: Callable[[], bool], may_buy: bool) -> Tick:
        definition = await self.records.existing_definition()
        self.google.start_afresh()
        progress = await self.records.progress()
        await rewind_if_set_back(self.records, progress, self.clock())
        progress.purged &= not (self.is_attended and may_buy)
        return Tick(
            records=self.records,
            google=self.google,
            definition=definition,
            region=await self.records.region(definition),
            progress=progress,
            pace=self.pace,
            clock=self.clock,
            started=self.clock(),
            should_stop=should_stop,
            meter=self.meter,
            may_buy=may_buy and not progress.purged,
            is_attended=self.is_attended,
        )


async def _work_in_rounds(tick: Tick) -> None:
    """What single failed requests left undone gets further rounds."""
    for _ in range(ROUNDS):
        failures, tick.report.problem = tick.report.failures, None
        await hand_back_cells(tick)
        await _work(tick)
        if tick.report.failures == failures:
            return


async def _work(tick: Tick) -> None:
    """Free work goes on when the budget is spent. New shops come before everything that is due."""
    survey = Survey(tick)

    async def paid(step: Callable[[Tick], Awaitable[None]]) -> None:
        try:
            if tick.may_buy:
                await step(tick)
        except BudgetSpent as spent:
            tick.report.note(spent)

    async def check_lists() -> None:
        if is_cut_check_due(tick):
            await check_for_early_cuts(tick)
            await survey.pending()

    await survey.pending()
    # Under a tight day quota, shops that are in sight come before a look for hidden ones.
    if tick.report.cells:
        tick.progress.size = await _measure(tick.records)
    if tick.schedule.can_probe_for(tick.progress.size.unbought):
        await check_lists()
    await paid(buy_new_shops)
    cells = tick.report.cells
    await check_lists()
    await survey.due()
    if tick.report.cells > cells:
        await paid(buy_new_shops)
    await paid(ask_about_missing_shops)
    if tick.report.closed:
        await paid(buy_new_shops)
    if not is_held(tick):
        await merge_thinned_cells(tick)
    await paid(refresh_due_shops)


async def _finish(tick: Tick) -> None:
    """None of this needs Google, so it is done however the work ended."""
    records, progress, report = tick.records, tick.progress, tick.report
    tick.meter.begin("Queueing photos and messages")
    if tick.google.requests or report.problem:
        await hand_back_cells(tick)
    if tick.google.requests or not progress.size.survey_requests:
        progress.size = await _measure(records)
    if progress.baseline and not progress.size.unbought and not report.problem:
        progress.baseline = progress.size.pending_cells > 0
    if (quota := tick.google.search_quota_seen) is not None:
        progress.day_quota = DayQuota(
            requests=quota, seen_at=tick.now(), despite_setting=tick.pace.day_quota
        )
    if tick.may_buy:
        await recover_lost_photos(tick)
        await release_photos(tick)
    await send_all_owed(records.directory, tick.now())
    await _account(tick)
    await end_tick(records, progress, report, tick.now())


async def _measure(records: Records) -> Size:
    count = records.sightings.count
    leaves = await records.leaves()
    return Size(
        shops=await count(in_standing(Standing.STORED))
        + await count(in_standing(Standing.MISSING)),
        unbought=await count(in_standing(Standing.WANTED)),
        cells=len(leaves),
        pending_cells=await records.cells.count(in_status(CellStatus.PENDING)),
        overflowed_cells=sum(leaf.overflow for leaf in leaves),
        survey_requests=sum(max(1, math.ceil(leaf.results_count / PAGE_SIZE)) for leaf in leaves),
    )


async def _account(tick: Tick) -> None:
    google, report = tick.google, tick.report
    await google.ledger.flush()
    report.requests = google.requests
    report.list_dollars = sum(sku.mills * calls for sku, calls in google.charged.items()) / 1000
    if report.list_dollars:
        after = await google.ledger.spending()
        before = after.plus({sku.name: -calls for sku, calls in google.charged.items()})
        report.billed_dollars = round(after.billed_dollars - before.billed_dollars, 3)
