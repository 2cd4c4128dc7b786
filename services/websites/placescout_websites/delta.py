"""Tells a changed document from one that only looks changed, and cuts text into chunks."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from placescout_websites.reading import Parsed

CHUNK_CHARACTERS = 500
MOST_CHUNKS = 200
VOLATILE = re.compile(r"\d(?:\d?\.\d\d?\.\d{2,4}|\d{3}-\d\d-\d\d|\d?:\d\d:\d\d|\d{3,})")
"""Dates, times with seconds, years and counters."""
MONEY = re.compile(r"[€$£¥₺₫đ]|\b(?:eur|euro|chf|kr|tl|kč|zł|ft|vnd)\b|\d,[\d-]", re.IGNORECASE)


def digest(data: bytes | str) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()[:32]


def signature(page: Parsed) -> str:
    """The same for near-duplicates, which differ in markup, order, dates and counters alone.

    A measure of similarity would pass a new dish or price in a long page. This passes no word.
    """
    blocks = {
        VOLATILE.sub("#", block) if VOLATILE.search(block) and not MONEY.search(block) else block
        for block in page.blocks
    }
    prices = (f"{item.name} {item.size} {item.price} {item.currency}" for item in page.items)
    return digest("\n".join([str(page.title), *sorted(blocks), *sorted(prices)]))


def chunks_of(blocks: Iterable[str]) -> list[str]:
    chunks, lines, size = [], [], 0
    for piece in _pieces(blocks):
        lines.append(piece)
        size += len(piece)
        # Ending where the text says so, an edit moves no later chunk, and none is embedded again.
        is_landmark = size > CHUNK_CHARACTERS / 3 and len(piece) % 4 == 0
        if is_landmark or size >= CHUNK_CHARACTERS:
            chunks.append("\n".join(lines))
            lines, size = [], 0
            if len(chunks) == MOST_CHUNKS:
                break
    return [*chunks, "\n".join(lines)] if lines else chunks


def _pieces(blocks: Iterable[str]) -> Iterator[str]:
    for block in blocks:
        start = 0
        while len(block) - start > CHUNK_CHARACTERS:
            space = block.rfind(" ", start + 1, start + CHUNK_CHARACTERS)
            end = space if space > 0 else start + CHUNK_CHARACTERS
            yield block[start:end].strip()
            start = end
        if rest := block[start:].strip():
            yield rest
