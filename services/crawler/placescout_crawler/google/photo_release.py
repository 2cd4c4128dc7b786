"""Puts waiting photos on the queue, as far as the budget goes and shared evenly among shops."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from placescout_common.google.prices import PHOTO
from placescout_common.outbox import owe_photos_again, send_owed
from placescout_common.place import PhotoState, Place
from placescout_common.storage.table import batches, where
from placescout_crawler.backlog import QUEUED_AT, TAKEN, count_queued, count_waiting
from placescout_crawler.google.tick import Tick

RELEASE_BATCH = 50
BATCHES_AT_ONCE = 3
"""While the store writes one batch, the next is prepared."""
LOST_AFTER = timedelta(minutes=30)


class Appetite(NamedTuple):
    place_id: str
    taken: int
    waiting: int


def share_out(shops: Sequence[Appetite], photos: int, per_shop: int) -> dict[str, int]:
    """Every shop gets one photo before any gets two, and so on up to `per_shop`."""
    shares: dict[str, int] = {}
    in_order = sorted(shops)
    for held in range(per_shop):
        served = [shop for shop in in_order if shop.taken <= held < shop.taken + shop.waiting]
        for shop in served[:photos]:
            shares[shop.place_id] = shares.get(shop.place_id, 0) + 1
        photos = max(0, photos - len(served))
    return shares


async def photos_are_ample(tick: Tick, new_shops: int) -> bool:
    """Whether the budget covers every photo, so that those of new shops need not wait."""
    if not (per_shop := tick.pace.photos_per_shop):
        return True
    spare = await _allowance(tick) - per_shop * new_shops
    return spare >= 0 and spare >= await count_waiting(tick.records.directory)


def queue_photos(tick: Tick, place: Place, number: int) -> Place:
    """Mark waiting photos as queued, and owe their messages."""
    for photo in place.photos_in(PhotoState.WAITING)[:number]:
        photo.state = PhotoState.QUEUED
        place.pipeline.owed_photo_ids.append(photo.id)
    return _queued_now(tick, place)


async def release_photos(tick: Tick) -> None:
    directory, size = tick.records.directory, tick.progress.size
    per_shop = tick.pace.photos_per_shop
    if not await directory.places.first(where(TAKEN, "<", per_shop), order_by=TAKEN):
        return
    if (allowance := await _allowance(tick)) <= 0:
        return
    if size.unbought:
        per_shop = min(per_shop, max(1, allowance // (size.shops + size.unbought)))

    shops: list[Appetite] = []
    async for page in directory.places.raw_pages(where(TAKEN, "<", per_shop), order_by=TAKEN):
        shops += [
            Appetite(p["id"], p["pipeline"]["photosTaken"], p["pipeline"]["photosWaiting"])
            for p, _ in page
        ]
        if len(shops) >= allowance:
            break
    shares = share_out(shops, allowance, per_shop)

    async def release(batch: list[str]) -> None:
        places = await directory.places.update(
            batch, lambda place: queue_photos(tick, place, shares[place.id])
        )
        tick.report.photos_queued += sum(shares[key] for key in places)
        await send_owed(directory, list(places.values()))

    await tick.each(batches(shares, RELEASE_BATCH), release, BATCHES_AT_ONCE)


async def recover_lost_photos(tick: Tick) -> None:
    """Owe the messages again of photos that have long been queued although the queue is empty."""
    directory = tick.records.directory
    overdue = where(QUEUED_AT, "<", tick.now() - LOST_AFTER)
    if not await directory.places.first(overdue, order_by=QUEUED_AT):
        return
    if not await directory.photo_queue.is_empty():
        return

    def owe_again(place: Place) -> Place:
        return _queued_now(tick, owe_photos_again(place, tick.now()))

    async for page in directory.places.pages(overdue, order_by=QUEUED_AT):
        await directory.places.update((place.id for place in page), owe_again)


async def _allowance(tick: Tick) -> int:
    """Shops come before photos, so the rest of the month's search calls are set aside first."""
    if not tick.is_attended and await tick.records.directory.photos_are_held(tick.now()):
        return 0
    spending = await tick.google.ledger.spending()
    ahead = tick.schedule.calls_ahead(tick.progress.size, tick.now())
    allowance = spending.plus(ahead).allowance(PHOTO)
    return allowance and allowance - await count_queued(tick.records.directory)


def _queued_now(tick: Tick, place: Place) -> Place:
    place.pipeline.queued_at = place.pipeline.sweep_at = tick.now()
    place.index_photos()
    return place
