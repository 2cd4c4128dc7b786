"""What a surveyed directory will cost and how long it will take, before anything is bought."""

import math
from datetime import datetime, timedelta
from typing import Any

from placescout_common.budget import Spending
from placescout_common.google.photos import MAX_PER_REPLY
from placescout_common.google.prices import PAGE_SIZE, PHOTO
from placescout_common.storage.table import Model
from placescout_crawler.definition import Definition
from placescout_crawler.freshness import (
    DAY,
    LONGEST_MONTH,
    REQUESTS_PER_PACKED_PAGE,
    Pace,
    schedule,
)
from placescout_crawler.month import affordable, month_begins
from placescout_crawler.progress import Progress, Size
from placescout_crawler.region import Region

MOST_MONTHS = 12_000
"""Within the years that a date can have."""


class Cost(Model):
    calls: int
    list_dollars: float
    billed_dollars: float
    """Beyond the free allowances, if the budget set no limit."""


class Estimate(Model):
    square_kilometres: float
    latitude: float
    longitude: float
    region: str
    survey_complete: bool
    shops: int
    """At most: some ids in cells on the border turn out to lie outside."""
    shops_to_buy: int
    pages_this_month: int
    """Of `now`, as many as the budget allows."""
    requests: int
    days_to_finish: float | None
    """None if the budget allows no page at all."""
    now: Cost
    photos: Cost
    """At most: not every shop has as many photos as are allowed."""
    photos_this_month: int
    each_month: Cost
    budget_dollars: float
    survey_hours: float
    refresh_days: float


def estimate(
    definition: Definition,
    region: Region,
    progress: Progress,
    pace: Pace,
    spending: Spending,
    *,
    per_minute: int,
    survey_complete: bool,
    now: datetime,
) -> Estimate:
    unbought = progress.size.unbought
    finished = Size(
        shops=progress.size.shops + unbought, survey_requests=progress.size.survey_requests
    )
    plan = schedule(
        pace, definition, progress.model_copy(update={"size": finished}), spending.budget, now
    )
    page, pages = plan.skus.page, plan.pages_for(unbought)
    packed = math.ceil(unbought / PAGE_SIZE) * REQUESTS_PER_PACKED_PAGE
    requests = packed if plan.can_probe_for(unbought) else pages
    days = requests / min(per_minute * 24 * 60, plan.day_quota or math.inf)
    fresh_month = Spending(spending.budget)
    beyond_this_month = pages - Spending(spending.budget, spending.calls).allowance(page)
    if beyond_this_month > 0:
        monthly = fresh_month.allowance(page)
        if monthly:
            months = min(math.ceil(beyond_this_month / monthly), MOST_MONTHS)
            days = max(days, (month_begins(now, months) - now) / DAY)
        else:
            days = math.inf

    photos = unbought * min(pace.photos_per_shop, MAX_PER_REPLY)
    after_shops = affordable(spending, plan.calls_ahead(progress.size, now))
    return Estimate(
        **_whereabouts(region),
        survey_complete=survey_complete,
        shops=finished.shops,
        shops_to_buy=unbought,
        pages_this_month=pages - max(0, beyond_this_month),
        requests=requests,
        days_to_finish=round(days, 5) if math.isfinite(days) else None,
        now=_cost(spending, {page.name: pages}),
        photos=_cost(spending, {PHOTO.name: photos}),
        photos_this_month=min(photos, after_shops.allowance(PHOTO)),
        each_month=_cost(fresh_month, plan.upkeep(finished, LONGEST_MONTH)),
        budget_dollars=float(spending.budget.dollars),
        survey_hours=round(plan.survey_interval / timedelta(hours=1), 2),
        refresh_days=round(plan.refresh_interval / timedelta(days=1), 2),
    )


def free_estimate(region: Region, shops: int, spending: Spending) -> Estimate:
    """For OpenStreetMap, whose shops are already in hand once they have been counted."""
    nothing = _cost(spending, {})
    return Estimate(
        **_whereabouts(region),
        survey_complete=True,
        shops=shops,
        shops_to_buy=0,
        pages_this_month=0,
        requests=0,
        days_to_finish=0,
        now=nothing,
        photos=nothing,
        photos_this_month=0,
        each_month=nothing,
        budget_dollars=float(spending.budget.dollars),
        survey_hours=24,
        refresh_days=1,
    )


def _whereabouts(region: Region) -> dict[str, Any]:
    latitude, longitude = region.inner_point
    return {
        "square_kilometres": round(region.square_kilometres, 2),
        "latitude": round(latitude, 4),
        "longitude": round(longitude, 4),
        "region": str(region),
    }


def _cost(before: Spending, calls: dict[str, int]) -> Cost:
    after = before.plus(calls)
    return Cost(
        calls=sum(calls.values()),
        list_dollars=round(after.list_dollars - before.list_dollars, 3),
        billed_dollars=round(after.billed_dollars - before.billed_dollars, 3),
    )
