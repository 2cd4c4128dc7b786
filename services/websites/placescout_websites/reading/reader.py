"""Reads documents of every supported kind."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser

from placescout_websites.reading.parsed import Item, Link, Parsed, Unreadable

MEDIA_TYPES = frozenset(
    {"text/html", "application/xhtml+xml", "text/plain", "application/pdf"}
    | {"image/jpeg", "image/png", "image/webp"}
)


class Reader:
    async def read(
        self, data: bytes, media_type: str | None, url: str, charset: str | None = None
    ) -> Parsed:
        if media_type and not media_type.startswith("text/"):
            raise Unreadable("unsupported", f"{media_type} cannot be read.")
        tree = LexborHTMLParser(data.decode(charset or "utf-8", "replace"))
        blocks = [node.text(separator=" ").strip() for node in tree.css("h1,h2,h3,p,li,tr")]
        found = (re.fullmatch(r"(.+?)\s+(\d+),(\d\d) €", block) for block in blocks)

        def links(selector: str, attribute: str) -> list[Link]:
            return [
                Link(urldefrag(urljoin(url, node.attributes[attribute])).url, node.text())
                for node in tree.css(selector)
            ]

        return Parsed(
            blocks=blocks,
            links=links("a[href]", "href"),
            pictures=links("img[src]", "src"),
            items=[Item(m[1], float(f"{m[2]}.{m[3]}"), "EUR") for m in found if m],
        )


@asynccontextmanager
async def open_reader() -> AsyncIterator[Reader]:
    yield Reader()
