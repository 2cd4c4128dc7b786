"""What follows each tick of any source: open addresses, due sites, and the day's snapshot."""

from collections.abc import Callable
from datetime import datetime, timedelta

from placescout.listing import tend_lists
from placescout.sites import send_due_sites
from placescout.wiring import Wiring
from placescout_catalog.statistics.snapshots import Circumstances, Tally, keep_snapshot
from placescout_common.budget import Spending
from placescout_common.clock import NEVER, system_clock

RECOUNT_AFTER = timedelta(hours=1)


class Chores:
    """Unattended, the snapshot is looked at hourly once the first crawl is in it."""

    def __init__(self, wiring: Wiring, *, attended: bool) -> None:
        self._wiring, self._patience = wiring, timedelta() if attended else RECOUNT_AFTER
        self._snapshot_due = NEVER

    async def __call__(self, should_stop: Callable[[], bool]) -> None:
        await tend_lists(self._wiring, should_stop)
        await send_due_sites(self._wiring)
        now = system_clock()
        if not now < self._snapshot_due <= now + self._patience:
            tally = await take_snapshot(self._wiring, now, self._patience)
            if tally.shops and not tally.partial:
                self._snapshot_due = now + self._patience


async def take_snapshot(wiring: Wiring, now: datetime, patience: timedelta = timedelta()) -> Tally:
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
    return await keep_snapshot(records.directory, await wiring.snapshots(), known, patience)
