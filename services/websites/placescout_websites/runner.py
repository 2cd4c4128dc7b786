"""Does a run on request: each origin is one document, for a shop or on its own."""

from contextlib import suppress
from dataclasses import dataclass

from yarl import URL

from placescout_common.menu import MAX_ITEMS
from placescout_common.pages import Labels, PageState
from placescout_common.place import Place
from placescout_common.storage.table import where
from placescout_common.web.decisions import Decision
from placescout_common.web.fetcher import Limits, Reply
from placescout_common.web.guard import denial
from placescout_common.web.problems import NotRead, Problem
from placescout_common.web.run_requests import Options
from placescout_common.web.runs import OPEN, Dish, Origin, OriginState, Received, Run
from placescout_websites.caller import Caller, Web
from placescout_websites.due import follow_place, follow_places, send_now
from placescout_websites.ingestion import Case, examine, version_for
from placescout_websites.reading import Reader
from placescout_websites.records import Known, Site, Stores, page_id
from placescout_websites.scope import Owner, host_of, normalised
from placescout_websites.shops import Shops, report
from placescout_websites.turns import Busy

MOST_SHOPS = 50
MOST_REQUESTED = 10
"""Documents that runs may add to one shop, and addresses that they may retire there."""
EXCERPT_CHARACTERS = 500
DISHES_SHOWN = 20


@dataclass
class Target:
    """Where a document belongs: to a shop, or with None to nobody."""

    place: Place | None
    site: Site | None
    page_id: str
    case: Case


