"""The month in which a paid service bills, by its own clock: a wrong one here opens no budget."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta, tzinfo

import structlog

from placescout_common.answer import Answer
from placescout_common.clock import NEVER, Clock, stamp

BELIEVED_FOR = timedelta(minutes=10)
"""Then our own clock counts again, so that work that waits for the server's next month asks."""
MOST_ERROR = timedelta(days=400)
"""No certificate is valid for longer, so a clock that is further off is the server's."""

log = structlog.get_logger()


class BillingMonth:
    def __init__(self, clock: Clock, zone: tzinfo) -> None:
        self._clock = clock
        self._zone = zone
        self._ours = self._theirs = NEVER
        """What the two clocks showed at the server's last answer."""
        self._asking = asyncio.Lock()
        self._times_asked = 0

    @property
    def current(self) -> str:
        now = self._clock()
        is_corrected = not self._agreed and abs(now - self._ours) < BELIEVED_FOR
        return self._month_of(self._theirs if is_corrected else now)

    def hear(self, answer: Answer) -> None:
        """A server that succeeds without a likely date has no clock, and ours has to do."""
        now, had_agreed = self._clock(), self._agreed
        if answer.date and abs(answer.date - now) < MOST_ERROR:
            self._ours, self._theirs = now, answer.date
        elif answer.status == 200:
            self._ours = self._theirs = now
        if had_agreed and not self._agreed:
            log.warning("clock.other_month", here=stamp(now), server=stamp(self._theirs))

    async def confirm(self, ask: Callable[[], Awaitable[Answer | None]]) -> None:
        """Before a paid call: ask the server, unless it has agreed that this is the month."""
        asked = self._times_asked
        async with self._asking:  # Calls that wait here share one question.
            is_sure = self._agreed and self._month_of(self._ours) == self._month_of(self._clock())
            if not is_sure and asked == self._times_asked:
                if answer := await ask():
                    self.hear(answer)
                self._times_asked += 1

    @property
    def _agreed(self) -> bool:
        return self._month_of(self._ours) == self._month_of(self._theirs)

    def _month_of(self, moment: datetime) -> str:
        return f"{moment.astimezone(self._zone):%Y-%m}"
