"""What the service remembers of each shop's site. No other service reads it."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from placescout_common.clock import NEVER, Timestamp
from placescout_common.directory import EVENTS, PLACES, STATE, Directory
from placescout_common.menu import MENUS, Menu
from placescout_common.pages import PAGES, Labels, Page
from placescout_common.place import Event, Place
from placescout_common.storage.ports import Blobs, Container, Documents
from placescout_common.storage.table import Model, Record, Table
from placescout_common.web.decisions import Decision
from placescout_common.web.problems import Problem
from placescout_common.web.runs import RAW_PAGES, Runs
from placescout_websites.batching import batched, batched_queue
from placescout_websites.delta import digest
from placescout_websites.reading import Item
from placescout_websites.scope import Scope

SITES = Container("Sites", indexes=(("dueAt",), ("queuedAt",), ("scope.host",), ("freeAt",)))

HOST_PREFIX = "host:"

Kind = Literal["manual", "html", "pdf", "picture", "sitemap"]


def page_id(place_id: str | None, name: str) -> str:
    return digest(f"{place_id or ''} {name}")


class Known(Model):
    """All that a later visit needs of a document that has not changed."""

    url: str
    """After redirects."""
    kind: Kind = "html"
    confirmed_at: Timestamp
    received_at: Timestamp = NEVER
    """When its bytes last came, and not just a 304."""
    version: int = 0
    etag: str | None = None
    last_modified: str | None = None
    content_hash: str = ""
    signature: str = ""
    problem: Problem | None = None
    """Why these bytes cannot be read."""
    scanned_pages: int = 0
    """Those of a PDF that were left out for want of OCR."""
    is_indexed: bool = False
    is_duplicate: bool = False
    links: dict[str, int] = {}
    """With their priorities."""
    pictures: list[str] = []
    items: list[Item] = []
    labels: Labels | None = None
    """Set if a run on request brought it. It then stays, linked or not."""
    title: str | None = None
    """The one that such a run gave it."""


class Site(Record):
    """Its id is the shop's."""

    website: str | None = None
    is_tended: bool = True
    scope: Scope | None = None
    due_at: Timestamp | None = None
    """Null while it is queued, and if there is nothing to visit."""
    queued_at: Timestamp | None = None
    visited_at: Timestamp | None = None
    visited_website: str | None = None
    unfinished_since: Timestamp | None = None
    interval: timedelta | None = None
    failures: int = 0
    problem: Problem | None = None
    """Of the start page."""
    documents: dict[str, Known] = {}
    withdrawn: list[str] = []
    """Addresses that the operator has retired."""
    photos: dict[str, Known] = {}
    """The menu photos that have been read, by id."""
    menu_digest: str | None = None
    """Of the menu that the shop was last announced with."""
    decisions: list[Decision] = []


class Host(Record):
    """Whose turn it is at a host, among all replicas. It lies in `Sites`, under `HOST_PREFIX`."""

    holder: str | None = None
    held_until: Timestamp = NEVER
    free_at: Timestamp = NEVER
    day: str = ""
    requests: int = 0


@dataclass(frozen=True)
class Stores:
    directory: Directory
    sites: Table[Site]
    hosts: Table[Host]
    pages: Table[Page]
    menus: Table[Menu]
    runs: Runs
    raw_pages: Blobs
    state: Documents

    @classmethod
    async def open(cls, directory: Directory) -> "Stores":
        backend = directory.backend
        sites, pages, menus, places, events = [
            batched(await backend.documents(one)) for one in (SITES, PAGES, MENUS, PLACES, EVENTS)
        ]
        return cls(
            replace(
                directory,
                places=Table(places, Place),
                events=Table(events, Event),
                photo_queue=batched_queue(directory.photo_queue),
                shop_queue=batched_queue(directory.shop_queue),
            ),
            Table(sites, Site),
            Table(sites, Host),
            Table(pages, Page),
            Table(menus, Menu),
            await Runs.open(directory),
            await backend.blobs(RAW_PAGES),
            await backend.documents(STATE),
        )

    async def forget(self, sites: list[Site]) -> None:
        """Of shops that were deleted."""
        await self.pages.delete(page_id(site.id, url) for site in sites for url in site.documents)
        await self.menus.delete(site.id for site in sites)
        await self.sites.delete(site.id for site in sites)


async def forget_unnamed_hosts(directory: Directory) -> None:
    """Those that no shop's site is at, since the name of a host tells of the shop that had it."""
    table = Table(await directory.backend.documents(SITES), Record)
    hosts, named = set[str](), set[str]()
    async for page in table.raw_pages():
        for document, _ in page:
            if scope := document.get("scope"):
                named.add(HOST_PREFIX + scope["host"])
            elif document["id"].startswith(HOST_PREFIX):
                hosts.add(document["id"])
    await table.delete(hosts - named)
