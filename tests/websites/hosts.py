"""Shops' sites on loopback, and the websites service as the command line wires it."""

import asyncio
import time
import zlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from aiohttp import web

from placescout.wiring import Wiring
from placescout.wiring.sites import one_pass
from placescout_common.merge import Facts, merge
from placescout_common.outbox import send_owed
from placescout_simulator.server import Server
from placescout_websites.service import Websites
from tests.places import make_place
from tests.rig import FakeClock, take_all

SIDES = {"Lahmacun": 5, "Falafel Teller": 9.5, "Pommes": 3.5, "Ayran": 2}


def page(*links, text="Willkommen bei uns.", title="Ali Baba", extra=""):
    anchors = "".join(f'<li><a href="{link}">Seite</a></li>' for link in links)
    return f"<html><title>{title}</title><ul>{anchors}</ul><p>{text}</p>{extra}</html>"


def menu(price, *links, dish="Döner Kebab", sides=SIDES, **parts):
    dishes = ({dish: price} if price else {}) | sides
    rows = "".join(
        f"<tr><td>{name}</td><td>{f'{cost:.2f}'.replace('.', ',')} €</td></tr>"
        for name, cost in dishes.items()
    )
    parts["extra"] = f"<h2>Speisekarte</h2><table>{rows}</table>{parts.get('extra', '')}"
    return page(*links, **parts)


def shop_site(price=7.5):
    return {"/": page("/kontakt", "/speisekarte"), "/speisekarte": menu(price), "/kontakt": page()}


def redirect(to):
    async def answer(_):
        return web.Response(status=302, headers={"Location": to})

    return answer


class Asked(NamedTuple):
    path: str
    headers: dict
    at: float


class Host(Server):
    """`files` holds, by path, a text, bytes, a status or a handler. `*` answers for all others."""

    def __init__(self, files):
        self.files, self.asked, self.has_etags = dict(files), [], True
        application = web.Application()
        application.router.add_get("/{path:.*}", self._answer)
        super().__init__(application, "127.0.0.1", 0)

    @property
    def paths(self):
        return [asked.path for asked in self.asked]

    async def _answer(self, request):
        self.asked.append(Asked(request.path_qs, dict(request.headers), time.monotonic()))
        file = self.files.get(request.path_qs, self.files.get("*", 404))
        if callable(file):
            return await file(request)
        if isinstance(file, int):
            return web.Response(status=file)
        body, kind = (file.encode(), "text/html") if isinstance(file, str) else (file, None)
        headers = {"ETag": f'"{zlib.crc32(body)}"'} if self.has_etags else {}
        if self.has_etags and request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304)
        return web.Response(body=body, content_type=kind, headers=headers)


@dataclass
class CountingEmbedder:
    profile: str = "first"
    texts: list = field(default_factory=list)

    async def embed(self, texts):
        self.texts += texts
        return [f"{self.profile}:{len(text)}" for text in texts]


@dataclass
class Town:
    wiring: Wiring
    service: Websites
    clock: FakeClock
    embedder: CountingEmbedder | None = None

    @property
    def stores(self):
        return self.service.stores

    @property
    def directory(self):
        return self.stores.directory

    async def add(self, place_id, website, name="Ali Baba", **fields):
        await self.directory.places.add([make_place(place_id, name, website=website, **fields)])

    async def change(self, place_id, **fields):
        facts = Facts(place_id, fields)
        places = self.directory.places
        changed = await places.update([place_id], lambda old: merge(old, facts, self.clock()))
        await send_owed(self.directory, list(changed.values()))

    async def visit(self, *, everything=False, **later):
        """One pass, some time later. Gives what it counted."""
        self.clock.advance(**later or {"seconds": 1})
        self.service.counts.clear()
        await one_pass(self.wiring, self.service, asyncio.Event(), everything=everything)
        assert not await self.directory.site_queue.dead_letters()
        return Counter(+self.service.counts)

    async def place(self, place_id="a"):
        return await self.directory.places.get(place_id)

    async def site(self, place_id="a"):
        return await self.stores.sites.get(place_id)

    async def price(self, place_id="a"):
        """The amount, or why there is none."""
        place = await self.place(place_id)
        return place.why_no_price or place.reference_price.amount

    async def pages(self):
        return {page.url: page async for page in self.stores.pages.scan()}

    async def searchable(self):
        return {url for url, page in (await self.pages()).items() if page.is_searchable}

    async def price_events(self):
        events = sorted([e async for e in self.directory.events.scan()], key=lambda e: e.at)
        changes = (event.changes.get("referencePrice") for event in events)
        return [(c.old and c.old["amount"], c.new and c.new["amount"]) for c in changes if c]

    async def announcements(self):
        return [message["storeId"] for message in await take_all(self.directory.shop_queue)]
