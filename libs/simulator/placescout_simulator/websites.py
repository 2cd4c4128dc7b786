"""The sites that simulated shops name, all served at one address and told apart by `Host`."""

import re
import zlib
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

from aiohttp import web

from placescout_simulator.album import Album
from placescout_simulator.server import Server
from placescout_simulator.websites_pages import ShopSite

SHOP_HOST = re.compile(r"shop-[0-9a-f]+\.example\.com")
PHOTO = re.compile(r"/bilder/foto-(\d)\.jpg")


class WebsiteSimulator(Server):
    """A site follows from its host's name and the clock, so every copy of this serves the same."""

    def __init__(
        self, clock: Callable[[], datetime] | None = None, host: str = "127.0.0.1", port: int = 0
    ) -> None:
        self._clock = clock or (lambda: datetime.now(UTC))
        self._album = Album(None)
        self.prices: dict[str, float] = {}
        """By host: the price of a döner, in place of the one that drifts."""
        self.statuses: Counter[int] = Counter()
        application = web.Application()
        application.router.add_get("/{path:.*}", self._answer)
        super().__init__(application, host, port)

    def price_of(self, host: str) -> float | None:
        """What a döner costs by this site now, or None if a polite crawler cannot tell."""
        site = self._site(host)
        return site.price if site.shows_price else None

    def _site(self, host: str) -> ShopSite:
        return ShopSite(host, self._clock(), self.prices.get(host))

    async def _answer(self, request: web.Request) -> web.Response:
        response = await self._document(request.host, request.path)
        if isinstance(response.body, bytes) and response.status == 200:
            etag = f'"{zlib.crc32(response.body):x}"'
            if request.headers.get("If-None-Match") == etag:
                response = web.Response(status=304)
            response.headers["ETag"] = etag
        self.statuses[response.status] += 1
        return response

    async def _document(self, host: str, path: str) -> web.Response:
        if SHOP_HOST.fullmatch(host):
            site = self._site(host)
            if photo := PHOTO.fullmatch(path):
                picture = await self._album.picture(host, int(photo[1]))
                return web.Response(body=picture.content, content_type=picture.content_type)
            if path == "/robots.txt" and site.robots:
                return web.Response(text=site.robots)
            if page := site.page(path):
                return web.Response(text=page, content_type="text/html")
        return web.Response(status=404, text="There is no such page.")
