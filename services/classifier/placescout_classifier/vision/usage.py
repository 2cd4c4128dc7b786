"""Counts Azure Vision's calls in the ledger, for all processes and directories that share it."""

from collections.abc import Callable
from datetime import UTC

from placescout_classifier.labelling import QuotaSpent
from placescout_common.clock import Clock
from placescout_common.errors import Paused
from placescout_common.ledger import LEDGER, PAUSE_ID, Entry
from placescout_common.storage.ports import Backend
from placescout_common.storage.table import Table

CALLS = "vision"


class Month(Entry):
    failing: bool = False
    """The last call failed, so no process buys a photo before one has succeeded."""


class Usage:
    def __init__(self, months: Table[Month], limit: int, clock: Clock) -> None:
        self._months = months
        self._limit = limit
        self._clock = clock

    @classmethod
    async def open(cls, ledger: Backend, limit: int, clock: Clock) -> "Usage":
        return cls(Table(await ledger.documents(LEDGER), Month), limit, clock)

    async def open_month(self) -> Month:
        """This month, if it has room for a call."""
        month_id = self._month_id
        found = await self._months.get_many([month_id, PAUSE_ID])
        if PAUSE_ID in found:
            raise Paused("Spending is paused. `placescout resume` starts it again.")
        return self._with_room(found.get(month_id) or Month(id=month_id))

    async def reserve(self) -> Month:
        """Book a call before it is sent, or raise `Paused`."""
        return await self._change(
            (await self.open_month()).id, lambda month: _plus(self._with_room(month), 1)
        )

    async def refund(self, booked: Month) -> None:
        """Take back a call that Azure certainly did not bill."""
        await self._change(booked.id, lambda month: _plus(month, -1))

    async def note(self, *, failing: bool) -> None:
        await self._change(
            self._month_id, lambda month: month.model_copy(update={"failing": failing})
        )

    @property
    def _month_id(self) -> str:
        return f"{CALLS}-{self._clock().astimezone(UTC):%Y-%m}"

    def _with_room(self, month: Month) -> Month:
        if month.calls.get(CALLS, 0) >= self._limit:
            raise QuotaSpent(
                f"This month's {self._limit:,} calls to Azure Vision are used up. Raise "
                "AZURE_VISION_MONTHLY_CALLS, set PLACESCOUT_CLASSIFIER=local, or go on next month."
            )
        return month

    async def _change(self, month_id: str, change: Callable[[Month], Month]) -> Month:
        written = await self._months.upsert([month_id], lambda key, m: change(m or Month(id=key)))
        return written[month_id]


def _plus(month: Month, calls: int) -> Month:
    month.calls[CALLS] = month.calls.get(CALLS, 0) + calls
    return month
