"""Pays for pages and for single shops, and keeps track of what is still wanted."""

from collections.abc import Callable, Iterable

from placescout_common.box import Box
from placescout_common.budget import Spending
from placescout_common.google.prices import PAGE_SIZE, Sku
from placescout_common.ledger import BudgetSpent
from placescout_crawler.google import intake
from placescout_crawler.google.planner.listing import Listing, best_offer
from placescout_crawler.google.search import note_seen, paid_pages
from placescout_crawler.google.tick import Tick
from placescout_crawler.sighting import Sighting, Standing

DOUBTFUL_PRICE = 10
"""What an id that probably lies outside costs singly: locating it, and now and then buying it."""


class Till:
    def __init__(
        self, tick: Tick, wants: Callable[[Sighting], bool], spending: Spending, kept_back: float
    ) -> None:
        """`kept_back` is the share of the month's calls that this purchase must leave alone."""
        self._tick = tick
        self._wants = wants
        self._spending = spending
        self._skus = tick.schedule.skus
        self._left = {
            sku: spending.allowance(sku) - int(kept_back * Spending(spending.budget).allowance(sku))
            for sku in self._skus
        }
        self.page_price = self._skus.page.mills
        self.single_price = self._skus.single.mills if self.singles_left else self.page_price + 1
        self.wanted: dict[str, int] = {}
        self._bought: set[str] = set()
        self.lists_vary = False
        """Whether Google has been caught leaving out a shop that belongs in a list."""

    @property
    def pages_left(self) -> int:
        return max(0, self._left[self._skus.page])

    @property
    def singles_left(self) -> int:
        return max(0, self._left[self._skus.single])

    def spent(self, sku: Sku) -> BudgetSpent:
        return BudgetSpent.on(sku, self._spending)

    def consider(self, sightings: Iterable[Sighting]) -> None:
        for sighting in sightings:
            if sighting.id not in self._bought and self._wants(sighting):
                self.wanted.setdefault(
                    sighting.id, DOUBTFUL_PRICE if sighting.doubtful else self.single_price
                )

    async def note(
        self, query: str, ids: Iterable[str], rough: Box | None = None
    ) -> dict[str, Sighting]:
        """Remember ids that a probe has turned up, and want those that are new."""
        known = await note_seen(self._tick, query, ids, rough)
        self.consider(known.values())
        return known

    async def buy_list(self, query: str, listing: Listing) -> int:
        """Buy the pages of a list that are worth their price. Returns the wanted ids they held."""
        tick, fields = self._tick, self._tick.definition.fields
        offer = best_offer(listing, self.wanted, self.page_price)
        if not offer.pages:
            return 0
        # All pages are claimed at once: lists that the budget cuts short are paid for twice.
        claimed = self._claim(self._skus.page, offer.pages)
        expected = set(listing.ids[: offer.pages * PAGE_SIZE])
        gained = 0
        async for page in paid_pages(tick, query, listing.box):
            facts = intake.read(tick, page, fields)
            standings = await intake.store(tick, query, facts, intake.Occasion.PAGE)
            self.lists_vary |= not standings.keys() <= set(listing.ids)
            unreadable = {key for key in standings if standings[key] == Standing.UNREADABLE}
            gained += self.tick_off(standings.keys() - unreadable)
            # Another page would not be more readable, so these add nothing to its worth.
            self.wanted.update(dict.fromkeys(unreadable & self.wanted.keys(), 0))
            claimed -= 1
            if sum(self.wanted.get(key, 0) for key in expected) <= self.page_price:
                break
            claimed = claimed or self._claim(self._skus.page, 1)
        self._left[self._skus.page] += claimed
        self.lists_vary |= any(self.wanted.get(key) for key in expected)
        return gained

    async def buy_single(self, sighting: Sighting) -> None:
        self._claim(self._skus.single, 1)
        fields = self._tick.definition.fields
        await intake.fetch(self._tick, sighting, fields, intake.Occasion.SINGLE)
        self.tick_off([sighting.id])

    async def rule_out(self, ids: Iterable[str], standing: Standing, **facts: object) -> None:
        """Remember ids as outside or unwanted without having bought them."""

        def if_wanted(sighting: Sighting) -> Sighting | None:
            is_wanted = sighting.standing == Standing.WANTED
            return (
                sighting.model_copy(update={"standing": standing, **facts}) if is_wanted else None
            )

        ruled_out = self.tick_off(await self._tick.records.sightings.update(ids, if_wanted))
        if standing == Standing.OUTSIDE:
            self._tick.report.outside += ruled_out
        else:
            self._tick.report.unwanted += ruled_out

    def tick_off(self, ids: Iterable[str]) -> int:
        before = len(self.wanted)
        for key in ids:
            self._bought.add(key)
            self.wanted.pop(key, None)
        self._tick.meter.done += before - len(self.wanted)
        return before - len(self.wanted)

    def _claim(self, sku: Sku, calls: int) -> int:
        calls = min(calls, self._left[sku])
        if calls <= 0:
            raise self.spent(sku)
        self._left[sku] -= calls
        return calls
