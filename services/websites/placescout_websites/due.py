"""Finds the shops whose sites are due, and puts each on the queue once."""

from contextlib import suppress
from datetime import datetime, timedelta

import structlog
from pydantic import ValidationError

from placescout_common.clock import NEVER, Clock
from placescout_common.directory import PLACES
from placescout_common.messages import SiteMessage
from placescout_common.outbox import send_owed
from placescout_common.place import MENU, Place
from placescout_common.storage.following import Position, follow
from placescout_common.storage.ports import Change, Document
from placescout_common.storage.table import BATCH, Record, Table, batches, where
from placescout_common.web.problems import NotRead
from placescout_websites.records import Site, Stores
from placescout_websites.rewinding import rewind_if_set_back
from placescout_websites.scope import Owner, Scope, normalised

DUE_AT = "dueAt"
QUEUED_AT = "queuedAt"
LOST_AFTER = timedelta(minutes=30)

log = structlog.get_logger()


class Bookmark(Record):
    """How far the changes of `Places` have been followed."""

    id: str = "websites-bookmark"
    position: Position = Position()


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
    await rewind_if_set_back(stores, now)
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
    mark = await bookmarks.get("websites-bookmark") or Bookmark()
    start = mark.position
    async for changes, position in follow(places, start, lambda: clock().timestamp(), BATCH):
        await _follow(stores, changes, clock())
        mark.position = position
    if mark.position != start:
        await bookmarks.upsert([mark.id], lambda *_: mark)


async def _follow(stores: Stores, changes: list[Change], now: datetime) -> None:
    sites = await stores.sites.get_many(change.id for change in changes)
    await stores.forget([sites[c.id] for c in changes if c.document is None and c.id in sites])
    places = {
        change.id: place
        for change in changes
        if (document := change.document)
        and (document.get("website") or change.id in sites or _may_have_menu_photo(document))
        and (place := _readable(document))
    }

    def updated(key: str, site: Site | None) -> Site | None:
        if site is None and not places[key].website:
            return None
        site = site or Site(id=key)
        return site if follow_place(site, places[key], now) else None

    await stores.sites.upsert_in_hand(places, sites, updated)
    # Photos that an earlier release classed as menus were never sent.
    if owing := [key for key, p in places.items() if p.owes_reading and not p.pipeline.sweep_at]:
        fresh = await stores.directory.places.get_many(owing)
        await send_owed(stores.directory, list(fresh.values()))


def _may_have_menu_photo(document: Document) -> bool:
    """Spares most shops without a website from being validated."""
    photos = document.get("photos")
    return isinstance(photos, list) and any(
        isinstance(photo, dict) and photo.get("category") == MENU for photo in photos
    )


def _readable(document: Document) -> Place | None:
    try:
        return Place.model_validate(document)
    except ValidationError:
        # Only another program can have stored it. It is followed again once it is mended.
        log.warning("websites.unreadable_place", place_id=document.get("id"))
        return None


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
