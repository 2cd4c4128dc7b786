"""Gets the bytes of a photo on a shop's own site, for nothing and through the guard."""

import asyncio
from weakref import WeakValueDictionary

from placescout_classifier.pictures import MAX_BYTES
from placescout_common.storage.ports import Blobs
from placescout_common.web.fetcher import Fetcher, Limits
from placescout_common.web.guard import web_url

LIMITS = Limits(MAX_BYTES, ("image/jpeg", "image/png", "image/webp"))
LEAST_PIXELS = 200 * 200
"""A smaller picture is an icon or a logo."""


class SiteSupply:
    def __init__(self, photos: Blobs, fetcher: Fetcher) -> None:
        self._photos, self._fetcher = photos, fetcher
        self._hosts: WeakValueDictionary[str | None, asyncio.Lock] = WeakValueDictionary()

    async def bytes_of(self, photo_id: str, address: str) -> bytes:
        """Raises `NotRead`. The websites service has checked the address against robots.txt."""
        if (data := await self._photos.get(photo_id)) is None:
            url = web_url(address)
            async with self._hosts.setdefault(url.host, asyncio.Lock()):
                data = (await self._fetcher.get(url, LIMITS)).body or b""
            await self._photos.put(photo_id, data)
        return data
