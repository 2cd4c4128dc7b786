"""What follows each tick of any source: open addresses, due sites, and the day's snapshot."""

from collections.abc import Callable
from datetime import datetime, timedelta

from placescout.listing import tend_lists
from placescout.sites import send_due_sites
from placescout.wiring import Wiring
from placescout_catalog.statistics.snapshots import Circumstances, keep_snapshot
from placescout_common.budget import Spending
from placescout_common.clock import system_clock

RECOUNT_AFTER = timedelta(hours=1)


async def do_chores(
    wiring: Wiring, should_stop: Callable[[], bool], *, attended: bool = True
) -> None:
    await tend_lists(wiring, should_stop)
    await send_due_sites(wiring)
    await take_snapshot(wiring, system_clock(), timedelta() if attended else RECOUNT_AFTER)


async def take_snapshot(wiring: Wiring, now: datetime, patience: timedelta = timedelta()) -> None:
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
    await keep_snapshot(records.directory, await wiring.snapshots(), known, patience)
