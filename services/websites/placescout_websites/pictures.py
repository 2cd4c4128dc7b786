"""Chooses the few pictures of a site that may be photos of the shop."""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import islice

from placescout_common.folding import fold
from placescout_common.merge import MAX_PHOTOS
from placescout_common.place import Attribution, Author, Download, Photo, PhotoState, Place
from placescout_common.web.problems import NotRead
from placescout_websites.delta import digest
from placescout_websites.frontier import MENU_WORDS, PICTURE
from placescout_websites.reading import Parsed
from placescout_websites.records import Known
from placescout_websites.scope import Scope, normalised

PER_PAGE = 6
LOOKED_AT = 40
LONGEST_ADDRESS = 400
DECORATION = re.compile(
    r"logo|icon|sprite|badge|button|avatar|placeholder|spinner|loader|arrow|pfeil|flag|pixel|qr"
    r"|pattern|texture|payment|paypal|visa|facebook|instagram|whatsapp|lieferando|siegel|stock"
    r"|/themes/|/plugins/|unsplash|pexels|\b\d\d?x\d\d?\b|\b1\d\dx1\d\d\b",
    re.IGNORECASE,
)


def pictures_of(page: Parsed, scope: Scope) -> list[str]:
    found: list[str] = []
    for link in page.pictures[:LOOKED_AT]:
        try:
            url = normalised(link.url)
        except NotRead:
            continue
        is_photo = PICTURE.search(url.path) and not DECORATION.search(f"{url.path} {link.text}")
        if is_photo and scope.admits_file(url) and len(str(url)) <= LONGEST_ADDRESS:
            found.append(str(url))
    return sorted(dict.fromkeys(found), key=_is_no_menu)[:PER_PAGE]


def candidates(documents: Iterable[Known]) -> dict[str, str]:
    """The page that shows each picture, the most promising first."""
    pages: dict[str, str] = {}
    for known in documents:
        for url in known.pictures:
            pages.setdefault(url, known.url)
    return {url: pages[url] for url in sorted(pages, key=_is_no_menu)}


def show_photos(place: Place, wanted: dict[str, str], now: datetime) -> None:
    """Makes the site's photos of a shop these, given with their pages, and owes the new ones."""
    by_id = {f"site-{digest(f'{place.id} {url}')}": url for url in wanted}
    kept = [photo for photo in place.photos if not photo.source_url or photo.id in by_id]
    new = (
        Photo(
            id=photo_id,
            state=PhotoState.QUEUED,
            listed=False,
            source_url=url,
            attribution=Attribution(
                authors=[Author(name=normalised(wanted[url]).host, uri=wanted[url])],
                source_uri=wanted[url],
            ),
            download=Download(url=url),
        )
        for photo_id, url in by_id.items()
        if place.photo(photo_id) is None
    )
    added = list(islice(new, max(0, MAX_PHOTOS - len(kept))))
    place.photos = kept + added
    if added:
        place.pipeline.owed_photo_ids += [photo.id for photo in added]
        place.pipeline.queued_at = place.pipeline.sweep_at = now


def _is_no_menu(url: str) -> bool:
    return not MENU_WORDS.search(fold(url.rpartition("/")[2]))
