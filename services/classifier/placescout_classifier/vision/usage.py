"""The month's limit on calls to Azure Vision."""

from placescout_classifier.labelling import QuotaSpent
from placescout_common.clock import Clock
from placescout_common.monthly_cap import Limit, MonthlyCap
from placescout_common.storage.ports import Backend


async def open_usage(ledger: Backend, calls: int, clock: Clock) -> MonthlyCap:
    spent = QuotaSpent(
        f"This month's {calls:,} calls to Azure Vision are used up. Raise "
        "AZURE_VISION_MONTHLY_CALLS, set PLACESCOUT_CLASSIFIER=local, or go on next month."
    )
    return await MonthlyCap.open(ledger, Limit("vision", calls, spent), clock)
