"""Deals with one message on `places`: download, store, classify, patch, announce."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

import structlog
from prometheus_client import Counter as CounterMetric
from pydantic import ValidationError

from placescout_classifier.cores import on_a_core
from placescout_classifier.labelling import Label, Labeller, PictureRefused, QuotaSpent
from placescout_classifier.patch import moved_to
from placescout_classifier.pictures import BadPicture, thumbnail
from placescout_classifier.site_supply import LEAST_PIXELS, SiteSupply
from placescout_classifier.supply import Supply, Withdrawn
from placescout_common.clock import NEVER, Clock, is_awaited, next_quota_day, stamp
from placescout_common.directory import LONGEST_HOLD, Directory
from placescout_common.errors import BadInput, Outage, Paused
from placescout_common.gallery import patch_photo
from placescout_common.google.errors import DayQuotaSpent
from placescout_common.messages import PhotoMessage
from placescout_common.outbox import send_owed
from placescout_common.place import DISCARD, UNCATEGORIZED, Claim, Photo, PhotoState, Place
from placescout_common.storage.ports import Delivery
from placescout_common.web.problems import NotRead
from placescout_common.worker import Poison

CLAIM_TIME = timedelta(minutes=10)
MOST_POSTPONEMENTS = 8
"""After these a photo goes back to waiting, so that a long outage blocks no shop."""
LASTING_TROUBLE = timedelta(minutes=30)
"""After this long without a success all photos go back to waiting, and are held for `HOLD`."""
HOLD = timedelta(hours=6)

PHOTOS = CounterMetric("classifier_photos", "Photos by what became of them", ["outcome"])

log = structlog.get_logger()


@dataclass
class Classifier:
    directory: Directory
    supply: Supply | None
    """None for a directory that is not Google's."""
    labeller: Labeller
    clock: Clock
    site_supply: SiteSupply | None = None
    outcomes: Counter[str] = field(default_factory=Counter)
    """Photos by category, and those `waiting` again, `withdrawn`, `unusable` or `failed`."""
    paused: Paused | None = None
    """Why the last photo was set back to waiting."""
    _failing_since: datetime | None = None
    _held_until: datetime = NEVER

    async def handle(self, delivery: Delivery) -> None:
        try:
            message = PhotoMessage.model_validate_json(delivery.body)
        except ValidationError:
            raise Poison("The message is not JSON with storeId, photoId and url.") from None
        place = await self._claim(message, delivery)
        if place is None:
            await self._finish_interrupted(message, delivery)
            return
        photo = place.photo(message.photo_id)
        assert photo is not None
        try:
            await self._classify(message, place, photo)
        except PictureRefused as error:
            raise Poison(str(error)) from error
        except BadPicture as error:
            if self.supply:
                self.supply.fuse.wasted(error)
            # Without the junk, a requeued message fetches the picture anew.
            await self.directory.photos.delete(message.photo_id)
            raise Poison(f"The download is no usable picture: {error}") from error
        except Withdrawn:
            await self._end(message, lambda _: None, "withdrawn")
        except Paused as paused:
            self.paused = paused
            if isinstance(paused, DayQuotaSpent):
                await self._hold(next_quota_day(self.clock()))
            elif isinstance(paused, QuotaSpent):
                await self._hold(self.clock() + HOLD)
            await self._end(message, moved_to(PhotoState.WAITING), "waiting")
        except (Outage, BadInput):
            self._failing_since = min(self._failing_since or self.clock(), self.clock())
            if self.clock() - self._failing_since >= LASTING_TROUBLE:
                await self._hold(self.clock() + HOLD)
            elif delivery.postponements < MOST_POSTPONEMENTS:
                raise
            await self._end(message, moved_to(PhotoState.WAITING), "waiting")

    async def give_up(self, delivery: Delivery, reason: str) -> None:
        """Mark the photo of a poison message as failed, so that it no longer blocks its shop."""
        try:
            message = PhotoMessage.model_validate_json(delivery.body)
        except ValidationError:
            return
        await self._end(message, moved_to(PhotoState.FAILED, reason[:500]), "failed")

    async def _hold(self, until: datetime) -> None:
        if not is_awaited(self._held_until, self.clock(), LONGEST_HOLD):
            self._held_until = until
            log.warning("photos.held", until=stamp(until))
            await self.directory.hold_photos(until)

    async def _claim(self, message: PhotoMessage, delivery: Delivery) -> Place | None:
        """The shop, if the photo is queued and no other copy of the message is seeing to it."""
        now = self.clock()

        def claim(place: Place) -> Place | None:
            photo = place.photo(message.photo_id)
            if photo is None or photo.state != PhotoState.QUEUED:
                return None
            if photo.download:
                held = photo.download.claim
                if (
                    held
                    and held.message_id != delivery.id
                    and is_awaited(held.until, now, CLAIM_TIME)
                ):
                    return None
                photo.download.claim = Claim(message_id=delivery.id, until=now + CLAIM_TIME)
            return place

        claimed = await self.directory.places.update([message.store_id], claim)
        return claimed.get(message.store_id)

    async def _classify(self, message: PhotoMessage, place: Place, photo: Photo) -> None:
        if photo.category != UNCATEGORIZED:
            await self._end(message, _done, "skipped")
            return
        await self.labeller.model.check()
        if photo.source_url and self.site_supply:
            label = await self._label_from_site(message, self.site_supply, photo.source_url)
        elif self.supply and not photo.source_url:
            label = await self.labeller.label(await self.supply.bytes_of(place, photo))
            self.supply.fuse.paid_off()
        else:
            label = None
            await self._end(message, moved_to(PhotoState.WAITING), "waiting")
        if label:
            self._failing_since = None
            await self._end(message, partial(self._labelled, label), label.category)

    async def _label_from_site(
        self, message: PhotoMessage, supply: SiteSupply, url: str
    ) -> Label | None:
        """A site's faults are everyday: they make no dead letter, and hold up no other photo."""
        try:
            label = await self.labeller.label(await supply.bytes_of(message.photo_id, url))
            if label.traits.pixels >= LEAST_PIXELS:
                return label
            change = moved_to(PhotoState.FAILED, "It is too small to be a photo.")
        except BadPicture as error:
            change = moved_to(PhotoState.FAILED, f"It is no usable picture: {error}"[:500])
        except NotRead as error:
            state = PhotoState.WAITING if error.problem.may_pass else PhotoState.FAILED
            change = moved_to(state, f"{error.problem}: {error}")
        await self.directory.photos.delete(message.photo_id)
        await self._end(message, change, "unusable")
        return None

    def _labelled(self, label: Label, photo: Photo) -> Photo:
        self.labeller.apply(label, photo)
        if label.category == DISCARD and self.labeller.classes.shrink_discarded:
            photo.thumbnail, photo.mime_type = True, "image/jpeg"
        return _done(photo)

    async def _end(
        self, message: PhotoMessage, change: Callable[[Photo], Photo | None], outcome: str
    ) -> None:
        place = await patch_photo(
            self.directory, message.store_id, message.photo_id, change, self.clock()
        )
        if place is None:
            return
        self.outcomes[outcome] += 1
        PHOTOS.labels(outcome).inc()
        log.debug("photo.ended", place_id=message.store_id, outcome=outcome)
        await self._follow_up(place, message.photo_id)

    async def _finish_interrupted(self, message: PhotoMessage, delivery: Delivery) -> None:
        """A repeated copy needs nothing. The same message again may have broken off midway."""
        place = await self.directory.places.get(message.store_id)
        if place is None:
            raise Poison(f"There is no shop {message.store_id[:100]!r}.")
        if delivery.deliveries == 1 and not delivery.postponements:
            return
        await self._follow_up(place, message.photo_id)
        if (photo := place.photo(message.photo_id)) and photo.failure:
            raise Poison(photo.failure)

    async def _follow_up(self, place: Place, photo_id: str) -> None:
        """After the patch, so that a retry never classifies a thumbnail."""
        photo, blobs = place.photo(photo_id), self.directory.photos
        if photo and photo.thumbnail and (data := await blobs.get(photo_id)):
            await blobs.put(photo_id, await on_a_core(thumbnail, data))
        if place.owes_announcement:
            await send_owed(self.directory, [place])


def _done(photo: Photo) -> Photo:
    photo.state, photo.download = PhotoState.DONE, None
    return photo
