"""Makes one menu and one reference price of all that was read about a shop. It does no I/O."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from placescout_common.menu import MAX_ITEMS, Menu, MenuItem
from placescout_common.place import NoPrice, ReferencePrice
from placescout_common.web.problems import Problem
from placescout_websites.reading import Item, reference_item
from placescout_websites.records import Site

RANKS = ("manual", "html", "pdf", "picture", "photo")
"""A page is easy to keep up to date, a PDF less so, and nobody knows how old a photo is."""
SCANS = ("picture", "photo")
LEAST_MENU = 5
"""Fewer dishes are a teaser, which does not rule out that the menu lies elsewhere."""
NOT_ALLOWED = (Problem.POLICY_DENY, Problem.ROBOTS_DENY, Problem.FORBIDDEN)


class Source(NamedTuple):
    kind: str
    items: list[Item]
    url: str | None = None
    photo_id: str | None = None


def sources_of(site: Site) -> list[Source]:
    """Those that count, the most trusted first."""
    found = [Source(known.kind, known.items, known.url) for known in site.documents.values()]
    found += [Source("photo", known.items, None, key) for key, known in site.photos.items()]
    found = sorted((one for one in found if one.items), key=lambda one: RANKS.index(one.kind))
    written = [source for source in found if source.kind not in SCANS]
    return written if sum(len(source.items) for source in written) >= LEAST_MENU else found


def menu_items(sources: Sequence[Source], old: Menu | None, now: datetime) -> list[MenuItem]:
    since = {(i.name, i.size, i.price, i.currency): i.since for i in old.items} if old else {}
    items: dict[tuple[object, ...], MenuItem] = {}
    first_in: dict[tuple[str, str | None], Source] = {}
    for source in sources:
        for item in source.items:
            first = first_in.setdefault((item.name, item.size), source)
            key = item.name, item.size, item.price, item.currency
            if first.kind == source.kind and key not in items:
                items[key] = MenuItem(
                    name=item.name,
                    size=item.size,
                    section=item.section,
                    price=item.price,
                    currency=item.currency,
                    source_url=source.url,
                    source_photo_id=source.photo_id,
                    since=since.get(key, now),
                )
    return list(items.values())[:MAX_ITEMS]


def reference_price(
    sources: Sequence[Source], dish: str, old: ReferencePrice | None, now: datetime
) -> ReferencePrice | NoPrice:
    for kind in RANKS:
        found = _reference([source for source in sources if source.kind == kind], dish)
        if found == NoPrice.AMBIGUOUS:
            return NoPrice.AMBIGUOUS
        if not isinstance(found, NoPrice):
            item, source = found
            is_same = old is not None and (old.amount, old.currency) == (item.price, item.currency)
            return ReferencePrice(
                amount=item.price,
                currency=item.currency,
                item=item.name,
                source_url=source.url,
                source_photo_id=source.photo_id,
                since=old.since if old and is_same else now,
            )
    return NoPrice.NO_REFERENCE_DISH if sources else NoPrice.NO_MENU


def _reference(sources: Sequence[Source], dish: str) -> tuple[Item, Source] | NoPrice:
    """Among sources of one kind. Of two that disagree, the cheaper may well be the older."""
    if not sources:
        return NoPrice.NO_MENU
    counted = sorted(sources, key=lambda source: -len(source.items))
    if len(counted) > 1:
        own = [(source, reference_item(source.items, dish)) for source in counted]
        claims = [(source, item) for source, item in own if isinstance(item, Item)]
        for source, item in claims[1:]:
            fullest, its_item = claims[0]
            # OCR spells one dish in many ways.
            is_same = source.kind in SCANS or item.name.casefold() == its_item.name.casefold()
            if is_same and item.price != its_item.price:
                if source.kind != "html" or 2 * len(source.items) > len(fullest.items):
                    return NoPrice.AMBIGUOUS
                counted.remove(source)  # A teaser, or an offer.
    found = reference_item([item for source in counted for item in source.items], dish)
    if isinstance(found, NoPrice):
        return found
    return found, next(source for source in counted if found in source.items)


def scanned_pages(site: Site) -> int:
    """Of its PDFs that were read in part."""
    return sum(known.scanned_pages for known in site.documents.values())


def why_no_menu(site: Site) -> NoPrice:
    if any(
        k.problem == Problem.NEEDS_OCR for k in (*site.documents.values(), *site.photos.values())
    ):
        return NoPrice.NEEDS_OCR
    if not site.website:
        return NoPrice.NO_MENU if site.documents or site.photos else NoPrice.NO_WEBSITE
    if site.unfinished_since or site.visited_website != site.website:
        return NoPrice.NOT_READ_YET
    if site.problem:
        return NoPrice.NOT_ALLOWED if site.problem in NOT_ALLOWED else NoPrice.UNREACHABLE
    problems = {decision.problem for decision in site.decisions}
    if Problem.ROBOTS_DENY in problems:
        return NoPrice.NOT_ALLOWED
    return NoPrice.UNREACHABLE if any(p and p.may_pass for p in problems) else NoPrice.NO_MENU
