"""Counts a paid service's calls in the ledger, for all processes and directories that share it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from datetime import UTC
from typing import NamedTuple

from placescout_common.answer import Answer
from placescout_common.billing_month import BillingMonth
from placescout_common.clock import Clock
from placescout_common.errors import Failure, Paused
from placescout_common.ledger import LEDGER, PAUSE_ID, Entry
from placescout_common.storage.ports import Backend
from placescout_common.storage.table import Table


class Limit(NamedTuple):
    service: str
    calls: int
    spent: Paused
    """What to raise when a month has had that many."""


class Month(Entry):
    failing: bool = False
    """The last call failed, so no process buys anything for the next before one has succeeded."""


class MonthlyCap:
    def __init__(self, months: Table[Month], limit: Limit, clock: Clock) -> None:
        self._months = months
        self._limit = limit
        self.billing_month = BillingMonth(clock, UTC)
        self._writing = asyncio.Lock()

    @classmethod
    async def open(cls, ledger: Backend, limit: Limit, clock: Clock) -> "MonthlyCap":
        return cls(Table(await ledger.documents(LEDGER), Month), limit, clock)

    async def open_month(self) -> Month:
        """This month, if it has room for a call."""
        month_id = self._month_id
        found = await self._months.get_many([month_id, PAUSE_ID])
        if PAUSE_ID in found:
            raise Paused("Spending is paused. `placescout resume` starts it again.")
        return self._with_room(found.get(month_id) or Month(id=month_id))

    async def calls_left(self) -> int:
        month_id = self._month_id
        return self._room(await self._months.get(month_id) or Month(id=month_id))

    async def reserve(self) -> Month:
        """Book a call before it is sent, or raise `Paused`."""
        return await self._change(
            (await self.open_month()).id, lambda month: self._plus(self._with_room(month), 1)
        )

    async def answered(self, booked: Month, answer: Answer) -> None:
        """A call that is answered in another month than it was booked in counts in both."""
        self.billing_month.hear(answer)
        if booked.id != self._month_id:
            with suppress(Failure):  # It is booked once, and its paid answer must not be lost.
                await self._change(self._month_id, lambda month: self._plus(month, 1))

    async def refund(self, booked: Month) -> None:
        """Take back a call that was certainly not billed."""
        await self._change(booked.id, lambda month: self._plus(month, -1))

    async def note(self, *, failing: bool) -> None:
        await self._change(
            self._month_id, lambda month: month.model_copy(update={"failing": failing})
        )

    @property
    def _month_id(self) -> str:
        return f"{self._limit.service}-{self.billing_month.current}"

    def _room(self, month: Month) -> int:
        return max(0, self._limit.calls - month.calls.get(self._limit.service, 0))

    def _with_room(self, month: Month) -> Month:
        if not self._room(month):
            raise copy(self._limit.spent)
        return month

    def _plus(self, month: Month, calls: int) -> Month:
        month.calls[self._limit.service] = month.calls.get(self._limit.service, 0) + calls
        return month

    async def _change(self, month_id: str, change: Callable[[Month], Month]) -> Month:
        # In turn, since of many writers to one document all but one would have to start over.
        async with self._writing:
            written = await self._months.upsert([month_id], lambda k, m: change(m or Month(id=k)))
        return written[month_id]
