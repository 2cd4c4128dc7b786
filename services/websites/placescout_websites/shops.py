"""Brings a shop's pages, menu, price and photos in line with what was read of its site."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import structlog
from prometheus_client import Counter as CounterMetric

from placescout_common.clock import Clock
from placescout_common.gallery import arrange
from placescout_common.menu import Menu
from placescout_common.merge import Facts, merge
from placescout_common.outbox import send_owed
from placescout_common.place import NoPrice, Place, ReferencePrice
from placescout_common.web.decisions import Decision
from placescout_common.worker import Later
from placescout_websites import pricing
from placescout_websites.delta import digest
from placescout_websites.index import Index
from placescout_websites.ingestion import Case
from placescout_websites.pictures import show_photos
from placescout_websites.records import Site, Stores, page_id

MOST_DECISIONS = 150

DOCUMENTS = CounterMetric("websites_documents", "Documents by decision", ["action", "problem"])

log = structlog.get_logger()


def report(decision: Decision) -> None:
    DOCUMENTS.labels(decision.action.value, decision.problem or "none").inc()
    log.debug(
        "websites.decision",
        url=decision.source_url,
        action=decision.action,
        problem=decision.problem,
        reason=decision.reason,
        run_id=decision.run_id,
    )


@dataclass
class Shops:
    stores: Stores
    index: Index
    dish: str
    clock: Clock
    outcomes: dict[str, str] = field(default_factory=dict)
    """By shop: `priced`, or why it has no price."""

    async def store(
        self,
        place: Place,
        site: Site,
        cases: Mapping[str, Case],
        run_id: str,
        photos: dict[str, str] | None = None,
    ) -> list[Decision]:
        """The site is written last, so after a crash all that was new is new again.

        Raises `Later` if another writer changed the site meanwhile.
        """
        by_page = {page_id(place.id, url): case for url, case in cases.items()}
        profile = await self.index.write(place.id, by_page, run_id)
        decisions = [case.decision(run_id, profile) for case in cases.values()]
        others = [one for one in site.decisions if one.source_url not in cases]
        site.decisions = (others + decisions)[-MOST_DECISIONS:]
        for url, case in cases.items():
            site.documents.pop(url, None)
            if case.new:
                site.documents[url] = case.new

        sources, now = pricing.sources_of(site), self.clock()
        menu_digest = await self._store_menu(site, sources, now)
        price = pricing.reference_price(sources, self.dish, place.reference_price, now)
        if price == NoPrice.NO_MENU:
            price = pricing.why_no_menu(site)
        elif price == NoPrice.NO_REFERENCE_DISH and pricing.scanned_pages(site):
            price = NoPrice.NEEDS_OCR
        await self._store_place(place, price, photos, menu_digest != site.menu_digest)
        site.menu_digest = menu_digest
        if not await self.stores.sites.replace(site):
            raise Later(timedelta())
        self.outcomes[place.id] = price.value if isinstance(price, NoPrice) else "priced"
        for decision in decisions:
            report(decision)
        return decisions

    async def _store_menu(
        self, site: Site, sources: list[pricing.Source], now: datetime
    ) -> str | None:
        menus, place_id, scans = self.stores.menus, site.id, pricing.scanned_pages(site)
        stored = await menus.get_many([place_id])
        old = stored.get(place_id)
        items = pricing.menu_items(sources, old, now)
        if not items:
            await menus.delete(stored)
            return None
        if old is None or (old.items, old.scanned_pages) != (items, scans):
            menu = Menu(id=place_id, items=items, changed_at=now, scanned_pages=scans)
            await menus.upsert_in_hand([place_id], stored, lambda *_: menu)
        return digest("\n".join(sorted(f"{i.name} {i.size} {i.price} {i.currency}" for i in items)))

    async def _store_place(
        self,
        place: Place,
        price: ReferencePrice | NoPrice,
        photos: dict[str, str] | None,
        has_new_menu: bool,
    ) -> None:
        directory, now, dropped = self.stores.directory, self.clock(), set[str]()

        def change(place: Place) -> Place | None:
            before = place.reference_price, place.no_price_reason, {p.id for p in place.photos}
            revision = place.pipeline.revision
            _set_price(place, price, now)
            if photos is not None:
                show_photos(place, photos, now)
            photo_ids = {photo.id for photo in place.photos}
            dropped.update(before[2] - photo_ids)
            if dropped:
                arrange(place)
            if has_new_menu or dropped:
                place.pipeline.revision, place.pipeline.sweep_at = revision + 1, now
            place.index_photos()
            after = place.reference_price, place.no_price_reason, photo_ids
            return place if has_new_menu or before != after else None

        written = await directory.places.update_in_hand([place], change)
        for photo_id in dropped:
            await directory.photos.delete(photo_id)
        # Also what a delivery that broke off still owes.
        owing = written.get(place.id, place)
        if owing.pipeline.sweep_at and (written or owing.pipeline.owed_events):
            await send_owed(directory, [owing])


def _set_price(place: Place, price: ReferencePrice | NoPrice, now: datetime) -> None:
    old, new = place.reference_price, None if isinstance(price, NoPrice) else price
    if (old and (old.amount, old.currency)) != (new and (new.amount, new.currency)):
        last_updated = place.last_updated  # It follows the source's content alone.
        merge(place, Facts(place.id, {"reference_price": new}), now)
        place.last_updated = last_updated
    place.reference_price = new
    # That a shop has no website shows by itself, and ends when it gets one.
    is_plain = price in (NoPrice.NO_WEBSITE, NoPrice.NOT_READ_YET)
    place.no_price_reason = price if isinstance(price, NoPrice) and not is_plain else None
