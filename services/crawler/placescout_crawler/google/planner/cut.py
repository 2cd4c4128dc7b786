"""Slides the end of a strip, one free probe at a time, until the strip fills whole pages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from placescout_common.google.prices import PAGE_SIZE
from placescout_crawler.google.planner.lane import Lane
from placescout_crawler.google.planner.listing import Listing, Wanted, cost_share

MOST_PROBES = 12
PROBES_FOR_A_LAST_ID = 8
"""From this many probes on, a strip that lacks one id will do."""
NARROWEST_DEGREES = 2e-7


class Trial(NamedTuple):
    end: float
    listing: Listing

    @property
    def size(self) -> int:
        return len(self.listing.ids)


@dataclass
class Cut:
    """With known coordinates the first guess is right. Without, it is an interpolation search."""

    lane: Lane
    start: float
    limit: float
    full_at: int
    lists_vary: bool = False
    trials: list[Trial] = field(default_factory=list)

    @property
    def _targets(self) -> Sequence[int]:
        """A list of 60 would fill its pages too, but may hide further shops.

        Where lists vary, a place on each page is left for a shop that the probe has left out.
        """
        per_page = PAGE_SIZE - self.lists_vary
        return [pages * per_page for pages in range(1, (self.full_at - 1) // PAGE_SIZE + 1)]

    def next_end(self) -> float | None:
        """Where to end the next probe, or None if `best` is as good as it gets."""
        if not self.trials:
            rest = self.lane.count_before(self.limit) - self.lane.count_before(self.start)
            return (
                self.limit if rest < self.full_at - 1 else self._on(self.start, self._targets[-1])
            )
        if self._is_settled():
            return None
        first = next((t.size for t in self.trials if t.size < self.full_at), self.full_at)
        target = min(self._targets, key=lambda size: abs(size - first))
        low, low_size = max(
            ((t.end, t.size) for t in self.trials if t.size < target), default=(self.start, 0)
        )
        above = [(t.end, t.size) for t in self.trials if t.size > target and t.end > low]
        if not above:
            # Ids beyond the region are expected but never come, so each step is bolder.
            return self._on(low, (target - low_size) * 1.5 ** (len(self.trials) - 1))
        high, high_size = min(above)
        if high - low < NARROWEST_DEGREES:
            return None
        if high_size >= self.full_at:
            high_size = round(high_size * 1.25)
        return self._between(low, high, (target - low_size + 0.5) / (high_size - low_size + 1))

    def best(self, wanted: Wanted, page_price: int) -> Trial:
        whole = [trial for trial in self.trials if trial.size < self.full_at]
        if not whole:
            return min(self.trials, key=lambda trial: trial.end)
        if whole[-1].end == self.limit:
            return whole[-1]
        return min(whole, key=lambda t: (cost_share(t.listing, wanted, page_price), -t.end))

    def _is_settled(self) -> bool:
        last, probes = self.trials[-1], len(self.trials)
        return (
            last.size in self._targets
            or (last.end == self.limit and last.size < self.full_at)
            or probes >= MOST_PROBES
            or (
                probes >= PROBES_FOR_A_LAST_ID
                and any(trial.size + 1 in self._targets for trial in self.trials)
            )
        )

    def _on(self, position: float, ids: float) -> float:
        end = self.lane.position_after(self.lane.count_before(position) + ids)
        return min(max(end, position + NARROWEST_DEGREES), self.limit)

    def _between(self, low: float, high: float, share: float) -> float:
        before_low, before_high = self.lane.count_before(low), self.lane.count_before(high)
        end = self.lane.position_after(before_low + share * (before_high - before_low))
        return end if low < end < high else low + share * (high - low)
