"""The planner on its own, with points in a list in place of Google."""

import random

from hypothesis import given
from hypothesis import strategies as st

from placescout_common.box import Box
from placescout_crawler.google.planner.cut import MOST_PROBES, Cut, Trial
from placescout_crawler.google.planner.groups import groups
from placescout_crawler.google.planner.lane import Lane, Spot
from placescout_crawler.google.planner.listing import Listing, Offer, best_offer, most_rewarding

AREA = Box(-1, -1, 1, 1)
PAGE, SINGLE = 40, 25
SEEDS = st.integers(0, 10**6)


def scatter(seed, count):
    dice = random.Random(seed)
    return {
        str(n): (dice.triangular(-1, 1, 0.3), dice.triangular(-1, 1, -0.5)) for n in range(count)
    }


def listing(points, box):
    return Listing(box, [key for key, point in points.items() if box.contains(*point)][:60])


def leaves_of(points, box=AREA):
    if len((whole := listing(points, box)).ids) < 55:
        return [whole]
    return [leaf for half in box.halves() for leaf in leaves_of(points, half)]


def sweep(points, lane):
    """The strips from one end of a lane to the other, and the probes that each took."""
    wanted, start = dict.fromkeys(points, SINGLE), lane.start_from()
    while start < lane.end:
        cut = Cut(lane, start, lane.end, 55)
        while (end := cut.next_end()) is not None:
            cut.trials.append(Trial(end, listing(points, lane.strip(start, end))))
        best = cut.best(wanted, PAGE)
        yield best.listing.ids, len(cut.trials)
        start = lane.start_from(best.end)


@given(SEEDS, st.integers(1, 500), st.sampled_from([0, 1]), st.booleans())
def test_known_coordinates_give_the_floor_with_one_probe_a_strip(seed, count, axis, backward):
    points = scatter(seed, count)
    spots = [Spot(Box.at(*point, 1e-9), True) for point in points.values()]
    strips = list(sweep(points, Lane(spots, axis, backward=backward)))
    assert sorted(key for ids, _ in strips for key in ids) == sorted(points)
    assert sum(-(-len(ids) // 20) for ids, _ in strips) == -(-count // 20)
    assert {probes for _, probes in strips} == {1}


@given(SEEDS, st.integers(1, 500), st.sampled_from([0, 1]), st.booleans())
def test_unknown_coordinates_give_every_id_once_within_two_pages_of_it(seed, count, axis, backward):
    points = scatter(seed, count)
    spots = [Spot(leaf.box, True) for leaf in leaves_of(points) for _ in leaf.ids]
    strips = list(sweep(points, Lane(spots, axis, backward=backward)))
    assert sorted(key for ids, _ in strips for key in ids) == sorted(points)
    assert sum(-(-len(ids) // 20) for ids, _ in strips) <= -(-count // 20) + 2
    assert max(probes for _, probes in strips) <= MOST_PROBES


@given(SEEDS, st.integers(60, 400))
def test_groups_share_out_the_cells_and_their_rectangles_do_not_overlap(seed, most):
    leaves = leaves_of(scatter(seed, 700))
    found = list(groups(leaves, most))
    assert sorted(leaf for group in found for leaf in group) == sorted(leaves)
    assert max(sum(len(leaf.ids) for leaf in group) for group in found) <= most
    bounds = [Box.around(leaf.box for leaf in group) for group in found]
    assert sum((b.east - b.west) * (b.north - b.south) for b in bounds) == 4


def test_no_group_is_wider_than_google_allows():
    leaves = [Listing(Box(west, 0, west + 90, 10), ["a"]) for west in (-180, -90, 0, 90)]
    assert [len(group) for group in groups(leaves, 800)] == [2, 2]


def test_only_pages_that_beat_single_purchases_are_bought():
    ids = [str(n) for n in range(41)]

    def offer(*wanted):
        return best_offer(Listing(AREA, ids), dict.fromkeys(wanted, SINGLE), PAGE)

    assert offer(*ids) == Offer(2, 40 * SINGLE - 2 * PAGE)
    assert offer("0") == offer("38", "39", "40") == Offer(0, 0)
    assert offer("0", "1", "39").pages == 1


def test_the_list_with_the_most_wanted_ids_a_page_comes_first():
    few, many = Listing(AREA, ["a", "b"]), Listing(AREA, ["a", "c", "d"])
    assert most_rewarding([few, many], dict.fromkeys("abcd", SINGLE), PAGE) == many
    assert most_rewarding([few, many], {"b": SINGLE}, PAGE) is None
