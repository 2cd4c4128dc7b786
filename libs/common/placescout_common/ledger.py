"""The stored account of Google calls, which all processes and directories on a machine share."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from placescout_common.answer import Answer
from placescout_common.billing_month import BillingMonth
from placescout_common.budget import Budget, Spending
from placescout_common.clock import GOOGLE_TIME, Clock, system_clock
from placescout_common.errors import Failure, Paused
from placescout_common.google.prices import Sku
from placescout_common.storage.ports import Backend, Container
from placescout_common.storage.table import Record, Table

LEDGER = Container("Ledger")
PAUSE_ID = "paused"
FLUSH_FREE_CALLS_AT = 200


class BudgetSpent(Paused):
    @classmethod
    def on(cls, sku: Sku, spending: Spending) -> "BudgetSpent":
        if spending.paused:
            return cls("Spending is paused. `placescout resume` starts it again.")
        return cls(
            f"This month's budget (${spending.budget.dollars:.2f} beyond the free allowances) "
            f"has no room for more {sku.name} calls. "
            "Raise PLACESCOUT_MONTHLY_BUDGET_USD, or go on next month."
        )


class Entry(Record):
    """A month's calls by SKU. One document holds them all, so one write checks the whole budget."""

    calls: dict[str, int] = {}


class Reservation(NamedTuple):
    month: str
    sku: Sku


class Ledger:
    def __init__(self, entries: Table[Entry], budget: Budget, clock: Clock) -> None:
        self._entries = entries
        self.budget = budget
        self.billing_month = BillingMonth(clock, GOOGLE_TIME)
        self._free_calls: Counter[str] = Counter()
        self._writing = asyncio.Lock()

    @classmethod
    async def open(cls, backend: Backend, budget: Budget, clock: Clock = system_clock) -> "Ledger":
        return cls(Table(await backend.documents(LEDGER), Entry), budget, clock)

    @property
    def month(self) -> str:
        return self.billing_month.current

    async def spending(self) -> Spending:
        month = self.month
        found = await self._entries.get_many([month, PAUSE_ID])
        return Spending(
            self.budget, found[month].calls if month in found else {}, PAUSE_ID in found
        )

    async def reserve(self, sku: Sku) -> Reservation:
        """Book a call before it is sent, or raise `BudgetSpent`. Free calls are only counted."""
        if not sku.mills:
            self._free_calls[sku.name] += 1
            if self._free_calls.total() >= FLUSH_FREE_CALLS_AT:
                await self.flush()
            return Reservation(self.month, sku)

        def book(month: str, entry: Entry | None) -> Entry:
            now = replace(spending, calls=entry.calls if entry else {})
            if now.allowance(sku) < 1:
                raise BudgetSpent.on(sku, now)
            return _plus(month, entry, {sku.name: 1})

        async with self._writing:
            spending = await self.spending()
            (month,) = await self._entries.upsert([self.month], book)
        return Reservation(month, sku)

    async def answered(self, reservation: Reservation, answer: Answer) -> None:
        """A call that is answered in another month than it was booked in counts in both."""
        self.billing_month.hear(answer)
        if reservation.sku.mills and reservation.month != self.month:
            with suppress(Failure):  # It is booked once, and its paid answer must not be lost.
                await self._add(self.month, {reservation.sku.name: 1})

    async def refund(self, reservation: Reservation) -> None:
        """Take back a call that Google certainly did not bill."""
        if reservation.sku.mills:
            await self._add(reservation.month, {reservation.sku.name: -1})
        else:
            self._free_calls[reservation.sku.name] -= 1

    async def flush(self) -> None:
        """Store the count of free calls."""
        calls, self._free_calls = self._free_calls, Counter()
        if calls:
            await self._add(self.month, calls)

    async def entries(self) -> list[Entry]:
        return [entry async for entry in self._entries.scan()]

    async def raise_to(self, others: Iterable[Entry]) -> None:
        """Take over another ledger's counts where they are higher, and its pause."""
        calls = {other.id: other.calls for other in others}

        def raised(key: str, entry: Entry | None) -> Entry:
            higher = Counter(calls[key]) - Counter(entry.calls if entry else {})
            return _plus(key, entry, higher)

        await self._entries.upsert(calls, raised)

    async def pause(self) -> None:
        await self._entries.add([Entry(id=PAUSE_ID)])

    async def resume(self) -> None:
        await self._entries.delete([PAUSE_ID])

    async def _add(self, month: str, calls: Mapping[str, int]) -> None:
        async with self._writing:
            await self._entries.upsert([month], lambda _, entry: _plus(month, entry, calls))


def _plus(month: str, entry: Entry | None, calls: Mapping[str, int]) -> Entry:
    entry = entry or Entry(id=month)
    for name, number in calls.items():
        entry.calls[name] = entry.calls.get(name, 0) + number
    return entry
