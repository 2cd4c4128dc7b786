"""Reads ordinary pages at once, and hands all that may take long to child processes."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from placescout_websites.reading.child import Child, Limits
from placescout_websites.reading.documents import Document, identify, read_document
from placescout_websites.reading.parsed import Parsed, Unreadable

TEXT_LIMITS = Limits(seconds=30, megabytes=1024)
OCR_LIMITS = Limits(seconds=300, megabytes=3072)
OCR_MODULES = ("rapidocr", "onnxruntime")

ORDINARY_BYTES = {"html": 250_000, "text": 30_000}
ORDINARY_TAGS = 6000
ORDINARY_MARKS = 6000
PRICE_MARKS = b",", b".", b"$", "€".encode(), b"&euro"
ORDINARY_COPIES = 100_000_000
BYTES_A_NODE = 200
FORMATTING = re.compile(
    rb"""<(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u|(a))(?=[\s/>])
         (?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+""",
    re.VERBOSE | re.IGNORECASE,
)


def has_ocr() -> bool:
    return all(map(find_spec, OCR_MODULES))


class Reader:
    """Scans have a process of their own, so that no other document waits for one."""

    def __init__(self, text_limits: Limits = TEXT_LIMITS) -> None:
        self._text, self._scans = Child(text_limits), Child(OCR_LIMITS)
        self._has_ocr = has_ocr()

    async def read(
        self, data: bytes, media_type: str | None, url: str, charset: str | None = None
    ) -> Parsed:
        """Raises `Unreadable`."""
        document = identify(data, media_type, url, charset)
        if _is_ordinary(document):
            return read_document(document)
        if document.format != "picture":
            parsed = await self._text.read(document)
            if not parsed.scanned_pages or (parsed.items and not self._has_ocr):
                return parsed
        if not self._has_ocr:
            raise Unreadable("needs_ocr", "It is a picture or a scan, which needs the extra `ocr`.")
        return await self._scans.read(document, with_ocr=True)

    async def close(self) -> None:
        await self._text.close()
        await self._scans.close()


@asynccontextmanager
async def open_reader(text_limits: Limits = TEXT_LIMITS) -> AsyncIterator[Reader]:
    reader = Reader(text_limits)
    try:
        yield reader
    finally:
        await reader.close()


def _is_ordinary(document: Document) -> bool:
    """Whether it is small enough to be read in a moment, whatever it holds."""
    data = document.data
    if len(data) > ORDINARY_BYTES.get(document.format, -1) or b"\0" in data:
        return False
    tags = data.count(b"<")
    if tags > ORDINARY_TAGS or sum(map(data.count, PRICE_MARKS)) > ORDINARY_MARKS:
        return False
    # HTML's rules copy each formatting element that is left open into every later paragraph.
    sizes = [(match[1], len(match[0]) + BYTES_A_NODE) for match in FORMATTING.finditer(data)]
    link = max((size for is_link, size in sizes if is_link), default=0)
    return tags * (link + sum(size for is_link, size in sizes if not is_link)) <= ORDINARY_COPIES
