"""Estimates how many places there really are from how much two collections overlap."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

ASSUMPTION = (
    "The two sources found their places independently, every place was as easy to find as any "
    "other, and none has closed or is listed twice. Where both tend to miss the same places, the "
    "true number is higher."
)
_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    total: int
    low: int
    high: int
    """With `low`, the 95% interval."""
    assumption: str = ASSUMPTION


def estimate_total(here: int, there: int, both: int) -> Estimate | None:
    """Capture and recapture. `here` and `there` each include the `both` that they share.

    The total is Chapman's. The interval holds every total under which an overlap this small, or
    this large, has a chance above 2.5%. With no overlap there is no upper end, and no estimate.
    """
    if not 0 <= both <= min(here, there):
        raise ValueError(f"{here} and {there} places cannot have {both} in common")
    if not both:
        return None
    seen = here + there - both
    total = max(seen, round((here + 1) * (there + 1) / (both + 1) - 1))

    def chances(candidate: int) -> tuple[float, float]:
        return _tails(candidate, here, there, both)

    # At the end of this range the expected overlap is 1/50, so any at all is below the tail.
    totals = range(seen, 50 * here * there + 1)
    low = seen + bisect_left(totals, True, key=lambda n: chances(n)[0] > _TAIL)
    high = seen + bisect_left(totals, True, key=lambda n: chances(n)[1] <= _TAIL) - 1
    return Estimate(total, min(low, total), max(high, total))


def _tails(total: int, here: int, there: int, both: int) -> tuple[float, float]:
    """The hypergeometric chances of an overlap of at most, and of at least, `both`."""
    least = max(0, here + there - total)
    overlap = np.arange(least, min(here, there), dtype=float)
    to_next = (here - overlap) * (there - overlap)
    to_next /= (overlap + 1) * (total - here - there + overlap + 1)
    logs = np.concatenate(([0.0], np.cumsum(np.log(to_next))))
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    return float(weights[: both - least + 1].sum()), float(weights[both - least :].sum())
