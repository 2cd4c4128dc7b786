"""Sends the messages and events that shops owe, and only then notes that they are sent."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from placescout_common.directory import Directory
from placescout_common.messages import PhotoMessage, ShopMessage, SiteMessage
from placescout_common.place import PhotoState, Place


async def send_owed(directory: Directory, places: Sequence[Place]) -> None:
    """A crash in here repeats a message with the same content; it never drops one."""
    await directory.events.add(event for place in places for event in place.pipeline.owed_events)
    await directory.photo_queue.send([body for place in places for body in _photo_messages(place)])
    await directory.shop_queue.send(
        [
            ShopMessage(store_id=place.id, revision=place.pipeline.revision).model_dump_json()
            for place in places
            if place.owes_announcement
        ]
    )
    await directory.site_queue.send(
        [SiteMessage(store_id=place.id).model_dump_json() for place in places if place.owes_reading]
    )
    sent = {place.id: _Sent.of(place) for place in places}
    await directory.places.update_in_hand(places, lambda place: _settled(place, sent[place.id]))


def owe_photos_again(place: Place, now: datetime) -> Place:
    """For a shop whose photos' messages are gone, and with them their claims."""
    queued = place.photos_in(PhotoState.QUEUED)
    for download in filter(None, (photo.download for photo in queued)):
        download.claim = None
    place.pipeline.owed_photo_ids = [photo.id for photo in queued]
    place.pipeline.sweep_at = now
    return place


class _Sent(NamedTuple):
    event_ids: set[str]
    queued_at: datetime | None
    revision: int
    menu_photo_ids: list[str] | None

    @classmethod
    def of(cls, place: Place) -> "_Sent":
        owed = place.pipeline
        revision = owed.revision if place.owes_announcement else 0
        menus = place.menu_photo_ids if place.owes_reading else None
        return cls({event.id for event in owed.owed_events}, owed.queued_at, revision, menus)


def _photo_messages(place: Place) -> list[str]:
    return [
        PhotoMessage(store_id=place.id, photo_id=photo.id, url=photo.download.url).model_dump_json()
        for photo in place.photos_in(PhotoState.QUEUED)
        if photo.download and photo.id in place.pipeline.owed_photo_ids
    ]


def _settled(place: Place, sent: _Sent) -> Place:
    """Clear what was sent, and keep whatever another writer has added since."""
    owed = place.pipeline
    owed.owed_events = [event for event in owed.owed_events if event.id not in sent.event_ids]
    if owed.queued_at == sent.queued_at or place.is_complete:
        owed.owed_photo_ids = []
    owed.announced_revision = max(owed.announced_revision, sent.revision)
    if sent.menu_photo_ids is not None:
        owed.sent_menu_photo_ids = sent.menu_photo_ids
    if not (
        owed.owed_events or owed.owed_photo_ids or place.owes_announcement or place.owes_reading
    ):
        owed.sweep_at = None
    return place
