"""Merges what a source says into a stored shop, and keeps what other writers own."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from pydantic.alias_generators import to_camel
from pydantic_core import to_jsonable_python

from placescout_common.place import Event, EventKind, FieldChange, Photo, PhotoState, Place, Status

MAX_PHOTOS = 30


@dataclass
class Facts:
    """What one reply says. A field that was not asked for, or is malformed, is not in here."""

    id: str
    fields: dict[str, Any] = field(default_factory=dict)
    photos: list[Photo] | None = None
    malformed: list[str] = field(default_factory=list)

    @property
    def position(self) -> tuple[float, float] | None:
        if "latitude" not in self.fields:
            return None
        return self.fields["latitude"], self.fields["longitude"]


def create(facts: Facts, source: str, now: datetime, *, is_opening: bool) -> Place:
    place = Place(
        id=facts.id,
        source=source,
        photos=facts.photos or [],
        first_seen_at=now,
        last_updated=now,
        fetched_at=now,
        **facts.fields,
    )
    if place.status != Status.OPEN:
        place.closed_at = now
    _revise(place, now, EventKind.OPENED if is_opening and place.status.in_business else None, {})
    return place


def merge(place: Place, facts: Facts, now: datetime) -> Place:
    """Change `place` in place. If nothing differs, it owes nothing and keeps `last_updated`."""
    was = place.status
    changes: dict[str, FieldChange] = {}
    for name, value in facts.fields.items():
        old = getattr(place, name)
        new = _with_unknown_fields(value, old)
        if not _same(old, new):
            setattr(place, name, new)
            changes[to_camel(name)] = FieldChange(
                old=to_jsonable_python(old), new=to_jsonable_python(new)
            )
    if place.status != was and (was.in_business or place.status == Status.OPEN):
        place.closed_at = None if place.status == Status.OPEN else now

    photo_ids = [photo.id for photo in place.photos]
    if facts.photos is not None:
        place.photos = _merge_photos(place.photos, facts.photos)
    if changes or photo_ids != [photo.id for photo in place.photos]:
        _revise(place, now, _kind(was, place.status) if changes else None, changes)
    else:
        place.index_photos()
    return place


def _merge_photos(stored: list[Photo], listed: list[Photo]) -> list[Photo]:
    fresh = {photo.id: photo for photo in listed}
    kept = [photo for photo in stored if photo.id in fresh or photo.state != PhotoState.WAITING]
    for photo in kept:
        again = fresh.pop(photo.id, None)
        photo.listed = again is not None
        if again and again.download:
            photo.attribution = again.attribution
            if photo.download:
                photo.download.url = again.download.url
    return kept + list(fresh.values())[: max(0, MAX_PHOTOS - len(kept))]


def _revise(
    place: Place, now: datetime, kind: EventKind | None, changes: dict[str, FieldChange]
) -> None:
    pipeline = place.pipeline
    place.last_updated = now
    pipeline.revision += 1
    pipeline.sweep_at = now
    if kind:
        event_id = f"{place.id}:{pipeline.revision}"
        pipeline.owed_events.append(
            Event(id=event_id, place_id=place.id, kind=kind, at=now, changes=changes)
        )
    place.index_photos()


def _kind(was: Status, status: Status) -> EventKind:
    if status == was:
        return EventKind.CHANGED
    return EventKind.REOPENED if status == Status.OPEN else EventKind(status)


def _with_unknown_fields(new: object, old: object) -> object:
    if isinstance(new, BaseModel) and isinstance(old, BaseModel) and old.model_extra:
        return new.model_copy(update=old.model_extra)
    return new


def _same(old: object, new: object) -> bool:
    """The order of a list of words, such as the types, means nothing."""
    if (
        isinstance(old, list)
        and isinstance(new, list)
        and all(isinstance(w, str) for w in old + new)
    ):
        return sorted(old) == sorted(new)
    return old == new
