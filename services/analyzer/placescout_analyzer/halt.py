"""Stops all calls for a while after trouble that is no one shop's fault."""

from datetime import timedelta

import structlog

from placescout_analyzer.replies import NoCredit
from placescout_common.clock import NEVER, Clock, is_awaited
from placescout_common.errors import Failure, Paused

SHORTEST = timedelta(minutes=1)
LONGEST = timedelta(hours=1)

log = structlog.get_logger()


class Halt:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._since = self.until = NEVER
        self.trouble: Failure | None = None
        """It stays after the halt is over, until a call has succeeded."""

    @property
    def is_on(self) -> bool:
        return is_awaited(self.until, self._clock(), LONGEST)

    @property
    def is_our_own(self) -> bool:
        """For the cap or a pause. The ledger says when those end, with no need for a call."""
        return _is_our_own(self.trouble)

    def begin(self, trouble: Failure) -> None:
        """For as long again as the endpoint's trouble has lasted."""
        if self.is_on:
            return
        now = self._clock()
        if self.trouble is None or _is_our_own(trouble):
            self._since = now
        if str(trouble) != str(self.trouble):
            log.warning("analyzer.halted", cause=str(trouble))
        self.trouble = trouble
        self.until = now + min(max(SHORTEST, now - self._since), LONGEST)

    def end(self) -> None:
        """A call that was under way when the halt began does not end it."""
        if not self.is_on:
            self.trouble = None


def _is_our_own(trouble: Failure | None) -> bool:
    return isinstance(trouble, Paused) and not isinstance(trouble, NoCredit)
