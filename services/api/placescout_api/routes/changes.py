"""What has opened, closed or changed: as JSON and as an Atom feed."""

import re
from collections.abc import Sequence
from typing import Annotated
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from placescout_api.context import Context, Here
from placescout_api.paging import Paging, next_page
from placescout_catalog.read_model.changes import Change, find_changes
from placescout_catalog.selection import ChangeSelection, Selection
from placescout_catalog.statistics.wording import Language
from placescout_common.clock import NEVER, stamp
from placescout_common.place import Address, EventKind
from placescout_common.sources import CREDITS
from placescout_common.storage.table import Model

FEED_ENTRIES = 100
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
HEADLINES: dict[EventKind, dict[Language, str]] = {
    EventKind.OPENED: {"de": "Eröffnet", "en": "Opened"},
    EventKind.REOPENED: {"de": "Wieder geöffnet", "en": "Reopened"},
    EventKind.TEMPORARILY_CLOSED: {"de": "Vorübergehend geschlossen", "en": "Temporarily closed"},
    EventKind.CLOSED: {"de": "Geschlossen", "en": "Closed"},
    EventKind.MOVED: {"de": "Umgezogen", "en": "Moved"},
}

router = APIRouter(prefix="/api", tags=["changes"])


class ChangeQuery(ChangeSelection, Selection, Paging):
    sort: None = Field(None, description="Changes always come newest first.")


class FeedQuery(Selection):
    lang: Language = "en"


class ChangeList(Model):
    items: list[Change]
    total: int
    next: str | None


class AtomResponse(Response):
    media_type = "application/atom+xml"


@router.get("/changes")
async def list_changes(
    context: Here, request: Request, query: Annotated[ChangeQuery, Query()]
) -> ChangeList:
    """Newest first. The filters on places apply to each place as it is now."""
    page = await context.readers.ask(
        find_changes, query, query, context.clock(), query.limit, query.after
    )
    return ChangeList(items=page.changes, total=page.total, next=next_page(request, page.after))


@router.get("/changes.atom", response_class=AtomResponse)
async def feed(context: Here, request: Request, query: Annotated[FeedQuery, Query()]) -> Response:
    """The latest hundred openings and closures."""
    which = ChangeSelection(kind=list(HEADLINES))
    page = await context.readers.ask(
        find_changes, which, query, context.clock(), FEED_ENTRIES, with_total=False
    )
    root = _feed(context, request, page.changes, query.lang)
    return AtomResponse(NOT_IN_XML.sub(" ", tostring(root, "unicode", xml_declaration=False)))


def _feed(
    context: Context, request: Request, changes: Sequence[Change], language: Language
) -> Element:
    own = context.link(request, f"{request.url.path}?{request.url.query}".rstrip("?"))
    root = Element("feed", {"xmlns": "http://www.w3.org/2005/Atom", "xml:lang": language})
    _add(root, id=own, title=context.title, updated=stamp(changes[0].at if changes else NEVER))
    _add(SubElement(root, "author"), name=context.title)
    SubElement(root, "link", rel="self", href=own)
    SubElement(root, "link", href=context.link(request, "/"))
    for change in changes:
        place, entry = change.place, SubElement(root, "entry")
        address = place.address or Address()
        _add(
            entry,
            id=f"urn:placescout:{quote(change.id, safe=':')}:{int(change.at.timestamp())}",
            title=f"{HEADLINES[change.kind][language]}: {place.name or place.id}",
            updated=stamp(change.at),
            summary=", ".join(filter(None, (address.street_address, address.locality))),
        )
        SubElement(entry, "link", href=context.link(request, f"/places/{quote(place.id, safe='')}"))
        SubElement(entry, "category", term=change.kind)
        if credit := CREDITS.get(place.source):
            _add(entry, rights=credit.text)
    return root


def _add(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = text