@dataclass
class Runner:
    stores: Stores
    shops: Shops
    web: Web
    reader: Reader

    async def run(self, run_id: str, holder: str) -> None:
        """Each origin's result is stored as it comes, so a run that has to wait repeats none."""
        if (run := await self.stores.runs.table.get(run_id)) is None:
            return
        await follow_places(self.stores, self.web.clock)
        for index, origin in enumerate(run.origins):
            if origin.state in OPEN:
                was = origin.state
                origin.move_to(await self._do(run, index, holder), self.web.clock())
                origin.options.content = None
                await self._save(run.id, index, was, origin)
                if origin.raw is None and was == OriginState.APPROVED:
                    await self.stores.raw_pages.delete(run.blob(index))

    async def give_up(self, run_id: str, reason: str) -> None:
        def fail(run: Run) -> Run:
            for origin in run.origins:
                if origin.state in OPEN:
                    origin.decision = _failure(run, origin, NotRead(Problem.INTERNAL, reason[:500]))
                    origin.move_to(OriginState.FAILED, self.web.clock())
            run.queued_at = None
            return run

        await self.stores.runs.table.update([run_id], fail)

    async def _save(self, run_id: str, index: int, was: OriginState, origin: Origin) -> None:
        def save(run: Run) -> Run | None:
            if run.origins[index].state != was:
                return None
            run.origins[index] = origin
            if not any(other.state in OPEN for other in run.origins):
                run.queued_at = None
            return run

        await self.stores.runs.table.update([run_id], save)

    async def _do(self, run: Run, index: int, holder: str) -> OriginState:
        origin = run.origins[index]
        options, url = origin.options, normalised(str(origin.options.origin_url))
        is_approved = origin.state == OriginState.APPROVED
        review = None if is_approved or options.stores_nothing else options.review
        reply, targets = None, []
        try:
            targets = await self._targets(url, options)
            origin.place_ids = [target.place.id for target in targets if target.place]
            if not options.force_retire:
                reply = await self._obtain(run, index, url, holder)
            for target in targets:
                await self._examine(target.case, reply, options)
            if reply and not options.place_id:
                targets = _owners(targets, reply.url)
                origin.place_ids = [target.place.id for target in targets if target.place]
        except NotRead as error:
            # Only a stored document that is gone leaves something to do: it is retired.
            targets = [t for t in targets if error.problem == Problem.GONE and t.case.old]
            if not targets:
                origin.decision = _told(_failure(run, origin, error), options)
                return OriginState.FAILED
            for target in targets:
                target.case.fail_to_fetch(error)

        case = targets[0].case
        origin.decision, origin.raw = case.decision(run.id, None), None
        _preview(origin, case)
        is_held = review == "required" and not (reply and case.problem)
        if reply and not options.stores_nothing and (options.snapshot.enabled or is_held):
            await self.stores.raw_pages.put(run.blob(index), reply.body or b"")
            origin.raw = Received(
                url=str(reply.url),
                media_type=reply.media_type,
                charset=reply.charset,
                robots_tag=reply.robots_tag,
            )
        if reply and case.problem:
            _told(origin.decision, options)
            return OriginState.FAILED
        if is_held or review == "rejected":
            return OriginState.HELD if is_held else OriginState.REJECTED
        if options.stores_nothing:
            _told(origin.decision, options)
        else:
            decisions = [await self._store(target, run.id, options) for target in targets]
            origin.decision = decisions[0]
        return OriginState.DONE

    async def _targets(self, url: URL, options: Options) -> list[Target]:
        stores, address, now = self.stores, str(url), self.web.clock()
        if options.place_id:
            ids = [options.place_id]
        else:
            at_host = stores.sites.scan(where("scope.host", "=", host_of(url)))
            scopes = {s.id: s.scope async for s in at_host if s.scope and s.scope.contains(url)}
            # A branch's page is the branch's, though the chain's other shops name the whole site.
            deepest = max((len(scope.prefix) for scope in scopes.values()), default=0)
            ids = [key for key in scopes if len(scopes[key].prefix) == deepest][:MOST_SHOPS]
        places, sites = (
            await stores.directory.places.get_many(ids),
            await stores.sites.get_many(ids),
        )
        if options.place_id and not places:
            raise NotRead(Problem.GONE, "The shop is no longer in the directory.")
        targets = []
        for key, place in places.items():
            follow_place(site := sites.get(key) or Site(id=key), place, now)
            others = [u for u, known in site.documents.items() if known.labels and u != address]
            if len(others) >= MOST_REQUESTED and not options.force_retire:
                message = f"A shop may have {MOST_REQUESTED} requested documents. Retire one."
                raise denial("shop_quota", message)
            case = Case(address, site.documents.get(address))
            targets.append(Target(place, site, page_id(key, address), case))
        return targets or [await self._target_without_shop(address, options)]

    async def _target_without_shop(self, address: str, options: Options) -> Target:
        key = page_id(None, f"{options.collection_id} {options.document_id or address}")
        page, old = await self.stores.pages.get(key), None
        if page and page.state == PageState.ACTIVE:
            old = Known(
                url=page.url,
                confirmed_at=self.web.clock(),
                version=version_for("html"),
                content_hash=page.content_hash,
                signature=page.signature,
                is_indexed=True,
                labels=page.labels,
                title=page.title if options.title else None,
            )
        return Target(None, None, key, Case(address, old))

    async def _obtain(self, run: Run, index: int, url: URL, holder: str) -> Reply:
        origin = run.origins[index]
        options = origin.options
        if origin.state == OriginState.APPROVED:  # What was reviewed, not what is there now.
            raw, body = origin.raw, await self.stores.raw_pages.get(run.blob(index))
            if raw is None:
                raise NotRead(Problem.GONE, "It was gone when it was fetched.")
            if body is None:
                raise NotRead(Problem.INTERNAL, "The bytes that were held are lost. Ask again.")
            landing = URL(raw.url, encoded=True)
            return Reply(landing, body, raw.media_type, raw.charset, robots_tag=raw.robots_tag)
        try:
            if options.content is not None:
                self.web.rules.check_host(url)
                assert self.web.turns is not None
                await self.web.turns.count(None)
                return Reply(url, options.content.encode(), options.content_type, "utf-8")
            limits = self._limits(options)
            async with Caller(self.web, holder) as caller:
                reply = await caller.get(
                    url, Limits(limits.most_bytes) if options.content_type else limits
                )
        except Busy as busy:
            if busy.until is None:
                raise
            raise NotRead(
                Problem.RATE_LIMIT, f"{busy} Ask again after {busy.until:%F %R} UTC."
            ) from None
        return reply._replace(media_type=options.content_type or reply.media_type)

    def _limits(self, options: Options) -> Limits:
        limits = self.web.rules.limits
        return limits._replace(
            most_bytes=min(limits.most_bytes, options.max_document_bytes or limits.most_bytes)
        )

    async def _examine(self, case: Case, reply: Reply | None, options: Options) -> None:
        if reply is None:
            case.reason = "The operator has retired it."
            return
        labels = Labels(**options.model_dump(mode="json", include=set(Labels.model_fields)))
        old = case.old
        is_relabelled = old is not None and (old.labels, old.title) != (labels, options.title)
        anew = options.recompute_delta or is_relabelled
        await examine(case, reply, self.reader, self._limits(options), self.web.clock(), anew=anew)
        if new := case.new:
            new.labels, new.title = labels, options.title
            if old:
                new.links, new.pictures = old.links, old.pictures
            if not options.fetch:
                new.kind = "manual"
            elif case.parsed or new.kind == "manual":
                # The next visit reads it once more, for its links.
                new.kind, new.version = "html" if new.kind == "manual" else new.kind, 0

    async def _store(self, target: Target, run_id: str, options: Options) -> Decision:
        case, site = target.case, target.site
        if target.place is None or site is None:
            profile = await self.shops.index.write(None, {target.page_id: case}, run_id)
            return _told(case.decision(run_id, profile), options)
        if case.new:
            taken = sum(len(one.items) for url, one in site.documents.items() if url != case.url)
            case.new.items = case.new.items[: max(0, 2 * MAX_ITEMS - taken)]
        others = [url for url in site.withdrawn if url != case.url]
        site.withdrawn = [*others, case.url][-MOST_REQUESTED:] if options.force_retire else others
        [decision] = await self.shops.store(target.place, site, {case.url: case}, run_id)
        with suppress(NotRead):
            if options.fetch and case.new and str(normalised(site.website or "")) == case.url:
                await send_now(self.stores, [site.id], self.web.clock())  # The rest of the site.
        return decision


