from functools import cache

import numpy as np
import pytest

from placescout_addresses.matching import estimate_total


@pytest.mark.parametrize(
    ("total", "ours", "theirs"),
    [(20, 0.5, 0.5), (100, 0.95, 0.9), (100, 0.9, 0.2), (300, 0.2, 0.2), (2000, 0.7, 0.5)],
)
def test_the_interval_holds_the_true_number_95_times_in_100(total, ours, theirs):
    dice = np.random.default_rng(1)
    chances = [ours * theirs, ours * (1 - theirs), (1 - ours) * theirs, (1 - ours) * (1 - theirs)]
    estimate = cache(estimate_total)
    estimates = [
        estimate(both + only_here, both + only_there, both)
        for both, only_here, only_there, _ in dice.multinomial(total, chances, 400).tolist()
        if both
    ]
    assert np.mean([e.low <= total <= e.high for e in estimates]) >= 0.94
    assert np.mean([e.total for e in estimates]) == pytest.approx(total, rel=0.05)


def test_the_interval_is_no_wider_than_the_normal_one_for_large_counts():
    # Chapman's variance gives 2,000 ± 88 here.
    estimate = estimate_total(1000, 1000, 500)
    assert estimate.total == 1999
    assert estimate.high - estimate.low == pytest.approx(2 * 88, rel=0.05)


@pytest.mark.parametrize("counts", [(1, 1, 1), (50, 50, 50), (500, 3, 3), (10**5, 10**5, 1)])
def test_no_figure_is_below_the_number_seen(counts):
    here, there, both = counts
    estimate = estimate_total(*counts)
    assert here + there - both <= estimate.low <= estimate.total <= estimate.high


@pytest.mark.parametrize("counts", [(0, 0, 0), (10, 0, 0), (10, 10, 0)])
def test_without_an_overlap_there_is_no_estimate(counts):
    assert estimate_total(*counts) is None


def test_an_overlap_larger_than_a_side_is_a_mistake():
    with pytest.raises(ValueError, match="cannot have 6 in common"):
        estimate_total(5, 10, 6)
