"""Chooses a shop's best pictures of food, and makes them small enough to send."""

import asyncio
import io
from collections.abc import Iterable

import structlog
from PIL import Image, ImageOps

from placescout_common.place import DISCARD, Photo, PhotoState, Place
from placescout_common.storage.ports import Blobs

SIDE = 512
"""One tile, which is the least that a picture is billed as."""
FOOD = "food"

log = structlog.get_logger()


def food_photos(place: Place) -> list[str]:
    """Best first. Never a duplicate or a discarded one."""
    best = place.best_photos.food if place.best_photos else None
    merits = {
        photo.id: (photo.id != best, -merit, photo.id)
        for photo in place.photos_in(PhotoState.DONE)
        if not (photo.duplicate_of or photo.thumbnail or photo.category == DISCARD)
        and (merit := _merit(photo)) is not None
    }
    return sorted(merits, key=merits.__getitem__)


def _merit(photo: Photo) -> float | None:
    if photo.traits:
        return photo.traits.food.get(photo.category)
    return 0 if photo.category == FOOD else None


async def load_jpegs(blobs: Blobs, photo_ids: Iterable[str]) -> dict[str, bytes]:
    """A photo that is lost or damaged is left out."""
    jpegs = {}
    for photo_id in photo_ids:
        data = await blobs.get(photo_id)
        try:
            jpegs[photo_id] = await asyncio.to_thread(_reduced, data or b"")
        except OSError:
            log.warning("analyzer.photo_unreadable", photo_id=photo_id)
    return jpegs


def _reduced(data: bytes) -> bytes:
    """Upright, and without the original's metadata."""
    original = Image.open(io.BytesIO(data))
    original.thumbnail((SIDE, SIDE))
    image = ImageOps.exif_transpose(original).convert("RGB")
    image.info.clear()
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=80)
    return jpeg.getvalue()
