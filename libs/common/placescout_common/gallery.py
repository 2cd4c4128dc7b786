"""Changes a shop's photos atomically, and keeps its duplicates and best pictures in step."""

from base64 import b64decode
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from placescout_common.directory import Directory
from placescout_common.outbox import send_owed
from placescout_common.place import MENU, BestPhotos, Photo, PhotoState, Place, Traits

SWEEP_GRACE = timedelta(minutes=2)
"""How long the crawler leaves an announcement to the writer that owes it."""
NEAR_BITS = 24
"""Of a fingerprint's 256 bits, at most so many differ between copies of a picture."""
LEAST_STOREFRONT = 0.5
"""Below this a picture is more likely an interior, and a shop is better off with none."""


class _Measured(NamedTuple):
    photo: Photo
    traits: Traits


def arrange(place: Place) -> None:
    """Mark duplicates and choose the best pictures, by nothing but the photos as they are now."""
    measured = [_Measured(p, p.traits) for p in place.photos_in(PhotoState.DONE) if p.traits]
    # Of several copies, the largest counts as the original.
    measured.sort(key=lambda each: (each.photo.thumbnail, -each.traits.pixels, each.photo.id))
    originals: list[_Measured] = []
    for each in measured:
        each.photo.duplicate_of = next((o.photo.id for o in originals if _alike(o, each)), None)
        if each.photo.duplicate_of is None:
            originals.append(each)
    whole = [each for each in originals if not each.photo.thumbnail]
    food = _best(whole, lambda traits: traits.food, 0)
    storefront = _best(whole, lambda traits: traits.storefront, LEAST_STOREFRONT)
    best = place.best_photos or BestPhotos()
    best.food, best.storefront = food, storefront
    place.best_photos = best if food or storefront else None


def _alike(one: _Measured, other: _Measured) -> bool:
    """Only within a class, so that a discarded photo never stands for one that is shown."""
    if one.photo.category != other.photo.category:
        return False
    if one.photo.category == MENU:  # The pages of one menu have much the same fingerprint.
        return one.traits.digest == other.traits.digest
    first, second = (int.from_bytes(b64decode(each.traits.fingerprint)) for each in (one, other))
    return (first ^ second).bit_count() <= NEAR_BITS


def _best(
    photos: Sequence[_Measured], scores: Callable[[Traits], dict[str, float]], least: float
) -> str | None:
    merits = {
        photo.id: score * (1 if photo.corrected else photo.confidence or 0)
        for photo, traits in photos
        if (score := scores(traits).get(photo.category)) is not None and score >= least
    }
    return max(merits, key=merits.__getitem__, default=None)


async def patch_photo(
    directory: Directory,
    place_id: str,
    photo_id: str,
    change: Callable[[Photo], Photo | None],
    now: datetime,
    *,
    only_if: PhotoState = PhotoState.QUEUED,
) -> Place | None:
    """Replace the photo by what `change` makes of it, or drop it if that is None.

    Returns the shop as written, so of racing patches only the last one sees it complete.
    Returns None, and writes nothing, if the photo is gone or in another state.
    """

    def apply(place: Place) -> Place | None:
        photo = place.photo(photo_id)
        if photo is None or photo.state != only_if:
            return None
        index, label = place.photos.index(photo), _label(photo)
        changed = change(photo)
        place.photos[index : index + 1] = [changed] if changed else []
        if changed and changed.state == PhotoState.DONE:
            arrange(place)
            if _label(changed) != label:
                place.pipeline.revision += 1
        if changed and changed.state == PhotoState.QUEUED:
            place.pipeline.queued_at = place.pipeline.queued_at or now
        place.index_photos()
        if place.owes_announcement:
            place.pipeline.sweep_at = now + SWEEP_GRACE
        return place

    return (await directory.places.update([place_id], apply)).get(place_id)


def _label(photo: Photo) -> tuple[PhotoState, str, bool]:
    """What a shop is announced for."""
    return photo.state, photo.category, photo.corrected


async def correct_photo(
    directory: Directory, place_id: str, photo_id: str, category: str, now: datetime
) -> Place | None:
    """Give a done photo the operator's category; None if there is no such photo. Its bytes stay."""

    def correct(photo: Photo) -> Photo:
        photo.category, photo.corrected, photo.confidence = category, True, None
        return photo

    place = await patch_photo(directory, place_id, photo_id, correct, now, only_if=PhotoState.DONE)
    if place and place.owes_announcement:
        await send_owed(directory, [place])
    return place
