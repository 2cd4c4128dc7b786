"""Gets a photo's bytes, and pays for them once however often its message comes."""

from contextlib import suppress
from datetime import timedelta

import aiohttp
from yarl import URL

from placescout_classifier.download import DeadLink, download
from placescout_classifier.pictures import BadPicture
from placescout_common.clock import NEVER, Clock, is_awaited
from placescout_common.directory import Directory
from placescout_common.errors import Failure, Outage
from placescout_common.fuse import Fuse
from placescout_common.gallery import patch_photo
from placescout_common.google.client import GoogleClient
from placescout_common.google.errors import Rejected
from placescout_common.google.photos import photo_name, read_photos
from placescout_common.place import Download, Photo, Place
from placescout_common.worker import Poison

NAME_TRUSTED_FOR = timedelta(days=1)
"""An older name is renewed first: that is free, while a refused media call may be billed."""
MOST_LOST_LINKS = 2
WASTED_IN_A_ROW = 20
"""So many purchases without a picture are not the photos' fault, but a firewall's or the host's."""
UNANSWERED_IN_A_ROW = 3
"""So many links without an answer suggest that their host is down."""
LONGEST_STOP = timedelta(days=1)
"""Then one more link is bought, as new ones may lead to another host."""


class Withdrawn(Exception):
    """Google no longer lists the photo."""


class Supply:
    def __init__(
        self,
        directory: Directory,
        google: GoogleClient,
        session: aiohttp.ClientSession,
        clock: Clock,
    ) -> None:
        self._directory = directory
        self._google = google
        self._session = session
        self._clock = clock
        self._unstored: dict[str, bytes] = {}
        self._unanswered: list[str] = []
        self._bought_at = NEVER
        self.fuse = Fuse(WASTED_IN_A_ROW, clock)
        """Whoever decodes the bytes tells it whether they were a picture."""

    async def bytes_of(self, place: Place, photo: Photo) -> bytes:
        blobs = self._directory.photos
        # Nothing more is bought for as long as what has been bought cannot be stored.
        for name, kept in list(self._unstored.items()):
            await blobs.put(name, kept)
            self._unstored.pop(name, None)
        if (data := await blobs.get(photo.id)) is not None:
            return data
        source = photo.download or Download(url="")
        try:
            data = await self._download(place, photo.id, source)
            await blobs.put(photo.id, data)
        except (Failure, OSError):
            if data is not None:
                self._unstored[photo.id] = data
            await self._keep_link(place.id, photo.id, source)
            raise
        return data

    async def _download(self, place: Place, photo_id: str, source: Download) -> bytes:
        """Notes in `source` the link that it pays for."""
        if source.paid_link:
            try:
                return await self._fetch(source.paid_link)
            except DeadLink as error:
                source.paid_link, source.lost_links = None, source.lost_links + 1
                if source.lost_links > MOST_LOST_LINKS:
                    raise Poison(f"{source.lost_links} paid links expired unused.") from error
        self.fuse.check()
        is_down = len(self._unanswered) >= UNANSWERED_IN_A_ROW
        if is_down and is_awaited(self._bought_at + LONGEST_STOP, self._clock(), LONGEST_STOP):
            # A host that works refuses a made-up link, even if those few pictures are broken.
            with suppress(DeadLink, BadPicture):
                await self._fetch(str(URL(self._unanswered[-1]).with_name("none")))
        self._bought_at = self._clock()
        try:
            source.paid_link = await self._buy_link(place, photo_id, source.url)
            return await self._fetch(source.paid_link)
        except (DeadLink, Rejected) as error:
            self.fuse.wasted(error)
            raise Poison(str(error)) from error
        except Outage as error:
            if source.paid_link:
                self.fuse.wasted(error)
            raise

    async def _fetch(self, link: str) -> bytes:
        try:
            data = await download(self._session, link)
        except Outage:
            if link not in self._unanswered:
                self._unanswered.append(link)
            raise
        except (DeadLink, BadPicture):
            self._unanswered.clear()
            raise
        self._unanswered.clear()
        return data

    async def _keep_link(self, place_id: str, photo_id: str, source: Download) -> None:
        """For the next try, which may be another process's."""
        if not source.paid_link or self._google.access.key in source.paid_link:
            return
        with suppress(Failure):  # The error that led here is the one to report.
            await patch_photo(
                self._directory,
                place_id,
                photo_id,
                lambda photo: photo.model_copy(update={"download": source}),
                self._clock(),
            )

    async def _buy_link(self, place: Place, photo_id: str, url: str) -> str:
        name = photo_name(url)
        if name and abs(self._clock() - place.fetched_at) < NAME_TRUSTED_FOR:
            with suppress(Rejected):  # The name has expired.
                return await self._google.photo_link(name)
        return await self._google.photo_link(await self._fresh_name(place.id, photo_id))

    async def _fresh_name(self, place_id: str, photo_id: str) -> str:
        reply = await self._google.details(place_id, ["id", "photos"]) or {}
        for photo in read_photos(place_id, reply.get("photos", []), self._google.access.origin):
            if photo.id == photo_id and photo.download and (name := photo_name(photo.download.url)):
                return name
        raise Withdrawn
