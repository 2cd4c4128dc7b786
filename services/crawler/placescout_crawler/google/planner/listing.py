"""A list that Google has shown for free, and whether paying for it beats buying shops singly."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from placescout_common.box import Box
from placescout_common.google.prices import PAGE_SIZE

Wanted = Mapping[str, int]
"""What each wanted id would cost through Place Details, in thousandths of a dollar."""


class Listing(NamedTuple):
    box: Box
    ids: Sequence[str]
    """In Google's order, which tells on which page each will be."""


class Offer(NamedTuple):
    pages: int
    saving: int
    """Against buying the wanted ids on those pages singly."""


def best_offer(listing: Listing, wanted: Wanted, page_price: int) -> Offer:
    """How many of a list's first pages to buy. That may be none."""
    best, saving = Offer(0, 0), 0
    for pages, start in enumerate(range(0, len(listing.ids), PAGE_SIZE), 1):
        saving += sum(wanted.get(key, 0) for key in listing.ids[start : start + PAGE_SIZE])
        saving -= page_price
        if saving > best.saving:
            best = Offer(pages, saving)
    return best


def cost_share(listing: Listing, wanted: Wanted, page_price: int) -> float:
    """What a list's wanted ids cost with its help, as a share of what they cost singly."""
    singly = sum(wanted.get(key, 0) for key in listing.ids)
    return 1 - best_offer(listing, wanted, page_price).saving / singly if singly else 1


def most_rewarding(listings: Iterable[Listing], wanted: Wanted, page_price: int) -> Listing | None:
    """The list that saves most for each page, if any saves anything."""

    def saving_per_page(listing: Listing) -> float:
        offer = best_offer(listing, wanted, page_price)
        return offer.saving / offer.pages if offer.pages else 0

    best = max(listings, key=saving_per_page, default=None)
    return best if best and saving_per_page(best) else None
