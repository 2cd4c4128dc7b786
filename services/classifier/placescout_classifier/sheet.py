"""A contact sheet: one HTML file that shows pictures by class, the least certain first."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import jinja2

from placescout_classifier.cores import in_order, on_a_core
from placescout_classifier.pictures import BadPicture, thumbnail
from placescout_classifier.relabelling import stored_bytes, stored_photos
from placescout_common.directory import Directory
from placescout_common.place import Attribution, Photo, Place
from placescout_common.sources import CREDITS

MOST_PER_CLASS = 1000
"""A thumbnail takes about 8 kB, and the certain ones need no look."""
FAILED = "failed"

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, ""),
    autoescape=True,
    enable_async=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Tile:
    title: str
    read: Callable[[], Awaitable[bytes]] | None = None
    confidence: float | None = None
    notes: Sequence[str] = ()
    attribution: Attribution | None = None


class Sheet:
    def __init__(self) -> None:
        self.credits: set[str] = set()
        self._tiles: defaultdict[str, list[Tile]] = defaultdict(list)
        self._totals: Counter[str] = Counter()

    def add(self, category: str, tile: Tile) -> None:
        self._totals[category] += 1
        self._tiles[category].append(tile)
        if len(self._tiles[category]) >= 2 * MOST_PER_CLASS:
            self._tiles[category] = self._least_certain(category)

    async def add_directory(self, directory: Directory) -> None:
        async for place in directory.places.scan():
            for photo in [] if place.excluded else stored_photos(place):
                read = partial(stored_bytes, directory, photo.id)
                title, notes = place.name or place.id, _notes(place, photo)
                self.add(
                    photo.category, Tile(title, read, photo.confidence, notes, photo.attribution)
                )
                if credit := CREDITS.get(place.source):
                    self.credits.add(credit.text)

    async def write(self, file: BinaryIO) -> None:
        page = _TEMPLATES.get_template("sheet.html").generate_async(
            totals=sorted(self._totals.items(), key=lambda pair: (pair[0] == FAILED, pair[0])),
            most=MOST_PER_CLASS,
            credits=sorted(self.credits),
            pictured=lambda category: in_order(_pictured, self._shown(category)),
        )
        async for text in page:
            file.write(text.encode(errors="replace"))  # A file's name need not be valid text.

    def _least_certain(self, category: str) -> list[Tile]:
        """What the operator has decided has no confidence, and comes last."""
        tiles = self._tiles[category]
        return sorted(tiles, key=lambda t: (t.confidence is None, t.confidence))[:MOST_PER_CLASS]

    async def _shown(self, category: str) -> AsyncIterator[Tile]:
        for tile in self._least_certain(category):
            yield tile


async def _pictured(tile: Tile) -> tuple[Tile, str | None, str | None]:
    """The tile with its thumbnail in base64, or with the reason why it has none."""
    try:
        jpeg = await on_a_core(thumbnail, await tile.read()) if tile.read else None
    except BadPicture as error:
        return tile, None, str(error)
    return tile, b64encode(jpeg).decode() if jpeg else None, None


def _notes(place: Place, photo: Photo) -> list[str]:
    best = place.best_photos
    applies = {
        "best food": best and best.food == photo.id,
        "best storefront": best and best.storefront == photo.id,
        "duplicate": photo.duplicate_of,
        "corrected": photo.corrected,
        "thumbnail only": photo.thumbnail,
    }
    return [note for note, holds in applies.items() if holds]
