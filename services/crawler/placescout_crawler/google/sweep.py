"""Buys a group of cells strip by strip, from both ends towards the middle."""

import math
import operator
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from placescout_common.box import Box
from placescout_crawler.google.planner.cut import Cut, Trial
from placescout_crawler.google.planner.groups import halves, joined
from placescout_crawler.google.planner.lane import Lane, Spot
from placescout_crawler.google.planner.listing import Listing, Wanted
from placescout_crawler.google.search import probe
from placescout_crawler.google.tick import Tick
from placescout_crawler.google.till import Till
from placescout_crawler.sighting import Sighting, Standing

ROOM_FOR_TWO_ENDS = 200
"""With fewer ids left between them, one end goes on alone, so that one page is left unfilled."""
SKIP_ATTEMPTS = 2
MOST_WASTE = 10
"""Places on its pages that a sweep may waste. Cutting its group in two costs about as many."""
USUAL_WASTE = 2
"""Of a strip. Lists vary by this much anyway."""
THIN_ASPECT = 4
KNOWN_MARGIN_DEGREES = 1e-6
PAST_A_SHOP_DEGREES = 1e-8

Step = Callable[[], Awaitable[object]]


@dataclass
class _End:
    lane: Lane
    position: float
    skips_left: int = SKIP_ATTEMPTS


@dataclass
class Group:
    """Cells that are bought together."""

    query: str
    leaves: Sequence[Listing]
    known: dict[str, Sighting]
    members: set[str]
    """The ids of the cells that are not known to lie outside the region."""

    @classmethod
    async def load(cls, tick: Tick, query: str, leaves: Sequence[Listing]) -> "Group":
        known = await tick.records.sightings.get_many(joined(leaves).ids)
        members = {key for key, sighting in known.items() if sighting.standing != Standing.OUTSIDE}
        return cls(query, leaves, known, members)

    def spots(self, wanted: Wanted) -> list[Spot]:
        spots: dict[str, Spot] = {}
        for box, ids in self.leaves:
            for key in ids:
                position = self.known[key].position if key in self.known else None
                if position is None and key in wanted:
                    spots[key] = Spot(box, wanted=True)
                elif position and box.contains(*position):
                    spots[key] = Spot(Box.at(*position, KNOWN_MARGIN_DEGREES), key in wanted)
        return list(spots.values())


@dataclass
class Swept:
    strips: list[Listing] = field(default_factory=list)
    """Together they cover every place in the group where a wanted id can be."""
    probed: list[Listing] = field(default_factory=list)


async def sweep_group(tick: Tick, till: Till, group: Group) -> Swept | None:
    """None if a failed request has left a gap."""
    swept, parts = Swept(), [group]
    while parts:
        part = parts.pop()
        spots = part.spots(till.wanted)
        if not any(spot.wanted for spot in spots):
            continue
        sweep = _Sweep(tick, till, part, spots)
        if not await sweep.run():
            return None
        swept.strips += sweep.strips
        swept.probed += sweep.probed
        if sweep.gave_up and (rest := sweep.rest()):
            parts += [replace(part, leaves=half) for half in (halves(rest) if rest[1:] else [rest])]
    return swept


