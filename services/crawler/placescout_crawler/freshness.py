"""How often to survey and refresh, and what that costs, given the budget and the day quota."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from placescout_common.budget import Budget, Spending
from placescout_common.google.prices import PAGE_SIZE, Sku, details_sku, search_sku
from placescout_crawler.definition import Definition
from placescout_crawler.month import month_begins
from placescout_crawler.progress import Progress, Size

DAY = timedelta(days=1)
LONGEST_MONTH = 31 * DAY
LONGEST_INTERVAL = 3650 * DAY
LEARNT_QUOTA_HOLDS = 30 * DAY

PACKED = 1.1
"""Paid pages for each page of the floor, rounded up from what packing achieves."""
LEAF_BY_LEAF = 1.5
REQUESTS_PER_PACKED_PAGE = 8
KEPT_FOR_NEW_SHOPS = 0.1
"""The share of a month's paid calls that refreshes leave alone."""
SURVEY_SHARE_OF_QUOTA = 0.5
REFRESH_SHARE_OF_QUOTA = 0.3
MONTHLY_OPENINGS = 0.02


@dataclass(frozen=True)
class Pace:
    """The operator's wishes."""

    survey_interval: timedelta = timedelta(hours=6)
    refresh_interval: timedelta = timedelta(days=7)
    photos_per_shop: int = 10
    max_level: int | None = None
    day_quota: int | None = None


class Skus(NamedTuple):
    page: Sku
    single: Sku


@dataclass(frozen=True)
class Schedule:
    """The wishes, stretched to what can be carried."""

    survey_interval: timedelta
    refresh_interval: timedelta
    day_quota: int | None
    skus: Skus

    def can_probe_for(self, shops: int) -> bool:
        return _can_probe_for(shops, self.day_quota)

    def pages_for(self, shops: int) -> int:
        return _pages_for(shops, self.day_quota)

    def upkeep(self, size: Size, period: timedelta) -> dict[str, int]:
        """The paid calls, by SKU, that keep a directory fresh for a period."""
        return {
            self.skus.page.name: math.ceil(
                self.pages_for(size.shops) * (period / self.refresh_interval)
            ),
            self.skus.single.name: math.ceil(
                size.shops * MONTHLY_OPENINGS * (period / LONGEST_MONTH)
            ),
        }

    def calls_ahead(self, size: Size, now: datetime) -> dict[str, int]:
        """The paid calls for shops that the rest of this month will need."""
        calls = self.upkeep(size, month_begins(now, 1) - now)
        calls[self.skus.page.name] += self.pages_for(size.unbought)
        return calls


def schedule(
    pace: Pace, definition: Definition, progress: Progress, budget: Budget, now: datetime
) -> Schedule:
    skus = Skus(search_sku(definition.fields), details_sku(definition.fields))
    learnt, day_quota = progress.day_quota, pace.day_quota
    if learnt and learnt.despite_setting == day_quota and now - learnt.seen_at < LEARNT_QUOTA_HOLDS:
        day_quota = min(learnt.requests, day_quota or learnt.requests)

    pages = _pages_for(progress.size.shops, day_quota)
    monthly_pages = Spending(budget).allowance(skus.page) * (1 - KEPT_FOR_NEW_SHOPS)
    survey_days, refresh_days = 0.0, LONGEST_MONTH.days * pages / max(monthly_pages, 1e-6)
    if day_quota:
        survey_days = progress.size.survey_requests / (day_quota * SURVEY_SHARE_OF_QUOTA)
        refresh_days = max(refresh_days, pages / (day_quota * REFRESH_SHARE_OF_QUOTA))
    return Schedule(
        max(pace.survey_interval, min(survey_days, LONGEST_INTERVAL.days) * DAY),
        max(pace.refresh_interval, min(refresh_days, LONGEST_INTERVAL.days) * DAY),
        day_quota,
        skus,
    )


def _can_probe_for(shops: int, day_quota: int | None) -> bool:
    """Probes save pages and cost requests, so they must fit well into one day's quota."""
    requests = shops / PAGE_SIZE * REQUESTS_PER_PACKED_PAGE
    return day_quota is None or requests <= day_quota * REFRESH_SHARE_OF_QUOTA


def _pages_for(shops: int, day_quota: int | None) -> int:
    overhead = PACKED if _can_probe_for(shops, day_quota) else LEAF_BY_LEAF
    return math.ceil(shops / PAGE_SIZE * overhead)
