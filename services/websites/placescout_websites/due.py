"""Finds the shops whose sites are due, and puts each on the queue once."""

from contextlib import suppress
from datetime import datetime, timedelta

from placescout_common.clock import NEVER, Clock, Timestamp
from placescout_common.directory import PLACES
from placescout_common.messages import SiteMessage
from placescout_common.outbox import send_owed
from placescout_common.place import MENU, Place
from placescout_common.storage.ports import Change, Document
from placescout_common.storage.table import BATCH, Record, Table, batches, where
from placescout_common.web.problems import NotRead
from placescout_websites.records import Site, Stores
from placescout_websites.scope import Owner, Scope, normalised

DUE_AT = "dueAt"
QUEUED_AT = "queuedAt"
LOST_AFTER = timedelta(minutes=30)
OVERLAP = timedelta(seconds=5)
"""How long after its second a change may still become visible."""


class Bookmark(Record):
    """How far the changes of `Places` have been followed."""

    id: str = "websites-bookmark"
    floor: int = 0
    """The second at which the next reading begins."""
    newest: int = -1
    newest_seen_at: Timestamp = NEVER


def follow_place(site: Site, place: Place, now: datetime) -> bool:
    """Makes the site due if the shop's website, or whether it is tended, has changed."""
    is_new = site.etag is None and site.due_at is None
    if (site.website, site.is_tended) == (place.website, place.is_tended) and not is_new:
        return False
    site.website, site.is_tended, site.scope = place.website, place.is_tended, None
    if place.website:
        with suppress(NotRead):
            site.scope = Scope.of(normalised(place.website), Owner.of(place))
    has_work = site.is_tended or site.visited_website not in (None, site.website)
    site.due_at = now if has_work and site.queued_at is None else None
    return True


async def send_due(
    stores: Stores, clock: Clock, *, everything: bool = False, lost_after: timedelta = LOST_AFTER
) -> None:
    await follow_places(stores, clock)
    now = clock()
    await _send_lost(stores, now, lost_after)
    due = where(DUE_AT, ">", NEVER) if everything else where(DUE_AT, "<=", now)
    if everything:
        # A site that a running service visits meanwhile would come up again by its new date.
        ids = [
            site["id"]
            async for page in stores.sites.raw_pages(due, order_by=DUE_AT)
            for site, _ in page
        ]
        await send_now(stores, ids, now)
        return
    async for sites in stores.sites.pages(due, order_by=DUE_AT):
        queued = await stores.sites.update_in_hand(sites, lambda site: _queued(site, now, now))
        await _send(stores, list(queued))


async def send_now(stores: Stores, ids: list[str], now: datetime) -> None:
    for some in batches(ids):
        await _send(stores, list(await stores.sites.update(some, lambda s: _queued(s, now, None))))


async def follow_places(stores: Stores, clock: Clock) -> None:
    """By the store's own record of changes, so it misses no writer and no deletion."""
    bookmarks, places = (
        Table(stores.state, Bookmark),
        await stores.directory.backend.documents(PLACES),
    )
    old = await bookmarks.get("websites-bookmark") or Bookmark()
    mark, began, second, after = old.model_copy(), clock(), old.floor, ""
    while changes := await places.changed_since(second, after, BATCH):
        await _follow(stores, changes, clock())
        second, after = changes[-1].second, changes[-1].id
        mark.newest = max(mark.newest, second)
    if mark.newest > old.newest:
        margin = int((clock() - began + OVERLAP).total_seconds()) + 1
        mark.floor, mark.newest_seen_at = max(old.floor, mark.newest - margin), clock()
    elif began - old.newest_seen_at > OVERLAP:
        mark.floor = mark.newest + 1
    if not mark.same_as(old):
        await bookmarks.upsert([mark.id], lambda *_: mark)


async def _follow(stores: Stores, changes: list[Change], now: datetime) -> None:
    sites = await stores.sites.get_many(change.id for change in changes)
    await stores.forget([sites[c.id] for c in changes if c.document is None and c.id in sites])
    places = {
        change.id: Place.model_validate(document)
        for change in changes
        if (document := change.document)
        and (document.get("website") or change.id in sites or _has_menu_photo(document))
    }

    def follow(key: str, site: Site | None) -> Site | None:
        if site is None and not places[key].website:
            return None
        site = site or Site(id=key)
        return site if follow_place(site, places[key], now) else None

    await stores.sites.upsert_in_hand(places, sites, follow)
    # Photos that an earlier release classed as menus were never sent.
    if owing := [key for key, p in places.items() if p.owes_reading and not p.pipeline.sweep_at]:
        fresh = await stores.directory.places.get_many(owing)
        await send_owed(stores.directory, list(fresh.values()))


def _has_menu_photo(document: Document) -> bool:
    return any(photo.get("category") == MENU for photo in document.get("photos", ()))


async def _send_lost(stores: Stores, now: datetime, lost_after: timedelta) -> None:
    """What is marked as queued although the queue is empty: its sender crashed in between."""
    overdue = where(QUEUED_AT, "<=", now - lost_after)
    sites, runs = stores.sites, stores.runs.table
    is_any = await sites.first(overdue, order_by=QUEUED_AT) or await runs.first(
        overdue, order_by=QUEUED_AT
    )
    if not is_any or not await stores.directory.site_queue.is_empty():
        return
    async for page in sites.raw_pages(overdue, order_by=QUEUED_AT):
        await _send(stores, [site["id"] for site, _ in page])
    await stores.runs.send([run.id async for run in runs.scan(overdue, order_by=QUEUED_AT)])


def _queued(site: Site, now: datetime, due_by: datetime | None) -> Site | None:
    if site.due_at is None or (due_by and site.due_at > due_by):
        return None
    site.due_at, site.queued_at = None, now
    return site


async def _send(stores: Stores, ids: list[str]) -> None:
    bodies = [SiteMessage(store_id=key).model_dump_json() for key in ids]
    await stores.directory.site_queue.send(bodies)