class _Sweep:
    def __init__(self, tick: Tick, till: Till, group: Group, spots: Sequence[Spot]) -> None:
        self._tick = tick
        self._till = till
        self._group = group
        self._query = group.query
        self._known = group.known
        # No halving makes a strip through an overflowing cell any shorter.
        sizes = [len(leaf.ids) for leaf in group.leaves]
        may_give_up = len(sizes) > 1 and max(sizes) < tick.progress.full_at
        self._waste_left = MOST_WASTE if may_give_up else math.inf
        self._axis = axis = Box.around(leaf.box for leaf in group.leaves).long_axis
        lanes = Lane(spots, axis), Lane(spots, axis, backward=True)
        self._front, self._back = (_End(lane, lane.start_from()) for lane in lanes)
        self._unpaid: list[Listing] = []
        self.probed: list[Listing] = []
        self.strips: list[Listing] = []

    @property
    def gave_up(self) -> bool:
        """Whether the group's strips waste so much that its halves will be cheaper."""
        return self._waste_left < 0

    def rest(self) -> list[Listing]:
        """The parts of the cells that lie between the two ends, with the ids not yet shown."""
        shown = {key for strip in self.strips for key in strip.ids}
        rest = []
        for box, ids in self._group.leaves:
            low, high = box.span(self._axis)
            low, high = max(low, self._front.position), min(high, -self._back.position)
            if low < high:
                unshown = [key for key in ids if key not in shown]
                rest.append(Listing(box.with_span(self._axis, low, high), unshown))
        return rest

    async def run(self) -> bool:
        """In each round the ends look for their next strips while the last ones are bought.

        Returns False if a failed request has left a gap.
        """
        failures = self._tick.report.failures
        while self._tick.report.failures == failures:
            unpaid, self._unpaid = self._unpaid, []
            steps: list[Step] = [partial(self._till.buy_list, self._query, s) for s in unpaid]
            steps += self._cuts()
            if not steps:
                return True
            await self._tick.each(steps, operator.call, min(len(steps), self._tick.concurrency))
        return False

    def _cuts(self) -> list[Step]:
        front, back = self._front, self._back
        start, limit = front.position, -back.position
        if start >= limit or self.gave_up:
            return []
        before, through = front.lane.count_before(start), front.lane.count_before(limit)
        if through - before < ROOM_FOR_TWO_ENDS:
            return [partial(self._advance, front, limit)]
        middle = front.lane.position_after((before + through) / 2)
        return [partial(self._advance, front, middle), partial(self._advance, back, -middle)]

    async def _advance(self, end: _End, limit: float) -> None:
        cut = Cut(
            end.lane,
            end.position,
            limit,
            self._tick.progress.surely_whole_below,
            self._till.lists_vary,
        )
        while (position := cut.next_end()) is not None:
            trial = await self._probe(end, position)
            cut.trials.append(trial)
            if self._holds_nothing(trial):
                break
            if len(cut.trials) == 1 and (behind := await self._skip_bought(end, trial)):
                trial = behind
                break
        else:
            trial = cut.best(self._till.wanted, self._till.page_price)
            self._waste_left -= max(0, self._waste(trial.listing) - USUAL_WASTE)
            if self.gave_up:
                return
            self._unpaid.append(trial.listing)
        if not self._holds_nothing(trial) and (
            strangers := set(trial.listing.ids) - self._group.members
        ):
            self._known |= await self._till.note(self._query, strangers)
        self.strips.append(trial.listing)
        end.position = end.lane.start_from(trial.end)

    async def _skip_bought(self, end: _End, trial: Trial) -> Trial | None:
        """After a purchase that broke off, the strip begins with shops that are already stored."""
        bought = [
            end.lane.position_of(*position)
            for key in trial.listing.ids
            if key not in self._till.wanted
            and self._known[key].standing == Standing.STORED
            and (position := self._known[key].position)
        ]
        behind = max(bought, default=-math.inf) + PAST_A_SHOP_DEGREES
        if len(bought) < 3 or not end.skips_left or not end.position < behind < trial.end:
            return None
        skipped = await self._probe(end, behind)
        if self._holds_nothing(skipped):
            return skipped
        end.skips_left -= 1
        return None

    def _waste(self, strip: Listing) -> int:
        """Ids from a hole or bay that the strip spans, or from beside it if it is too thin."""
        ids, sides = set(strip.ids), sorted((strip.box.width_metres, strip.box.height_metres))
        strangers = set() if self._tick.region.covers(strip.box) else ids - self._group.members
        if sides[1] < THIN_ASPECT * sides[0]:
            return len(strangers)
        if len(ids) >= self._tick.progress.surely_whole_below:
            return len(ids)
        return len(strangers.union(*(ids.intersection(other.ids) for other in self.strips)))

    def _holds_nothing(self, trial: Trial) -> bool:
        is_whole = trial.size < self._tick.progress.surely_whole_below
        return is_whole and self._till.wanted.keys().isdisjoint(trial.listing.ids)

    async def _probe(self, end: _End, position: float) -> Trial:
        strip = end.lane.strip(end.position, position)
        box = self._tick.region.clip(strip)
        if box is None:
            return Trial(position, Listing(strip, []))
        ids = await probe(self._tick, self._query, box)
        if unknown := [key for key in ids if key not in self._known]:
            self._known |= await self._till.note(self._query, unknown, rough=box)
        self.probed.append(Listing(box, ids))
        return Trial(position, self.probed[-1])
