"""Mends the sites' schedule after the clock was set back, or none would be due for that long."""

from datetime import datetime, timedelta

from placescout_common.clock import CLOCK_SKEW, Timestamp
from placescout_common.storage.table import Record, Table, where
from placescout_websites.records import Host, Site, Stores

NOTED_EVERY = timedelta(minutes=30)


class LastLook(Record):
    id: str = "websites-last-look"
    at: Timestamp


async def rewind_if_set_back(stores: Stores, now: datetime) -> None:
    """It can be repeated, because what shows the jump is mended last."""
    looks, look = Table(stores.state, LastLook), LastLook(at=now)
    last = await looks.get(look.id)
    if last and -CLOCK_SKEW <= now - last.at < NOTED_EVERY:
        return
    if last and last.at > now:
        for field in ("dueAt", "queuedAt"):
            later = stores.sites.raw_pages(where(field, ">", now), order_by=field)
            ids = [site["id"] async for page in later for site, _ in page]
            await stores.sites.update(ids, lambda site: _rewound(site, now))
        async for hosts in stores.hosts.pages(where("freeAt", ">", now), order_by="freeAt"):
            await stores.hosts.update_in_hand(hosts, lambda host: _freed(host, now))
    await looks.upsert([look.id], lambda *_: look)


def _rewound(site: Site, now: datetime) -> Site:
    """A visit that lies ahead counts as made just now."""
    if site.due_at and site.visited_at and site.visited_at > now:
        site.due_at, site.visited_at = now + (site.due_at - site.visited_at), now
    elif site.due_at and not site.visited_at:
        site.due_at = now
    site.queued_at = site.queued_at and min(site.queued_at, now)
    return site


def _freed(host: Host, now: datetime) -> Host:
    return host.model_copy(update={"free_at": now})
