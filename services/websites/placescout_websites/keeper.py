"""Deals with one shop's message: visits its site if that is due, and reads its menu photos."""

import secrets
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import structlog
from yarl import URL

from placescout_common.place import Place
from placescout_common.web.decisions import Action, Delta
from placescout_common.web.fetcher import Limits, Reply
from placescout_common.web.problems import NotRead, Problem
from placescout_websites import frontier
from placescout_websites.caller import Caller, Web
from placescout_websites.due import follow_place
from placescout_websites.ingestion import Case, examine, is_current
from placescout_websites.pictures import candidates
from placescout_websites.reading import MEDIA_TYPES, Reader
from placescout_websites.records import Known, Site, Stores
from placescout_websites.scope import Owner, host_of, normalised
from placescout_websites.shops import Shops
from placescout_websites.turns import Busy, QuotaSpent
from placescout_websites.visit import Visit

PHOTO_LIMITS = Limits(50_000_000, MEDIA_TYPES)
MOST_MENU_PHOTOS = 8
ITEMS_PER_PHOTO = 100

log = structlog.get_logger()


@dataclass
class Keeper:
    stores: Stores
    shops: Shops
    web: Web
    reader: Reader
    counts: Counter[str] = field(default_factory=Counter)
    _in_work: set[str] = field(default_factory=set)

    async def tend(self, place_id: str, holder: str) -> None:
        """Raises `Busy` if it has to wait its turn at the host, or at the shop."""
        if place_id in self._in_work:  # Its site counts as due until that visit is stored.
            raise Busy("Another message about this shop is in work.")
        self._in_work.add(place_id)
        try:
            await self._tend(place_id, holder)
        finally:
            self._in_work.remove(place_id)

    async def _tend(self, place_id: str, holder: str) -> None:
        place = await self.stores.directory.places.get(place_id)
        stored = await self.stores.sites.get(place_id)
        if place is None:
            await self.stores.forget([stored] if stored else [])
            return
        now, run_id = self.web.clock(), secrets.token_hex(6)
        site = stored or Site(id=place_id)
        follow_place(site, place, now)
        is_due = site.queued_at is not None or (site.due_at is not None and site.due_at <= now)
        cases: dict[str, Case] = {}
        photos = None
        if is_due or site.problem == Problem.INTERNAL:
            cases, photos = await self._visit(place, site, holder)
        if site.is_tended:
            await self._read_photos(place, site, photos)
        if site.photos and site.due_at is None and site.is_tended:
            site.due_at = now + frontier.LONGEST_INTERVAL  # For a new reader or reference dish.
        for decision in await self.shops.store(place, site, cases, run_id, photos):
            self.counts[decision.problem or decision.delta or "kept"] += 1
            self.counts["retired"] += decision.action == Action.RETIRE

    async def give_up(self, place_id: str) -> None:
        """It keeps what it has, and is tried again in a week, or when its letter is requeued."""
        later = self.web.clock() + frontier.LONGEST_INTERVAL
        await self.stores.sites.assign(
            [place_id], queued_at=None, due_at=later, problem=Problem.INTERNAL
        )

    async def _visit(
        self, place: Place, site: Site, holder: str
    ) -> tuple[dict[str, Case], dict[str, str] | None]:
        """Gives the cases, and the site's photos if they are known."""
        site.queued_at = site.due_at = None
        has_moved = site.visited_website != site.website
        known = {
            # Under a new scope, other links of a page count.
            url: one.model_copy(update={"version": 0}) if has_moved else one
            for url, one in site.documents.items()
            if not has_moved or _outlasts_move(site, url, one)
        }
        gone = {
            url: Case(url, one, reason="It is no longer the shop's website.")
            for url, one in site.documents.items()
            if url not in known
        }
        if has_moved:
            site.interval, site.failures, site.unfinished_since = None, 0, None
        missed = _missed(site, self.web.clock())
        site.visited_website, site.problem, site.decisions = site.website, None, []
        photos: dict[str, str] | None = {} if has_moved else None
        if not (site.website and site.is_tended):
            return gone, photos
        try:
            start = normalised(site.website)
        except NotRead as error:
            case = Case(site.website[:200], None, steps=[])
            case.fail("normalise", error)
            site.problem = error.problem
            return gone | {case.url: case}, photos
        assert site.scope is not None
        began = self.web.clock()
        async with Caller(self.web, holder) as caller:
            visit = Visit(
                *(self.web, caller, self.reader, start, Owner.of(place), site.scope),
                known=known,
                withdrawn=site.withdrawn,
                since=site.unfinished_since,
                missed=missed,
            )
            await visit.walk()
            if (busy := visit.interruption) and busy.until is None and not caller.has_fetched:
                raise busy
            if not (busy or (visit.has_failed and visit.first.new)):
                photos = await self._allowed_photos(place, visit)
        site.unfinished_since = (site.unfinished_since or began) if busy else None
        self._schedule(site, visit)
        self.counts["sites"] += 1
        self.counts["unfinished"] += busy is not None
        self.counts["over_quota"] += isinstance(busy, QuotaSpent)
        self.counts["parsed"] += sum(case.parsed is not None for case in visit.cases.values())
        return gone | visit.cases, photos

    def _schedule(self, site: Site, visit: Visit) -> None:
        now = site.visited_at = self.web.clock()
        site.problem = visit.first.problem if visit.first.new is None or visit.has_failed else None
        if busy := visit.interruption:
            site.due_at = busy.until or now + timedelta(minutes=1)
        elif site.problem or visit.has_failed:
            site.failures += 1
            site.due_at = now + frontier.backoff(site.failures)
            log.info("websites.failed", place_id=site.id, problem=site.problem, tries=site.failures)
        else:
            has_changed = any(
                case.delta in (Delta.NEW, Delta.CHANGED) or (case.old and not case.new)
                for case in visit.cases.values()
            )
            site.failures = 0
            site.interval = frontier.next_interval(site.interval, has_changed=has_changed)
            site.due_at = now + (self.web.rules.interval or site.interval)

    async def _allowed_photos(self, place: Place, visit: Visit) -> dict[str, str] | None:
        found = candidates(case.new for case in visit.cases.values() if case.new)
        allowed: dict[str, str] = {}
        for address, page in found.items():
            if len(allowed) == self.web.rules.photos:
                break
            url = URL(address, encoded=True)
            try:
                robots = await visit.caller.robots_of(url)
            except Busy:
                return None
            except NotRead:
                continue
            if robots.failure:
                return None
            if robots.allows(address):
                allowed[address] = page
        return allowed

    async def _read_photos(self, place: Place, site: Site, shown: dict[str, str] | None) -> None:
        """Each once. Those that the site has just stopped showing no longer count."""
        dropped = [
            photo.id
            for photo in place.photos
            if photo.source_url and shown is not None and photo.source_url not in shown
        ]
        wanted = [key for key in place.menu_photo_ids if key not in dropped][:MOST_MENU_PHOTOS]
        site.photos = {key: known for key, known in site.photos.items() if key in wanted}
        for photo_id in wanted:
            if (known := site.photos.get(photo_id)) and is_current(known):
                continue
            photo, case = place.photo(photo_id), Case(photo_id, None)
            if photo and (data := await self.stores.directory.photos.get(photo_id)):
                reply = Reply(URL(photo_id), data, photo.mime_type)
                try:
                    await examine(case, reply, self.reader, PHOTO_LIMITS, self.web.clock())
                except NotRead:
                    continue
            if case.new:
                case.new.items = case.new.items[:ITEMS_PER_PHOTO]
                site.photos[photo_id] = case.new
                self.counts["menu_photos"] += case.parsed is not None


def _missed(site: Site, now: datetime) -> dict[str, NotRead]:
    """Of an unfinished visit. A host that has asked for a pause wants to be asked again."""
    if site.unfinished_since is None or now - site.unfinished_since >= frontier.LONGEST_INTERVAL:
        return {}
    return {
        one.source_url: NotRead(one.problem, one.reason)
        for one in site.decisions
        if one.problem
        and one.problem != Problem.RATE_LIMIT
        and not _is_partly_read(site, one.source_url)
    }


def _is_partly_read(site: Site, address: str) -> bool:
    return address in site.documents and site.documents[address].scanned_pages > 0


def _outlasts_move(site: Site, address: str, known: Known) -> bool:
    """What the new website also has, and what the operator brought from elsewhere."""
    url = URL(address, encoded=True)
    if known.kind == "manual" or (site.scope and site.scope.contains(url)):
        return True
    with suppress(NotRead):
        if site.visited_website and host_of(normalised(site.visited_website)) == host_of(url):
            return False
    return known.labels is not None
