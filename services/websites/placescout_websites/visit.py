"""Walks one site from its start page, menu first and within a page limit. It stores nothing."""

import heapq
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

from yarl import URL

from placescout_common.menu import MAX_ITEMS
from placescout_common.web.fetcher import Limits
from placescout_common.web.problems import NotRead, Problem
from placescout_websites import frontier
from placescout_websites.caller import Caller, Web
from placescout_websites.ingestion import Case, conditions_of, examine
from placescout_websites.pictures import pictures_of
from placescout_websites.reading import Link, Parsed, Reader
from placescout_websites.records import Known
from placescout_websites.scope import Owner, Scope, host_of, is_parked, normalised
from placescout_websites.turns import Busy

VISIT_SECONDS = 120
MOST_FAILURES = 2
"""After so many timeouts or errors, a site is left alone for this visit."""
TRUSTED_FOR = timedelta(days=14)
"""How long a document outlasts failures to fetch it."""
MOST_LINKS_WEIGHED = 1000
LONGEST_LINK = 400
SITEMAP_LIMITS = Limits(1_000_000, truncate=True)
MOST_SITEMAPS = 3
START = frontier.MENU + 1
LAST_RESORT = -1
AS_DUPLICATE = {"is_duplicate": True, "is_indexed": False, "items": []}


