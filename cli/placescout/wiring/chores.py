"""What follows each tick of any source: open addresses, due sites, and the day's snapshot."""

from collections.abc import Callable
from datetime import datetime, timedelta

from placescout.wiring import Wiring
from placescout.wiring.listing import tend_lists
from placescout.wiring.sites import send_due_sites
from placescout_catalog.statistics.snapshots import Circumstances, Tally, keep_snapshot
from placescout_common.budget import Spending
from placescout_common.clock import NEVER, is_awaited, system_clock

RECOUNT_AFTER = timedelta(hours=1)
"""Counting reads every place, so once the first crawl is in it, changes wait this long."""


async def after_crawl(wiring: Wiring, should_stop: Callable[[], bool]) -> None:
    """Due sites are left to `websites`, which looks for them whenever it runs."""
    await tend_lists(wiring, should_stop)
    await take_snapshot(wiring, system_clock())


class Chores:
    """What the crawler service does after each tick."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self._recount_at = wiring, NEVER

    async def __call__(self, should_stop: Callable[[], bool]) -> None:
        await tend_lists(self._wiring, should_stop)
        # On Azure it takes a message to wake the websites service.
        await send_due_sites(self._wiring)
        now = system_clock()
        if not is_awaited(self._recount_at, now, RECOUNT_AFTER):
            tally = await take_snapshot(self._wiring, now)
            if tally.shops and not tally.partial:
                self._recount_at = now + RECOUNT_AFTER


async def take_snapshot(wiring: Wiring, now: datetime) -> Tally:
    records = await wiring.records()
    found, progress = await wiring.find_directory(), await records.progress()
    ledger = await wiring.ledger(wiring.source_of(found))
    billed = {e.id: Spending(ledger.budget, e.calls).billed_dollars for e in await ledger.entries()}
    known = Circumstances(
        now,
        billed_ever=sum(billed.values()),
        billed_this_month=billed.get(ledger.month, 0),
        is_first_crawl=found is not None and progress.baseline,
        confirmed_at=progress.osm.confirmed_at,
    )
    return await keep_snapshot(records.directory, await wiring.snapshots(), known)
