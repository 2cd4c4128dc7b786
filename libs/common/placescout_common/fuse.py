"""Stops paying for calls that keep bringing nothing, and tries again ever more rarely."""

from datetime import timedelta

from placescout_common.clock import NEVER, Clock, is_awaited, stamp
from placescout_common.errors import Outage

FIRST_PAUSE = timedelta(minutes=5)
MOST_DOUBLINGS = 8


class Fuse:
    def __init__(self, tolerance: int, clock: Clock) -> None:
        """It blows when `tolerance` paid calls in a row have been wasted."""
        self._tolerance = tolerance
        self._clock = clock
        self._wasted = 0
        self._cause = ""
        self._blown_until = NEVER
        self._pause = FIRST_PAUSE

    def check(self) -> None:
        if is_awaited(self._blown_until, self._clock(), self._pause):
            raise Outage(
                f"{self._wasted} paid calls in a row brought nothing, so the next waits until "
                f"{stamp(self._blown_until)[:16]} UTC or a restart. The last: {self._cause}"
            )

    def wasted(self, cause: Exception) -> None:
        self._wasted += 1
        self._cause = str(cause)
        if (excess := self._wasted - self._tolerance) >= 0:
            self._pause = FIRST_PAUSE * 2 ** min(excess, MOST_DOUBLINGS)
            self._blown_until = self._clock() + self._pause

    def paid_off(self) -> None:
        self._wasted, self._blown_until = 0, NEVER