def _owners(targets: list[Target], landing: URL) -> list[Target]:
    """An address on a shop's site may redirect to someone else's menu."""
    owners = []
    for target in targets:
        case, scope = target.case, target.site.scope if target.site else None
        with suppress(NotRead):
            if target.place and scope and not (case.old and case.old.url == str(landing)):
                owner = Owner.of(target.place)
                if str(landing) != case.url and not scope.admits_link(landing, owner):
                    scope.check_landing(landing, case.parsed, owner)
            owners.append(target)
    if not owners:
        message = "It redirects away from the shop's site. If it is the shop's, give `place_id`."
        raise NotRead(Problem.POLICY_DENY, message)
    return owners


def _failure(run: Run, origin: Origin, error: NotRead) -> Decision:
    case = Case(str(origin.options.origin_url), None)
    case.fail_to_fetch(error)
    return case.decision(run.id, None)


def _told(decision: Decision, options: Options) -> Decision:
    """Logs and metrics see a run in shadow mode, but no dry run."""
    if not options.dry_run:
        report(decision)
    return decision


def _preview(origin: Origin, case: Case) -> None:
    if case.parsed:
        origin.excerpt = "\n".join(case.parsed.blocks[:50])[:EXCERPT_CHARACTERS]
    items = case.new.items[:DISHES_SHOWN] if case.new else []
    origin.dishes = [
        Dish(name=i.name, size=i.size, price=i.price, currency=i.currency) for i in items
    ]
