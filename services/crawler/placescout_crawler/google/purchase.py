"""Buys what is new or due in the cheapest way: packed strips, remembered lists, single shops."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from placescout_common.clock import NEVER
from placescout_common.google.errors import Rejected
from placescout_common.google.prices import PAGE_SIZE
from placescout_common.storage.ports import Filter
from placescout_common.storage.table import where
from placescout_crawler.freshness import KEPT_FOR_NEW_SHOPS
from placescout_crawler.google import intake
from placescout_crawler.google.missing import begin_hold, is_held, is_mass
from placescout_crawler.google.photo_release import photos_are_ample
from placescout_crawler.google.planner.groups import groups, joined
from placescout_crawler.google.planner.listing import Listing, most_rewarding
from placescout_crawler.google.search import probe
from placescout_crawler.google.sweep import Group, sweep_group
from placescout_crawler.google.tick import Tick
from placescout_crawler.google.till import DOUBTFUL_PRICE, Till
from placescout_crawler.records import in_standing
from placescout_crawler.sighting import SECOND_LOOK, Sighting, Standing

GROUP_IDS = 800
"""Each group leaves one page unfilled, while larger groups need thinner strips."""
WORTH_PACKING = 0.15
"""The share of wanted ids, in the cells that have any, below which probes do not pay."""
FRUITLESS_LISTS = 3
CONVINCING_IDS = 200
LOCATE_FIELDS = ("id", "location", "types")
NEARLY_DUE = 0.9
"""A refresh takes along shops this far through their interval, so that pages stay full."""


async def buy_new_shops(tick: Tick) -> None:
    await _Purchase.run(
        tick, "Buying new shops", [in_standing(Standing.WANTED)], _is_new, kept_back=0
    )


async def refresh_due_shops(tick: Tick) -> None:
    interval, asked_for = tick.schedule.refresh_interval, tick.progress.refresh_before
    asked_for = min(asked_for, tick.started)

    def stored_before(moment: datetime) -> list[Filter]:
        return [in_standing(Standing.STORED), where("fetchedAt", "<", moment)]

    due = asked_for if is_held(tick) else max(asked_for, tick.started - interval)
    if not await tick.records.sightings.first(*stored_before(due), order_by="fetchedAt"):
        return
    nearly_due = max(asked_for, tick.started - NEARLY_DUE * interval)

    def is_due(sighting: Sighting) -> bool:
        is_old = sighting.standing == Standing.STORED and sighting.fetched_at < nearly_due
        return is_old or _is_new(sighting)

    await _Purchase.run(
        tick, "Refreshing shops", stored_before(nearly_due), is_due, KEPT_FOR_NEW_SHOPS
    )


def _is_new(sighting: Sighting) -> bool:
    return sighting.standing == Standing.WANTED


class _Purchase:
    def __init__(self, tick: Tick, till: Till) -> None:
        self._tick = tick
        self._till = till
        self._may_probe = tick.schedule.can_probe_for(len(till.wanted))
        self._doubtful: set[str] = set()
        """New ids that no strip showed: more likely outside, or padding, than shops to buy."""
        self._listed: set[str] = set()
        """Ids that the last survey showed, and that no strip has since failed to show."""

    @classmethod
    async def run(
        cls,
        tick: Tick,
        step: str,
        filters: Sequence[Filter],
        wants: Callable[[Sighting], bool],
        kept_back: float,
    ) -> None:
        if not await tick.records.sightings.first(*filters, order_by="fetchedAt"):
            return
        till = Till(tick, wants, await tick.google.ledger.spending(), kept_back)
        if not till.pages_left and till.singles_left < await tick.records.sightings.count(*filters):
            raise till.spent(tick.schedule.skus.page)
        async for page in tick.records.sightings.pages(*filters, order_by="fetchedAt"):
            till.consider(page)
        tick.meter.begin(step, len(till.wanted))
        # For a few shops the sums cost more than they save; the tick's end sees to their photos.
        many = len(till.wanted) > PAGE_SIZE
        tick.photos_are_ample = many and await photos_are_ample(tick, len(till.wanted))
        purchase, failures = cls(tick, till), tick.report.failures
        for query in tick.definition.queries:
            if till.wanted:
                await purchase._buy_lists(query)
        # Shops whose list failed are far cheaper in the next tick's pages than singly now.
        if tick.report.failures == failures:
            await purchase._buy_singles()

    async def _buy_lists(self, query: str) -> None:
        tick, wanted = self._tick, self._till.wanted
        leaves = [Listing(c.box, c.found_place_ids) for c in await tick.records.leaves(query)]
        cells_showing = Counter(key for leaf in leaves for key in leaf.ids)
        self._listed.update(wanted.keys() & cells_showing.keys())
        if not self._till.pages_left:
            return
        with_wanted = (
            group
            for group in groups(leaves, GROUP_IDS)
            if any(key in wanted for leaf in group for key in leaf.ids)
        )
        at_once = max(1, tick.concurrency // 3)
        await tick.each(with_wanted, partial(self._buy_group, query, cells_showing), at_once)

    async def _buy_group(
        self, query: str, cells_showing: Counter[str], leaves: Sequence[Listing]
    ) -> None:
        tick, till = self._tick, self._till
        listings = [*leaves, *map(joined, groups(leaves, tick.progress.full_at - 1))]
        if self._may_probe and self._is_worth_packing(leaves):
            group = await Group.load(tick, query, leaves)
            if (swept := await sweep_group(tick, till, group)) is None:
                return
            await self._judge_leftovers(group, swept.strips, cells_showing)
            listings += swept.probed
        fruitless = 0
        while fruitless < FRUITLESS_LISTS and (
            listing := most_rewarding(listings, till.wanted, till.page_price)
        ):
            listings = [other for other in listings if other.box != listing.box]
            fruitless += not await till.buy_list(query, listing)

    def _is_worth_packing(self, leaves: Sequence[Listing]) -> bool:
        counts = [(sum(key in self._till.wanted for key in c.ids), len(c.ids)) for c in leaves]
        wanted = sum(count for count, _ in counts)
        return wanted > 1 and wanted >= WORTH_PACKING * sum(size for count, size in counts if count)

    async def _judge_leftovers(
        self, group: Group, strips: Sequence[Listing], cells_showing: Counter[str]
    ) -> None:
        """The strips cover the region's part of the group. What they do not show lies outside.

        That only holds while Google's lists have proved steady. Otherwise each id is located.
        """
        tick, till, leaves, known = self._tick, self._till, group.leaves, group.known
        shown = {key for strip in strips for key in strip.ids}
        unshown = {
            key: leaf
            for leaf in leaves
            for key in leaf.ids
            if key in till.wanted and key not in shown
        }
        new = {key for key in unshown if key in known and known[key].position is None}
        self._listed -= unshown.keys()
        on_border = {key for key in new if not tick.region.covers(unshown[key].box)}
        till.lists_vary |= bool(new - on_border)
        unseen = [key for key in on_border if cells_showing[key] == 1 and not known[key].doubtful]
        if unseen and await self._lists_are_steady(group.query, strips):
            recheck_at = tick.now() + SECOND_LOOK
            await till.rule_out(unseen, Standing.OUTSIDE, doubtful=True, recheck_at=recheck_at)
        has_filter = tick.definition.exclude_types or tick.definition.require_types
        for key in (new if has_filter else on_border) & till.wanted.keys():
            self._doubtful.add(key)
            till.wanted[key] = DOUBTFUL_PRICE

    async def _lists_are_steady(self, query: str, strips: Sequence[Listing]) -> bool:
        """A few short lists can agree by luck, so they are asked for once more."""
        tick, till = self._tick, self._till
        if any(len(strip.ids) >= tick.progress.surely_whole_below for strip in strips):
            return False
        if sum(len(strip.ids) for strip in strips) < CONVINCING_IDS:
            for box, ids in strips:
                if not till.lists_vary and tick.region.clip(box):
                    till.lists_vary = (
                        set(await probe(tick, query, box)) != set(ids) or till.lists_vary
                    )
        return not till.lists_vary

    async def _buy_singles(self) -> None:
        tick, till = self._tick, self._till
        tried: set[str] = set()
        # A moved shop names its successor, which is then wanted too.
        while untried := till.wanted.keys() - tried:
            tried |= untried
            sightings = await tick.records.sightings.get_many(sorted(untried))
            vanished = sum(map(self._has_vanished, sightings.values()))
            if is_mass(tick, vanished) and (is_held(tick) or begin_hold(tick, vanished, "refresh")):
                return
            await tick.each(sightings.values(), self._buy_single)
            new = tick.records.sightings.pages(in_standing(Standing.WANTED), order_by="fetchedAt")
            async for page in new:
                till.consider(page)

    def _has_vanished(self, sighting: Sighting) -> bool:
        """A shop that has been asked about, or is temporarily closed, is known to be unlisted."""
        is_news = sighting.asked_at == NEVER and sighting.recheck_at is None
        return is_news and sighting.standing == Standing.STORED and sighting.id not in self._listed

    async def _buy_single(self, sighting: Sighting) -> None:
        is_doubtful = sighting.doubtful or sighting.id in self._doubtful
        if not is_doubtful or await self._belongs(sighting):
            await self._till.buy_single(sighting)

    async def _belongs(self, sighting: Sighting) -> bool:
        """Find out at a fifth of the price whether an id is inside, and of a wanted type."""
        tick = self._tick
        tick.check()
        try:
            reply = await tick.google.details(sighting.id, LOCATE_FIELDS)
        except Rejected:
            return True  # The purchase records the refusal.
        for facts in intake.read(tick, [reply] if reply else [], LOCATE_FIELDS):
            types = facts.fields.get("types")
            if facts.position and not tick.region.contains(*facts.position):
                await self._till.rule_out([sighting.id], Standing.OUTSIDE, **facts.fields)
            elif facts.position and types and not tick.definition.accepts(types):
                await self._till.rule_out([sighting.id], Standing.UNWANTED, **facts.fields)
        return sighting.id in self._till.wanted
