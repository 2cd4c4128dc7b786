"""Takes one document from its bytes to a decision: parse, delta, and upsert, skip or retire."""

import html
import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache

import structlog
from yarl import URL

from placescout_common.menu import MAX_ITEMS
from placescout_common.web.decisions import Action, Decision, Delta
from placescout_common.web.fetcher import Limits, Reply
from placescout_common.web.problems import NotRead, Problem
from placescout_websites import reading
from placescout_websites.delta import digest, signature
from placescout_websites.reading import Item, Link, Parsed, Reader, Unreadable
from placescout_websites.records import Kind, Known
from placescout_websites.rules import check_body

LOCATION = re.compile(rb"<loc>\s*([^<\s]{1,500})\s*</loc>")
MOST_LOCATIONS = 2000
VALIDATORS_TRUSTED_FOR = timedelta(days=30)
"""Some hosts answer 304 for a page that has changed."""
PROBLEMS = {
    "unsupported": Problem.UNSUPPORTED_MEDIA,
    "damaged": Problem.PARSER_FAILURE,
    "too_large": Problem.TOO_LARGE,
    "timeout": Problem.TIMEOUT,
    "needs_ocr": Problem.NEEDS_OCR,
}
MAGIC = {b"%PDF": "application/pdf", b"\xff\xd8": "image/jpeg", b"\x89PNG": "image/png"}

_has_ocr = cache(reading.has_ocr)

log = structlog.get_logger()


@dataclass
class Case:
    """One document on its way through the steps."""

    url: str
    old: Known | None
    new: Known | None = None
    """What is to be remembered; None if nothing is."""
    parsed: Parsed | None = None
    """Set if it was parsed this time."""
    steps: list[tuple[str, str]] = field(default_factory=lambda: [("normalise", "passed")])
    delta: Delta | None = None
    problem: Problem | None = None
    reason: str = ""

    @property
    def action(self) -> Action:
        was_indexed = bool(self.old and self.old.is_indexed)
        if not (self.new and self.new.is_indexed):
            return Action.RETIRE if was_indexed else Action.SKIP
        is_news = self.delta in (Delta.NEW, Delta.CHANGED) or not was_indexed
        return Action.UPSERT if is_news else Action.SKIP

    def fail(self, step: str, error: NotRead) -> None:
        self.steps.append((step, error.problem))
        self.problem, self.reason = error.problem, str(error)

    def fail_to_fetch(self, error: NotRead) -> None:
        steps = {
            Problem.ROBOTS_DENY: "frontier",
            Problem.POLICY_DENY: "guardrails",
            Problem.TOO_LARGE: "guardrails",
            Problem.UNSUPPORTED_MEDIA: "guardrails",
        }
        self.fail(steps.get(error.problem, "fetch"), error)

    def skip(self, reason: str) -> None:
        self.delta, self.reason = Delta.SKIP, reason

    def decision(self, run_id: str, profile: str | None) -> Decision:
        known, action = self.new or self.old, self.action
        delta = [("delta", self.delta.value)] if self.delta else []
        scans = self.new.scanned_pages if self.new else 0
        return Decision(
            source_url=self.url,
            run_id=run_id,
            steps=(*self.steps, *delta, ("store", action.value)),
            delta=self.delta,
            action=action,
            problem=self.problem or (Problem.NEEDS_OCR if scans else None),
            reason=f"{self.reason} {_left_out(scans)}" if scans else self.reason,
            content_hash=known.content_hash or None if known else None,
            signature=known.signature or None if known else None,
            embedding_profile=profile if action == Action.UPSERT else None,
            items=len(self.new.items) if self.new else 0,
        )


def version_for(kind: Kind) -> int:
    """Installing OCR is a new version of the reader for whatever may be a scan."""
    return 2 * reading.VERSION + (kind in ("pdf", "picture") and _has_ocr())


def is_current(known: Known) -> bool:
    """Whether the same bytes would be read the same way now."""
    return known.version == version_for(known.kind)


def conditions_of(known: Known | None, now: datetime) -> dict[URL, dict[str, str]]:
    if known is None or not is_current(known) or now - known.received_at > VALIDATORS_TRUSTED_FOR:
        return {}
    headers = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    return {URL(known.url, encoded=True): {key: value for key, value in headers.items() if value}}


