"""The month's spending, and what has to wait for the next month's budget."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal

from placescout_common.budget import Spending
from placescout_common.clock import GOOGLE_TIME, Timestamp
from placescout_common.google.prices import SKUS
from placescout_common.ledger import Ledger
from placescout_common.storage.table import Model

Work = Literal["shops", "refreshes", "photos"]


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


class Wait(Model):
    """Work that is due, and for which this month's budget has no room."""

    what: Work
    until: Timestamp | None
    """None if a new month has no room either."""
    each_month: int
    """About how many a month's budget covers."""

    def __str__(self) -> str:
        what = "New shops" if self.what == "shops" else self.what.title()
        if self.until is None:
            return f"{what} wait for good: the budget allows none."
        return (
            f"{what} wait for budget until {self.until.astimezone(UTC):%Y-%m-%d %H:%M} UTC. "
            f"A month covers about {self.each_month:,}."
        )


def month_begins(now: datetime, months_on: int) -> datetime:
    """Google's, with which the budget and the free allowances begin anew."""
    local = now.astimezone(GOOGLE_TIME)
    year, month = divmod(local.year * 12 + local.month - 1 + months_on, 12)
    return datetime(year, month + 1, 1, tzinfo=GOOGLE_TIME)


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
