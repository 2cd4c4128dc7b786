"""What is noted on a shop while it is written up, and after that has failed."""

from datetime import datetime, timedelta

from placescout_common.analysis import Basis
from placescout_common.clock import NEVER, Timestamp, is_awaited
from placescout_common.place import Place
from placescout_common.storage.table import Model

FIELD = "analysisAttempt"
MOST_TRIES = 3
CLAIM_TIME = timedelta(minutes=2)
FIRST_REST = timedelta(days=1)


class Attempt(Model):
    """It lies in the shop's own document, so one write checks that a call is due and claims it."""

    basis: Basis
    tries: int = 0
    """Counted before each call, so that a crash cannot make one free."""
    fault: str | None = None
    holder: str | None = None
    held_until: Timestamp = NEVER
    unanswered_at: Timestamp | None = None
    """When the last try began, unless it got a reply."""

    def is_held(self, now: datetime) -> bool:
        return is_awaited(self.held_until, now, CLAIM_TIME)

    def is_given_up(self, now: datetime) -> bool:
        """An outage or crashes can use up the tries, so those get another, ever more rarely."""
        if self.tries < MOST_TRIES or self.unanswered_at is None:
            return self.tries >= MOST_TRIES
        rest = FIRST_REST * 2 ** (self.tries - MOST_TRIES)
        return bool(abs(now - self.unanswered_at) < rest)


def attempt_of(place: Place) -> Attempt | None:
    stored = getattr(place.pipeline, FIELD, None)
    return Attempt.model_validate(stored) if stored else None


def with_attempt(place: Place, attempt: Attempt | None) -> Place:
    setattr(place.pipeline, FIELD, attempt and attempt.model_dump(mode="json"))
    if attempt is None:
        delattr(place.pipeline, FIELD)
    return place
