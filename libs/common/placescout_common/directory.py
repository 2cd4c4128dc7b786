"""The stores of a directory that more than one service uses."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import Field

from placescout_common.analysis import NO_ANALYSIS
from placescout_common.clock import Timestamp, is_awaited
from placescout_common.place import Event, Place
from placescout_common.storage.ports import (
    Backend,
    Blobs,
    Container,
    DeadLetter,
    NotPermitted,
    Queue,
)
from placescout_common.storage.table import Record, Table

PLACES = Container(
    "Places",
    indexes=(
        ("status", "excluded"),
        ("source", "status", "excluded"),
        ("latitude", "longitude"),
        ("pipeline.sweepAt",),
        ("pipeline.queuedAt",),
        ("pipeline.photosQueued",),
        ("pipeline.photosWaiting",),
        ("pipeline.photosTaken",),
    ),
    tombstones=True,
)
EVENTS = Container("Events", indexes=(("at",),), tombstones=True)
STATE = Container("State")
LONGEST_HOLD = timedelta(hours=25)
"""A quota day, on which summer time ends."""


class PhotoHold(Record):
    """A classifier asks for no more photos for a while, so that it can scale to zero."""

    id: str = "photo-hold"
    until: Timestamp


class CrawlRequest(Record):
    """An operator's "crawl now", until a running crawler has acted on it."""

    id: str = "crawl-request"
    at: Timestamp


class Epoch(Record):
    """A read model that was built under another token is built anew."""

    id: str = "epoch"
    token: str = Field(default_factory=lambda: secrets.token_hex(8))


@dataclass(frozen=True)
class Directory:
    backend: Backend
    places: Table[Place]
    events: Table[Event]
    photo_queue: Queue
    shop_queue: Queue
    site_queue: Queue
    photos: Blobs
    _holds: Table[PhotoHold]
    _requests: Table[CrawlRequest]
    _epochs: Table[Epoch]

    @classmethod
    async def open(cls, backend: Backend) -> "Directory":
        state = await backend.documents(STATE)
        return cls(
            backend=backend,
            places=Table(await backend.documents(PLACES), Place),
            events=Table(await backend.documents(EVENTS), Event),
            photo_queue=await backend.queue("places"),
            shop_queue=await backend.queue("classified-images", keep=timedelta(days=14)),
            site_queue=await backend.queue("websites"),
            photos=await backend.blobs("photos"),
            _holds=Table(state, PhotoHold),
            _requests=Table(state, CrawlRequest),
            _epochs=Table(state, Epoch),
        )

    async def dead_letters(self, ids: Collection[str] | None = None) -> dict[str, list[DeadLetter]]:
        """By queue. Without ids, all but those of the user's own consumer."""
        analyses: list[DeadLetter] = []
        with suppress(NotPermitted):  # Only the analyzer needs the right to read this queue.
            analyses = await self.shop_queue.dead_letters()
        found = {
            "places": await self.photo_queue.dead_letters(),
            "websites": await self.site_queue.dead_letters(),
            "classified-images": [one for one in analyses if one.reason.startswith(NO_ANALYSIS)],
        }
        return {q: [one for one in found[q] if ids is None or one.id in ids] for q in found}

    async def hold_photos(self, until: datetime) -> None:
        await self._holds.upsert(["photo-hold"], lambda *_: PhotoHold(until=until))

    async def photos_are_held(self, now: datetime) -> bool:
        hold = await self._holds.get("photo-hold")
        return hold is not None and is_awaited(hold.until, now, LONGEST_HOLD)

    async def request_crawl(self, now: datetime) -> None:
        await self._requests.add([CrawlRequest(at=now)])

    async def crawl_request(self) -> CrawlRequest | None:
        return await self._requests.get("crawl-request")

    async def settle_crawl_request(self) -> None:
        await self._requests.delete(["crawl-request"])

    async def epoch(self) -> str:
        while (epoch := await self._epochs.get("epoch")) is None:
            await self._epochs.add([Epoch()])
        return epoch.token

    async def begin_epoch(self) -> None:
        await self._epochs.upsert(["epoch"], lambda *_: Epoch())
