"""Reads HTML and plain text."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from placescout_websites.reading.linked_data import declared_items
from placescout_websites.reading.markup import runs_of, runs_of_text
from placescout_websites.reading.menu import read_menu
from placescout_websites.reading.parsed import Item, Link, Parsed
from placescout_websites.reading.runs import one_line

MOST_LINKS = 5000
LONGEST_URL = 2000
LONGEST_LABEL = 200
NODES_OF_A_LABEL = 60
TARGETS = {
    "a": "href",
    "area": "href",
    "frame": "src",
    "iframe": "src",
    "embed": "src",
    "object": "data",
}
SELECTOR = ",".join([*TARGETS, "img", "meta", "base", "title", 'script[type*="ld+json"]'])
REFRESH = re.compile(r"""[\d.\s]*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
SIMPLE_PATH = re.compile(r"(?:/(?!/)|(?=\w))[\w/-]*(?:\.\w+)?")
ORIGIN_AND_FOLDER = re.compile(r"(https?://[^/?#]+)(/(?:[^?#]*/)?)")

Found = list[tuple[str | None, str | None]]


def read_text(text: str) -> Parsed:
    blocks, items = read_menu(runs_of_text(text))
    return Parsed(blocks=blocks, items=items)


def read_html(text: str, url: str) -> Parsed:
    tree = LexborHTMLParser(text)
    blocks, items = read_menu(runs_of(tree.body) if tree.body else [])
    links: Found = []
    pictures: Found = []
    declared: list[tuple[Item, str]] = []
    robots: list[str] = []
    title = base = None
    for node in tree.css(SELECTOR):
        tag, attributes = node.tag, node.attributes
        if tag in TARGETS:
            links.append((attributes.get(TARGETS[tag]), _label(node, attributes)))
        elif tag == "img":
            pictures.append((_source(attributes), attributes.get("alt") or attributes.get("title")))
        elif tag == "script":
            declared += declared_items(node.text())
        elif tag == "title":
            title = title or _short(node.text())
        elif tag == "base":
            base = base or _absolute(url, attributes.get("href") or "")
        elif content := attributes.get("content"):
            keys = attributes.get("name"), attributes.get("property"), attributes.get("http-equiv")
            name = next(filter(None, keys), "").lower()
            if name in ("robots", "placescout"):
                robots += re.split(r"[\s,]+", content.lower())
            elif name == "og:image":
                pictures.append((content, None))
            elif name == "refresh" and (target := REFRESH.match(content)):
                links.append((target[1], None))
    for item, description in _unseen(declared, items):
        items.append(item)
        parts = item.name, item.size, description, f"{item.price:.2f} {item.currency}"
        blocks.append(" ".join(filter(None, parts)))
    language = tree.root.attributes.get("lang") if tree.root else None
    return Parsed(
        title=title or None,
        language=_short(language).lower()[:35] or None,
        blocks=blocks,
        links=resolved(base or url, links),
        pictures=resolved(base or url, pictures),
        items=items,
        noindex="noindex" in robots or "none" in robots,
        nofollow="nofollow" in robots or "none" in robots,
    )


def _unseen(declared: list[tuple[Item, str]], shown: list[Item]) -> Iterator[tuple[Item, str]]:
    """What visitors see is kept up better than what is written for search engines."""
    names = {item.name.casefold() for item in shown}
    return (pair for pair in dict.fromkeys(declared) if pair[0].name.casefold() not in names)


def _label(node: LexborNode, attributes: dict[str, str | None]) -> str | None:
    # Links that are left open hold all that follows them, so only their start is looked at.
    inside = islice(node.traverse(include_text=True), NODES_OF_A_LABEL) if node.tag == "a" else ()
    label = " ".join([part.text_content or "" for part in inside]).strip()
    label = label or attributes.get("aria-label") or attributes.get("title") or ""
    if not label and (picture := node.first_child) and picture.tag == "img":
        return picture.attributes.get("alt")
    return label or attributes.get("alt")


def _source(attributes: dict[str, str | None]) -> str | None:
    """A picture that is loaded late has only a placeholder in `src`."""
    for name in ("data-src", "data-lazy-src", "data-original", "src", "srcset"):
        source = attributes.get(name)
        if source and not source.startswith("data:"):
            return (
                source.rpartition(", ")[2].strip().partition(" ")[0] if name == "srcset" else source
            )
    return None


def resolved(base: str, found: Iterable[tuple[str | None, str | None]]) -> list[Link]:
    """One link an address, with the first label that it was given."""
    labels: dict[str, str] = {}
    parts = ORIGIN_AND_FOLDER.match(base)
    for target, label in found:
        if not target or target[0] == "#":
            continue
        # Most links need none of the care that makes `urljoin` the dearest part of a page.
        if parts and len(target) < LONGEST_LABEL and SIMPLE_PATH.fullmatch(target):
            url: str | None = parts[1 if target[0] == "/" else 0] + target
        else:
            url = _absolute(base, target)
        if url and not labels.get(url):
            labels[url] = _short(label)
            if len(labels) == MOST_LINKS:
                break
    return [Link(url, label) for url, label in labels.items()]


def _absolute(base: str, target: str) -> str | None:
    try:
        url = urljoin(base, target.strip().replace("\\", "/")).partition("#")[0]
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) and len(url) <= LONGEST_URL else None


def _short(text: str | None) -> str:
    return one_line(text)[:LONGEST_LABEL] if text else ""
