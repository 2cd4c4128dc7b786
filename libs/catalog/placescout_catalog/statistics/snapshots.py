"""One stored tally of the directory for each day, in UTC."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from placescout_catalog.read_model.terms import ANY_OF_BITS, payment_bits
from placescout_catalog.selection import Payment
from placescout_catalog.unreadable import readable
from placescout_common.clock import Timestamp
from placescout_common.directory import Directory
from placescout_common.folding import fold
from placescout_common.place import Address, PaymentMethod, PaymentOptions, ReferencePrice, Status
from placescout_common.sources import LIST
from placescout_common.storage.ports import Container
from placescout_common.storage.table import Model, Record, Table, where

SNAPSHOTS = Container("Snapshots", indexes=(("takenAt",),))
MOST_DISTRICTS = 5000
"""The largest are kept, which holds a snapshot below Cosmos DB's 2 MB."""
LOOK_BACK_DAYS = (2, 40, 40_000)
IN_BUSINESS = [status for status in Status if status.in_business]


class Counted(Model, extra="ignore"):
    """What a tally needs of a place. Photos and hours would take most of the time to read."""

    source: str
    status: Status = Status.OPEN
    excluded: bool = False
    address: Address | None = None
    payment_methods: list[PaymentMethod] | None = None
    payment_options: PaymentOptions | None = None
    rating: float | None = None
    reference_price: ReferencePrice | None = None
    fetched_at: datetime


class Tally(Model):
    """Of the shops in business."""

    shops: int = 0
    rated: int = 0
    rating_sum: float = 0
    payment_known: int = 0
    taking_cards: int = 0
    crawled: int = 0
    age_days_sum: float = 0
    median_prices: dict[str, float] = {}
    """Of the reference dish, by currency."""
    spent_dollars: float = 0
    partial: bool = False
    """The first crawl was still under way, so a rising count is not the city's doing."""

    def add(self, place: Counted, age: timedelta) -> None:
        self.shops += 1
        if place.rating is not None:
            self.rated += 1
            self.rating_sum += place.rating
        takes_cards = bool(payment_bits(place.payment_methods) & ANY_OF_BITS[Payment.CARD])
        options = place.payment_options or PaymentOptions()
        refuses_cards = options.accepts_cash_only or (
            options.accepts_credit_cards is False and options.accepts_debit_cards is False
        )
        self.payment_known += bool(takes_cards or refuses_cards)
        self.taking_cards += takes_cards
        if place.source != LIST:
            self.crawled += 1
            self.age_days_sum += max(0, age / timedelta(days=1))


class Snapshot(Record):
    """Its id is its day."""

    taken_at: Timestamp
    billed_before: float
    """All dollars on the ledger when the snapshot before this one was last brought up to date."""
    whole: Tally
    districts: dict[str, Tally]


@dataclass(frozen=True)
class Circumstances:
    """What a snapshot needs to know beyond the places."""

    now: datetime
    billed_ever: float = 0
    billed_this_month: float = 0
    is_first_crawl: bool = False
    confirmed_at: datetime | None = None
    """When the source last confirmed all its shops at once, if it works that way."""


async def open_snapshots(directory: Directory) -> Table[Snapshot]:
    return Table(await directory.backend.documents(SNAPSHOTS), Snapshot)


async def keep_snapshot(
    directory: Directory, snapshots: Table[Snapshot], known: Circumstances
) -> Tally:
    """Take today's, or count it again if places have changed since."""
    day = known.now.date().isoformat()
    today = await snapshots.get(day)
    if today is None:
        billed_before = await _billed_before(snapshots, known)
    else:
        billed_before = today.billed_before
    spent = round(max(0, known.billed_ever - billed_before), 3)
    if today is None or await _is_outdated(directory, today, known):
        whole, districts = await _count(directory, known)
        today = Snapshot(
            id=day,
            taken_at=known.now,
            billed_before=billed_before,
            whole=whole,
            districts=districts,
        )
    elif today.whole.spent_dollars == spent:
        return today.whole
    today.whole.spent_dollars = spent
    await snapshots.upsert([day], lambda *_: today)
    return today.whole


async def _billed_before(snapshots: Table[Snapshot], known: Circumstances) -> float:
    for days in LOOK_BACK_DAYS:
        last = None
        recent = where("takenAt", ">=", known.now - timedelta(days=days))
        async for page in snapshots.pages(recent, order_by="takenAt"):
            last = page[-1]
        if last:
            return last.billed_before + last.whole.spent_dollars
    return known.billed_ever - known.billed_this_month


async def _is_outdated(directory: Directory, today: Snapshot, known: Circumstances) -> bool:
    if today.whole.partial != known.is_first_crawl or not today.whole.shops:
        return True
    if await directory.events.first(where("at", ">", today.taken_at), order_by="at"):
        return True
    listed = where("excluded", "=", False)
    counts = [await directory.places.count(where("status", "=", s), listed) for s in IN_BUSINESS]
    return sum(counts) != today.whole.shops


async def _count(directory: Directory, known: Circumstances) -> tuple[Tally, dict[str, Tally]]:
    tallies: defaultdict[str | None, Tally] = defaultdict(
        lambda: Tally(partial=known.is_first_crawl)
    )
    prices: defaultdict[tuple[str | None, str], list[float]] = defaultdict(list)
    async for page in directory.places.raw_pages():
        for place in readable(page, Counted):
            if not place.status.in_business or place.excluded:
                continue
            fetched = place.fetched_at.astimezone(UTC)
            age = known.now - max(fetched, known.confirmed_at or fetched)
            district = fold((place.address and place.address.sublocality) or "")
            for part in {None, district or None}:
                tallies[part].add(place, age)
                if price := place.reference_price:
                    prices[part, price.currency].append(price.amount)
    for (part, currency), amounts in prices.items():
        tallies[part].median_prices[currency] = statistics.median(amounts)
    districts = [(name, tally) for name, tally in tallies.items() if name]
    return tallies[None], dict(sorted(districts, key=lambda item: -item[1].shops)[:MOST_DISTRICTS])
