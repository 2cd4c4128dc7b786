"""The state of the directory as metrics, from figures that cost a tick next to nothing."""

from datetime import datetime

from prometheus_client import Gauge

from placescout_common.google.prices import SKUS
from placescout_common.storage.table import where
from placescout_crawler.backlog import QUEUED_AT, count_queued
from placescout_crawler.freshness import schedule
from placescout_crawler.google.crawler import Crawler
from placescout_crawler.osm.crawler import OsmCrawler
from placescout_crawler.osm.overpass import DAY

SHOPS = Gauge("crawler_shops", "Shops in business that the crawler keeps fresh")
UNBOUGHT = Gauge("crawler_unbought_ids", "Ids that have been seen but not yet bought")
CELLS = Gauge("crawler_cells", "Cells that are done, pending or overflowed", ["state"])
VANISHED = Gauge("crawler_vanished_shops", "Shops that vanished at once, while work is held")
LAST_TICK = Gauge("crawler_last_tick_timestamp_seconds", "When the last tick ended")
OLDEST = Gauge(
    "crawler_oldest_timestamp_seconds",
    "When the oldest survey, fetch or queued_photo was made; the last tick's time if there is none",
    ["of"],
)
INTERVAL = Gauge("crawler_interval_seconds", "The survey and refresh intervals in force", ["of"])
QUEUED = Gauge("crawler_queued_photos", "Photos on the queue `places`")
DEAD_LETTERS = Gauge("crawler_dead_letters", "Dead letters of the queue `places`")
DOLLARS = Gauge("ledger_dollars", "This month's billed, list and budget dollars", ["kind"])
CALLS = Gauge("ledger_calls", "This month's calls", ["sku"])
PAUSED = Gauge("ledger_paused", "1 while spending is paused")


async def publish_gauges(crawler: Crawler | OsmCrawler) -> None:
    records, now = crawler.records, crawler.clock()
    directory, progress = records.directory, await records.progress()
    SHOPS.set(progress.size.shops)
    UNBOUGHT.set(progress.size.unbought)
    CELLS.labels("done").set(progress.size.cells)
    CELLS.labels("pending").set(progress.size.pending_cells)
    CELLS.labels("overflowed").set(progress.size.overflowed_cells)
    VANISHED.set(progress.vanished_shops(now))
    LAST_TICK.set((progress.last_tick_at or now).timestamp())

    queued = await directory.places.first(where(QUEUED_AT, "<=", now), order_by=QUEUED_AT)
    oldest: dict[str, datetime | None] = {
        "survey": await records.oldest_survey(),
        "fetch": await records.oldest_fetch(),
        "queued_photo": queued[0].pipeline.queued_at if queued else None,
    }
    if isinstance(crawler, OsmCrawler) and not (progress.osm.edition or progress.purged):
        # An extract is as fresh as its operator wants it, so only Overpass can fall behind.
        oldest["survey"] = oldest["fetch"] = progress.osm.confirmed_at
    for of, moment in oldest.items():
        OLDEST.labels(of).set((moment or now).timestamp())
    QUEUED.set(await count_queued(directory) if queued else 0)
    DEAD_LETTERS.set(len(await directory.photo_queue.dead_letters()))

    spending = await crawler.ledger.spending()
    DOLLARS.labels("billed").set(spending.billed_dollars)
    DOLLARS.labels("list").set(spending.list_dollars)
    DOLLARS.labels("budget").set(float(spending.budget.dollars))
    PAUSED.set(spending.paused)
    for name in SKUS:
        CALLS.labels(name).set(spending.calls.get(name, 0))
    if isinstance(crawler, OsmCrawler):
        INTERVAL.labels("survey").set(DAY.total_seconds())
        INTERVAL.labels("refresh").set(DAY.total_seconds())
    elif definition := progress.prepared_for:
        plan = schedule(crawler.pace, definition, progress, spending.budget, now)
        INTERVAL.labels("survey").set(plan.survey_interval.total_seconds())
        INTERVAL.labels("refresh").set(plan.refresh_interval.total_seconds())
