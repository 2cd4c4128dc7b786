"""Labels stored photos again. It buys no photo, and changes no stored bytes."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial

import structlog

from placescout_classifier.cores import in_order
from placescout_classifier.labelling import Labeller
from placescout_classifier.pictures import BadPicture
from placescout_common.clock import Clock
from placescout_common.directory import Directory
from placescout_common.gallery import patch_photo
from placescout_common.outbox import send_owed
from placescout_common.place import Photo, PhotoState, Place

log = structlog.get_logger()


@dataclass
class Relabelling:
    """Each photo records what labelled it, so a run that broke off is simply started again."""

    directory: Directory
    labeller: Labeller
    clock: Clock
    outcomes: Counter[str] = field(default_factory=Counter)
    """Photos that are `changed`, `unchanged` or `unreadable`, and those left alone, by reason."""
    looked_at: int = 0

    async def count_due(self) -> int:
        due = 0
        async for place in self.directory.places.scan():
            due += sum(self._exemption(photo) is None for photo in stored_photos(place))
        return due

    async def run(self, stop: asyncio.Event) -> None:
        async def places() -> AsyncIterator[Place]:
            async for place in self.directory.places.scan():
                if stop.is_set():
                    return
                if stored_photos(place):
                    yield place

        async for _ in in_order(self._relabel_shop, places()):
            pass

    def _exemption(self, photo: Photo) -> str | None:
        # A label from a thumbnail is a guess, and could put a thumbnail on show.
        if photo.thumbnail:
            return "thumbnail"
        if photo.traits is None:
            return None
        if photo.corrected:
            return "corrected"
        return "current" if self.labeller.has_labelled(photo) else None

    async def _relabel_shop(self, place: Place) -> None:
        for photo in stored_photos(place):
            if exemption := self._exemption(photo):
                self.outcomes[exemption] += 1
            else:
                place = await self._relabel(place.id, photo) or place
                self.looked_at += 1
        if place.owes_announcement:
            await send_owed(self.directory, [place])

    async def _relabel(self, place_id: str, photo: Photo) -> Place | None:
        try:
            label = await self.labeller.label(await stored_bytes(self.directory, photo.id))
        except BadPicture as error:
            log.warning("photo.unreadable", place_id=place_id, photo_id=photo.id, cause=str(error))
            self.outcomes["unreadable"] += 1
            return None
        change = partial(self.labeller.apply, label)
        place = await patch_photo(
            self.directory, place_id, photo.id, change, self.clock(), only_if=PhotoState.DONE
        )
        outcome = "unchanged" if label.category == photo.category else "changed"
        self.outcomes["corrected" if photo.corrected else outcome] += 1
        return place


def stored_photos(place: Place) -> list[Photo]:
    """A photo that came with a category is done without ever having been bought."""
    return [photo for photo in place.photos_in(PhotoState.DONE) if photo.mime_type]


async def stored_bytes(directory: Directory, photo_id: str) -> bytes:
    if (data := await directory.photos.get(photo_id)) is None:
        raise BadPicture("the picture is missing from the store")
    return data