async def examine(
    case: Case, reply: Reply, reader: Reader, limits: Limits, now: datetime, *, anew: bool = False
) -> None:
    """Fills in the case. Bytes that were seen before are not parsed, unless `anew`."""
    old, url, body = case.old, str(reply.url), reply.body
    case.steps.append(("guardrails", "passed"))
    if body is None:
        if old is None:
            raise NotRead(Problem.UPSTREAM_ERROR, "It answers HTTP 304 unasked.")
        return _unchanged(case, old.model_copy(update={"confirmed_at": now}), "Not modified.")
    media_type = reply.media_type or _sniffed(body)
    is_sitemap = limits.media_types is None
    if not is_sitemap:
        check_body(body, media_type, limits)
    seen = {
        "confirmed_at": now,
        "received_at": now,
        "etag": reply.etag,
        "last_modified": reply.last_modified,
    }
    content_hash = digest(body)
    if old and (old.url, old.content_hash) == (url, content_hash) and is_current(old) and not anew:
        return _unchanged(case, old.model_copy(update=seen), "Its bytes are the same.")

    kind = "sitemap" if is_sitemap else _kind(media_type)
    new = Known(url=url, kind=kind, version=version_for(kind), content_hash=content_hash, **seen)
    case.new = new
    if old:
        new.labels, new.title = old.labels, old.title
    try:
        page = (
            _sitemap(body)
            if is_sitemap
            else await reader.read(body, media_type, url, reply.charset)
        )
    except Unreadable as error:
        new.problem = PROBLEMS[error.cause]
        if new.problem == Problem.TIMEOUT and old and not old.problem:
            raise NotRead(new.problem, str(error)) from None  # What was read stays for a while.
        if new.problem == Problem.TIMEOUT and not (old and old.problem == Problem.TIMEOUT):
            new.version = 0  # It gets a second try, as the machine may have been busy.
        return case.fail("parse", NotRead(new.problem, str(error)))
    if tag := reply.robots_tag:
        if "none" in map(str.strip, tag.split(",")):  # Unlike `max-image-preview: none`.
            tag = "noindex, nofollow"
        noindex, nofollow = page.noindex or "noindex" in tag, page.nofollow or "nofollow" in tag
        page = replace(page, noindex=noindex, nofollow=nofollow)
    case.parsed = page
    case.steps.append(("parse", "passed"))
    new.signature, new.items = signature(page), list(map(_bounded, page.items[:MAX_ITEMS]))
    new.is_indexed, new.scanned_pages = bool(page.blocks) and not page.noindex, page.scanned_pages
    if new.scanned_pages:
        log.warning("websites.partly_read", url=url, cause=_left_out(new.scanned_pages))
    if old is None:
        case.delta, case.reason = Delta.NEW, "It is new."
    elif (old.url, old.signature) == (url, new.signature) and not anew:
        case.skip("It is a near-duplicate of the stored version, with the same prices.")
    else:
        case.delta, case.reason = Delta.CHANGED, "It was read anew." if anew else "It has changed."
    return None


def _left_out(pages: int) -> str:
    return f"Its scanned pages ({pages}) are left out, because they need the extra `ocr`."


def _unchanged(case: Case, known: Known, reason: str) -> None:
    case.new, case.problem = known, known.problem
    case.skip(reason)


def _sniffed(body: bytes) -> str:
    return next((kind for start, kind in MAGIC.items() if body.startswith(start)), "text/html")


def _kind(media_type: str) -> Kind:
    return "pdf" if "pdf" in media_type else "picture" if "image/" in media_type else "html"


def _sitemap(body: bytes) -> Parsed:
    found = LOCATION.findall(body)[:MOST_LOCATIONS]
    return Parsed(links=[Link(html.unescape(url.decode(errors="replace")), "") for url in found])


def _bounded(item: Item) -> Item:
    """So that no menu outgrows a stored document."""
    if len(item.name) <= 100 and len(item.size or "") <= 30 and len(item.section or "") <= 60:
        return item
    size, section = item.size and item.size[:30], item.section and item.section[:60]
    return replace(item, name=item.name[:100], size=size, section=section)