@dataclass
class Visit:
    web: Web
    caller: Caller
    reader: Reader
    start: URL
    owner: Owner
    scope: Scope
    known: dict[str, Known] = field(default_factory=dict)
    withdrawn: list[str] = field(default_factory=list)
    since: datetime | None = None
    """When the unfinished visit began that this one goes on with."""
    missed: dict[str, NotRead] = field(default_factory=dict)
    """What that visit asked for in vain. Asking again might be all that each later one does."""
    cases: dict[str, Case] = field(default_factory=dict)
    interruption: Busy | None = None
    _line: list[tuple[int, int, str]] = field(default_factory=list)
    _order: "count[int]" = field(default_factory=count)
    _links: dict[str, URL | None] = field(default_factory=dict)
    _originals: dict[str, str] = field(default_factory=dict)
    _sitemaps: set[str] = field(default_factory=set)
    _failures: list[NotRead] = field(default_factory=list)
    _items: int = 0

    @property
    def first(self) -> Case:
        return self.cases[str(self.start)]

    @property
    def has_failed(self) -> bool:
        """Whether something could not be fetched that may be there on another day."""
        return bool(self._failures) or self.first.problem == Problem.FORBIDDEN

    async def walk(self) -> None:
        """Leaves a case for each address that it came to, and for each that is no longer linked."""
        await self._take(str(self.start))
        for url, known in self.known.items():
            if known.labels and url not in self.cases:
                await self._take(url)
        if self.first.problem == Problem.GONE and self.scope.contains(root := self.start.origin()):
            self._add(str(root.with_path("/")), START)
        await self._follow()
        if not self._items and self.first.new:
            await self._add_sitemaps()
            await self._follow()
        for url, known in self.known.items():
            if url not in self.cases:
                case = self.cases[url] = Case(url, known, reason="The site no longer leads to it.")
                if self.interruption and self._can_wait(known):
                    case.new, case.reason = known, "The visit did not get that far."

    def _can_wait(self, known: Known) -> bool:
        """A visit that never ends keeps no document for ever."""
        now = self.web.clock()
        return now - max(known.confirmed_at, self.since or now) < TRUSTED_FOR

    def _was_read(self, known: Known) -> bool:
        """By the visit that this one goes on with, and not too long ago."""
        recently = self.web.clock() - frontier.LONGEST_INTERVAL
        return self.since is not None and known.confirmed_at >= max(self.since, recently)

    def _add(self, url: str, priority: int) -> None:
        heapq.heappush(self._line, (-priority, next(self._order), url))

    async def _follow(self) -> None:
        while self._line and self._has_room():
            url = heapq.heappop(self._line)[2]
            is_needless = self._items and frontier.PICTURE.search(url.partition("?")[0])
            if not (url in self.cases or url in self._originals or is_needless):
                await self._take(url)

    def _has_room(self) -> bool:
        """Addresses that cost no request count for less, but they do count."""
        limit = self.web.rules.pages
        fetched = sum(case.problem != Problem.ROBOTS_DENY for case in self.cases.values())
        return fetched < limit and len(self.cases) < 3 * limit

    async def _add_sitemaps(self) -> None:
        """For sites whose navigation is a script."""
        self._sitemaps = {url for url, known in self.known.items() if known.kind == "sitemap"}
        if not (self.interruption or self._failures):
            try:
                home = URL(self.first.new.url if self.first.new else "", encoded=True)
                named = map(self._link, (await self.caller.robots_of(home)).rules.sitemaps)
                self._sitemaps = {str(url) for url in named if url and self.scope.contains(url)}
            except (Busy, NotRead):
                pass  # Those of the last visit will do.
        for url in sorted(self._sitemaps)[:MOST_SITEMAPS]:
            self._add(url, LAST_RESORT)

    async def _take(self, url: str) -> None:
        old, now = self.known.get(url), self.web.clock()
        if old and old.is_duplicate and old.signature not in self._originals:
            old = old.model_copy(update={"version": 0})  # It has to be read, to be the original.
        case = self.cases[url] = Case(url, old)
        if url in self.withdrawn:
            case.reason = "The operator has retired it."
        elif old and old.kind == "manual":
            case.new, case.reason = old, "The operator has supplied it."
        elif old and self._was_read(old):
            case.new, case.reason = old, "It was read before the visit was interrupted."
        else:
            try:
                await self._fetch(case)
            except Busy as busy:
                self.interruption, case.reason = busy, str(busy)
                case.new = old if old and self._can_wait(old) else None
                case.steps.append(("frontier", "deferred"))
            except NotRead as error:
                case.fail_to_fetch(error)
                is_trusted = error.problem.may_pass and old and now - old.confirmed_at < TRUSTED_FOR
                case.new, case.parsed, case.delta = old if is_trusted else None, None, None
                if error.problem.may_pass and error.problem != Problem.FORBIDDEN:
                    self._failures.append(error)
        if case.new:
            self._accept(case, case.new)

    async def _fetch(self, case: Case) -> None:
        if case.url in self.missed:
            raise self.missed[case.url]
        if self.interruption:
            raise self.interruption
        if len(self._failures) >= MOST_FAILURES or (self._failures and self.first.problem):
            raise NotRead(self._failures[0].problem, "It was not asked for, as the site fails.")
        if self.caller.seconds > VISIT_SECONDS:
            later = self.web.clock() + frontier.SHORTEST_INTERVAL
            raise Busy(f"A visit may take {VISIT_SECONDS} seconds.", later)
        url, old = self._links.get(case.url) or URL(case.url, encoded=True), case.old
        is_start = case is self.first
        limits = SITEMAP_LIMITS if case.url in self._sitemaps else self.web.rules.limits

        def check(hop: URL) -> None:
            is_free = is_start or hop == url or (old and old.labels)
            if not (is_free or self.scope.admits_link(hop, self.owner)):
                raise NotRead(Problem.POLICY_DENY, "It redirects away from the shop's site.")

        reply = await self.caller.get(url, limits, conditions_of(old, self.web.clock()), check)
        case.steps.append(("frontier", "passed"))
        await examine(case, reply, self.reader, limits, self.web.clock())
        if is_start:
            self._check_ownership(case, reply.url)
        elif old and old.labels and not self._is_as_requested(reply.url, url, old):
            self.scope.check_landing(reply.url, case.parsed, self.owner)
        if case.new and case.parsed:
            self._note_links(case.new, case.parsed)

    def _check_ownership(self, case: Case, landing: URL) -> None:
        page = case.parsed
        if page and is_parked(page):
            raise NotRead(Problem.GONE, "The domain is parked.")
        if self.scope.contains(landing):
            return
        if not (case.old and case.old.url == str(landing)):
            self.scope.check_landing(landing, page, self.owner)
        self.scope = Scope.of(landing, self.owner)

    def _is_as_requested(self, landing: URL, url: URL, old: Known) -> bool:
        """A host of files may lead to a new address each time."""
        before = URL(old.url, encoded=True)
        is_file = old.kind != "html" and host_of(landing) == host_of(before) != self.scope.host
        return is_file or landing in (url, before) or self.scope.admits_link(landing, self.owner)

    def _note_links(self, known: Known, page: Parsed) -> None:
        if known.kind == "html" and not page.noindex:
            known.pictures = pictures_of(page, self.scope)
        if page.nofollow or known.kind in ("pdf", "picture"):
            return
        menus = [link for link in page.pictures if frontier.PICTURE.search(link.url)]
        weighed: dict[str, int] = {}
        for link in [*page.links[:MOST_LINKS_WEIGHED], *menus[:MOST_LINKS_WEIGHED]]:
            url = self._link(link.url)
            if url and (priority := self._weigh(url, link, known)) is not None:
                weighed[str(url)] = max(priority, weighed.get(str(url), priority))
        best = heapq.nlargest(2 * self.web.rules.pages, weighed, key=weighed.__getitem__)
        known.links = {url: weighed[url] for url in best}

    def _weigh(self, url: URL, link: Link, source: Known) -> int | None:
        if source.kind == "sitemap" and url.path.endswith(".xml"):
            return LAST_RESORT
        priority = frontier.priority(url.path.removeprefix(self.scope.prefix), link.text)
        return priority and priority - bool(url.raw_query_string)

    def _link(self, text: str) -> URL | None:
        """Most pages of a site have the same links, so each is looked at once."""
        if text not in self._links:
            try:
                url = normalised(text) if len(text) <= LONGEST_LINK else None
            except NotRead:
                url = None
            is_fit = url and len(str(url)) <= LONGEST_LINK
            is_own = url and is_fit and self.scope.admits_link(url, self.owner)
            self._links[text] = url if is_own else None
        return self._links[text]

    def _accept(self, case: Case, known: Known) -> None:
        if case is self.first and not self.scope.contains(home := URL(known.url, encoded=True)):
            self.scope = Scope.of(home, self.owner)
        original = self._originals.setdefault(known.signature or known.url, case.url)
        self._originals.setdefault(known.url, case.url)
        if original != case.url:
            known = case.new = known.model_copy(update=AS_DUPLICATE)
            case.skip(f"It is a duplicate of {original}.")
        if len(known.items) > MAX_ITEMS - self._items:
            known = case.new = known.model_copy(
                update={"items": known.items[: MAX_ITEMS - self._items]}
            )
        self._items += len(known.items)
        for url, priority in known.links.items():
            if not (case.parsed or self._link(url)):
                continue  # It was stored under another scope.
            if priority == LAST_RESORT:
                self._sitemaps.add(url)
            self._add(url, priority)
