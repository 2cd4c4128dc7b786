"""Decides, without I/O, whether and when an address is fetched, and which comes first."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from yarl import URL

from placescout_common.folding import fold
from placescout_common.web.problems import Problem
from placescout_websites.robots import Robots

SHORTEST_INTERVAL = timedelta(hours=1)
FIRST_INTERVAL = timedelta(days=1)
LONGEST_INTERVAL = timedelta(days=7)
LONGEST_WAIT = timedelta(seconds=30)
"""A visit that would have to wait longer ends, and a later one goes on from there."""

MENU, DISHES, OTHER, UNLIKELY = 3, 2, 1, 0
MENU_WORDS = re.compile(
    r"speise|menu|(?<!anfahrts)(?<!land)(?<!gutschein)karte|\bcart[ae]\b|preis|price|prijs|flyer"
    r"|menukaart|jidelni|yemek"
)
DISH_WORDS = re.compile(
    r"doner|keba[bp]|durum|gericht|essen\b|food|dish|pizza|burger|grill|salat|getrank|drink"
    r"|angebot|bestell|order|produkt|product|sortiment|mittag|lunch|fruhstuck"
)
UNLIKELY_WORDS = re.compile(r"\b(blog|news|tag|author|\w*[ck]alend[ae]r|events?|jobs?|karriere)\b")
USELESS_WORDS = re.compile(
    r"impressum|imprint|datenschutz|privacy|cookie|widerruf|\b(agb|terms|legal|login|logout|admin"
    r"|account|cart|warenkorb|checkout|kasse|feed|wp json|xmlrpc|cdn cgi|replytocom)\b"
)
PICTURE = re.compile(r"\.(jpe?g|png|webp)$", re.IGNORECASE)
NO_DOCUMENT = re.compile(
    r"\.(gif|svg|ico|avif|css|js|json|xml|zip|gz|mp[34]|mov|webm|docx?|xlsx?|ics|vcf|apk|exe)$",
    re.IGNORECASE,
)


class Verdict(NamedTuple):
    action: Literal["fetch", "defer", "deny"]
    reason: str
    at: datetime | None = None
    problem: Problem = Problem.RATE_LIMIT


def decide(url: URL, robots: Robots, free_at: datetime, now: datetime) -> Verdict:
    if failure := robots.failure:
        reason = f"robots.txt cannot be read, so nothing may be. {failure}"
        return Verdict("deny", reason, problem=failure.problem)
    if not robots.allows(str(url)):
        return Verdict("deny", "robots.txt forbids it.", problem=Problem.ROBOTS_DENY)
    if free_at - now > LONGEST_WAIT:
        return Verdict("defer", f"{url.host} asks for a pause.", free_at)
    return Verdict("fetch", "robots.txt allows it.", max(free_at, now))


def next_interval(interval: timedelta | None, *, has_changed: bool) -> timedelta:
    if interval is None:
        return FIRST_INTERVAL
    return min(
        max(interval / 2 if has_changed else interval * 2, SHORTEST_INTERVAL), LONGEST_INTERVAL
    )


def backoff(failures: int) -> timedelta:
    return min(SHORTEST_INTERVAL * (1 << min(failures - 1, 10)), LONGEST_INTERVAL)


def priority(path: str, text: str) -> int | None:
    """How likely a link leads to the menu, or None if it is not worth a request."""
    by_path, by_text = _promise(path), _promise(text[:100])
    if by_path is None or NO_DOCUMENT.search(path):
        return None
    best = max(by_path, by_text or 0) if by_text != OTHER else by_path
    if PICTURE.search(path):
        return UNLIKELY if best == MENU else None
    return max(best, DISHES) if path.lower().endswith(".pdf") and by_text is not None else best


@lru_cache(maxsize=4096)
def _promise(text: str) -> int | None:
    words = fold(text)
    if USELESS_WORDS.search(words):
        return None
    if UNLIKELY_WORDS.search(words):
        return UNLIKELY
    return MENU if MENU_WORDS.search(words) else DISHES if DISH_WORDS.search(words) else OTHER
