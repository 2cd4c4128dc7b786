"""Reads a container's changes from where a reader left off, so that none is missed."""

from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from placescout_common.storage.ports import Change, Documents

OVERLAP_SECONDS = 5
"""How long after its second a change may still become visible."""


class Position(NamedTuple):
    floor: int = 0
    """All changes before this second are in. Those from it on are read again each time."""
    newest: int = 0
    seen_at: float | None = None
    """Since when the newest second has been known, by the reader's timer."""


async def follow(
    documents: Documents, position: Position, timer: Callable[[], float], limit: int
) -> AsyncIterator[tuple[list[Change], Position]]:
    """Pages of changes, each with the position that holds once it is applied. One may be empty."""
    began, (floor, newest, seen_at) = timer(), position
    behind = floor, ""
    unsure: deque[tuple[float, int]] = deque()
    while True:
        asked_at = timer()
        if not (changes := await documents.changed_since(*behind, limit)):
            break
        last = changes[-1]
        behind = last.second, last.id
        if last.second > newest:
            newest, seen_at = last.second, None
        unsure.append((asked_at, last.second))
        floor = max(floor, _whole_before(unsure, timer()))
        yield changes, Position(floor, newest, seen_at)
        if len(changes) < limit:
            break
    if seen_at is None:
        yield [], Position(floor, newest, timer())
    # A timer that has gone back has been set, or belongs to a machine that has started anew.
    elif abs(began - seen_at) > OVERLAP_SECONDS and floor <= newest:
        yield [], Position(newest + 1, newest, seen_at)


def _whole_before(pages: deque[tuple[float, int]], now: float) -> int:
    """Takes when each page was asked for, and its last second. Drops those that missed nothing."""
    latest = pages[-1][1]
    while True:
        asked_at, end = pages[0]
        # Seconds of the store and of this machine are never compared, only durations.
        visible = latest - int(abs(now - asked_at)) - 1 - OVERLAP_SECONDS
        if visible <= end:
            return visible
        pages.popleft()
