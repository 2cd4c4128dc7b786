"""Tells which addresses are a shop's own, so that it never gets another's prices."""

import re
from typing import Self

from yarl import URL

from placescout_common.folding import fold, words_of
from placescout_common.place import Place
from placescout_common.storage.table import Model
from placescout_common.web.guard import is_within, web_url
from placescout_common.web.problems import NotRead, Problem
from placescout_websites.reading import Parsed

PORTALS = re.compile(
    r"(^|\.)(facebook|fb|instagram|tiktok|twitter|youtube|whatsapp|linktr|lieferando|takeaway"
    r"|just-eat|thuisbezorgd|pyszne|wolt|ubereats|deliveroo|doordash|grubhub|foodora|foodpanda"
    r"|glovoapp|yemeksepeti|tripadvisor|yelp|foursquare|restaurantguru|thefork|opentable|golocal"
    r"|gelbeseiten|speisekarte|wikipedia|sedo|hugedomains|afternic)(\.com?)?\.[a-z]+$"
    r"|^((maps\.)?google(\.com?)?\.[a-z]+|(maps\.app\.)?goo\.gl|g\.page|x\.com|wa\.me|t\.me)$"
)
"""Their pages show many shops, or prices with a portal's mark-up."""
FILE_HOSTS = (
    *("wixstatic.com", "filesusr.com", "usrfiles.com", "squarespace-cdn.com", "jimcdn.com"),
    *("static1.squarespace.com", "website-files.com", "cdn-website.com", "wsimg.com"),
    *("wp.com", "files.wordpress.com", "zyrosite.com", "website-editor.net"),
)
"""Where site builders keep their customers' menus and pictures."""
USUAL_PAGE = re.compile(
    r"[a-z]{2}([ ][a-z]{2})?|(index|default|home|start|main|welcome|willkommen|kontakt|contact"
    r"|impressum|about|uber uns|menu|speise|karte|getrank|bestell|order)[a-z]{0,6}( \d)?"
    r"|wp|web|html"
)
BRANCHES = re.compile(r"/(filiale|standort|location|store|restaurants|branch|sube)[a-z]*[/-].")
FILE = re.compile(r"\.(pdf|jpe?g|png|webp)$", re.IGNORECASE)
UPLOADS = re.compile(r"/(wp-content|uploads?|fileadmin|media|assets|files|static|images|img|pdf)/")
PAGE_SUFFIX = re.compile(r"\.(s?html?|php\d?|aspx?|jsp|pdf)$", re.IGNORECASE)
TRACKING = re.compile(r"utm_.*|fbclid|gclid|y_source|phpsessid|sid|ref|ver", re.IGNORECASE)
TRADE_WORDS = frozenset(
    words_of(
        "Döner Kebab Kebap Kebaphaus Grill Imbiss Haus House Pizza Pizzeria Restaurant Bistro Café "
        "Bar Burger Snack Food Shop und and the der die das zum zur bei"
    )
)
FOR_SALE = re.compile(
    r"domain\b.{0,40}\b(for sale|zum verkauf|is parked|geparkt|kaufen|erwerben)|buy this domain",
    re.IGNORECASE,
)


def normalised(text: str) -> URL:
    """Raises `NotRead`. Lists often leave the scheme out."""
    url = web_url(text if "://" in text else f"https://{text.strip()}")
    tracking = [name for name in url.query if TRACKING.fullmatch(name)] if url.query_string else []
    return url.without_query_params(*tracking) if tracking else url


def host_of(url: URL) -> str:
    """One name for the spellings of a host: with and without `www.`, over http and https."""
    return (url.host_port_subcomponent or "").removeprefix("www.")


class Owner(Model):
    """What tells a shop from others. It is empty where only an address is known."""

    name: str = ""
    locality: str = ""

    @classmethod
    def of(cls, place: Place) -> Self:
        locality = place.address.locality if place.address else None
        return cls(name=place.name or "", locality=locality or "")

    @property
    def words(self) -> list[str]:
        common = TRADE_WORDS.union(words_of(self.locality))
        return [word for word in words_of(self.name) if len(word) > 2 and word not in common]

    def is_spelt_in(self, address: str) -> bool:
        letters, words = fold(address).replace(" ", ""), self.words or words_of(self.name)
        return bool(words) and all(word in letters for word in words)

    def is_named_by(self, page: Parsed) -> bool:
        """In the title, since a portal's page names many shops in its text."""
        return bool(self.words) and set(self.words) <= set(words_of(page.title or ""))

    def is_located_by(self, path: str) -> bool:
        return bool(self.locality) and fold(self.locality) in fold(path)


class Scope(Model):
    host: str
    prefix: str = ""
    """The part of a shared host or of a chain's site, without a final slash."""
    query: dict[str, str] = {}
    """On a shared host, this may be all that names the shop."""

    @classmethod
    def of(cls, url: URL, owner: Owner) -> Self:
        host, path = host_of(url), url.path.rstrip("/")
        is_branch = BRANCHES.search(path.lower()) or owner.is_located_by(path)
        if not is_branch and owner.is_spelt_in(host) and not owner.is_spelt_in(path):
            return cls(host=host)
        folder, _, last = path.rpartition("/")
        if PAGE_SUFFIX.search(last):
            last = PAGE_SUFFIX.sub("", last)
            is_about_the_trade = set(words_of(last)) <= TRADE_WORDS
            path = folder if is_about_the_trade or not owner.name else f"{folder}/{last}"
        while path and USUAL_PAGE.fullmatch(fold(path.rpartition("/")[2])):
            path = path.rpartition("/")[0]
        query = {name: value for name, value in url.query.items() if name != "lang"}
        return cls(host=host, prefix=path, query=query)

    def contains(self, url: URL) -> bool:
        if host_of(url) != self.host or not url.path.startswith(self.prefix):
            return False
        rest = url.path[len(self.prefix) :]
        if rest[:1] not in ("", "/") and not PAGE_SUFFIX.fullmatch(rest):
            return False
        return all(url.query.get(name) == value for name, value in self.query.items())

    def admits_link(self, url: URL, owner: Owner) -> bool:
        """A file that one of the shop's pages links to is its own, wherever the site keeps it."""
        rest = url.path.removeprefix(self.prefix).lower()
        if BRANCHES.search(rest) and not owner.is_located_by(rest):
            return False
        return self.contains(url) or (bool(FILE.search(rest)) and self.admits_file(url))

    def admits_file(self, url: URL) -> bool:
        if host_of(url) != self.host:
            return is_within(url.raw_host or "", FILE_HOSTS)
        return url.path.startswith(f"{self.prefix}/") or bool(UPLOADS.match(url.path))

    def has_moved_to(self, url: URL) -> bool:
        """From `ali.de` to `ali.com`, which needs no further proof."""
        name = self.host.rpartition(".")[0]
        return not self.prefix and name[-1:].isalpha() and name == host_of(url).rpartition(".")[0]

    def check_landing(self, url: URL, page: Parsed | None, owner: Owner) -> None:
        """Raises `NotRead` unless the page out of scope that a redirect led to is the shop's."""
        is_named = not owner.name or (page is not None and owner.is_named_by(page))
        if not (is_named or self.has_moved_to(url)):
            where = f"{url.host}{url.path[:100]}"
            raise NotRead(Problem.GONE, f"It now leads to {where}, which does not name the shop.")


def is_parked(page: Parsed) -> bool:
    return len(page.items) < 5 and any(map(FOR_SALE.search, [page.title or "", *page.blocks[:10]]))
