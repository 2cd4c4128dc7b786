"""The month in which a paid service bills, by its own clock: a wrong one here opens no budget."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta, tzinfo

from placescout_common.answer import Answer
from placescout_common.clock import NEVER, Clock

BELIEVED_FOR = timedelta(minutes=10)
"""Then our own clock counts again, so that work that waits for the server's next month asks."""


class BillingMonth:
    def __init__(self, clock: Clock, zone: tzinfo) -> None:
        self._clock = clock
        self._zone = zone
        self._ours = self._theirs = NEVER
        """What the two clocks showed at the server's last answer."""
        self._asking = asyncio.Lock()

    @property
    def current(self) -> str:
        now = self._clock()
        is_corrected = not self._agreed and abs(now - self._ours) < BELIEVED_FOR
        return self._month_of(self._theirs if is_corrected else now)

    def hear(self, answer: Answer) -> None:
        """A server that succeeds without a date has no clock, and ours has to do."""
        if answer.date or answer.status == 200:
            self._ours = self._clock()
            self._theirs = answer.date or self._ours

    async def confirm(self, ask: Callable[[], Awaitable[Answer | None]]) -> None:
        """Before a paid call: ask the server, unless it has agreed that this is the month."""
        async with self._asking:
            is_sure = self._agreed and self._month_of(self._ours) == self._month_of(self._clock())
            if not is_sure and (answer := await ask()):
                self.hear(answer)

    @property
    def _agreed(self) -> bool:
        return self._month_of(self._ours) == self._month_of(self._theirs)

    def _month_of(self, moment: datetime) -> str:
        return f"{moment.astimezone(self._zone):%Y-%m}"
