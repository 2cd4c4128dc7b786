"""Spaces the requests of all directories to one server, whose limit is for them together."""

from dataclasses import dataclass
from datetime import timedelta

from yarl import URL

from placescout_addresses.geocoding.geocoders import TIMEOUT_SECONDS
from placescout_common.clock import NEVER, Clock, Timestamp
from placescout_common.ledger import LEDGER, Entry
from placescout_common.storage.ports import Backend
from placescout_common.storage.table import Table

LONGEST_REQUEST = timedelta(seconds=TIMEOUT_SECONDS)


class Turn(Entry):
    busy_until: Timestamp = NEVER
    """When the last reply came. While one is awaited, when it will have come at the latest."""


@dataclass(frozen=True)
class Turns:
    _table: Table[Turn]
    _id: str
    _clock: Clock

    @classmethod
    async def open(cls, ledger: Backend, url: str, clock: Clock) -> "Turns":
        table = Table(await ledger.documents(LEDGER), Turn)
        return cls(table, f"geocoder-{URL(url).host}", clock)

    async def take(self, gap: timedelta) -> timedelta:
        """Zero if the turn is ours now, and else how long it is until it may be."""
        wait = timedelta()

        def taken(key: str, turn: Turn | None) -> Turn | None:
            nonlocal wait
            now, busy_until = self._clock(), turn.busy_until if turn else NEVER
            if busy_until > now + 2 * LONGEST_REQUEST:  # Written by a clock that was far ahead.
                wait = gap
                return Turn(id=key, busy_until=now)
            wait = max(timedelta(), busy_until + gap - now)
            return None if wait else Turn(id=key, busy_until=now + LONGEST_REQUEST)

        await self._table.upsert([self._id], taken)
        return wait

    async def give_back(self) -> None:
        """The gap counts from the reply, so no delay on the way can shorten it at the server."""
        await self._table.assign([self._id], busy_until=self._clock())
