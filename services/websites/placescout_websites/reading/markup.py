"""Flattens an HTML tree into runs of text, keeping what tags and class names say about each."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from placescout_websites.reading.runs import PLAIN, Look, Run, one_line, rest_of_price


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SKIPPED = _set(
    """script style template svg head title iframe object canvas video audio textarea del s strike
    rt -comment"""
)
INLINE = _set(
    """a abbr b bdi bdo big cite code data em font i img ins label mark nobr picture q small span
    strong sub sup time tt u var wbr"""
)
CELLS = frozenset({"td", "th"})
HEADINGS = {"h1": 6, "h2": 5, "h3": 4, "h4": 3, "h5": 2, "h6": 2, "caption": 3, "summary": 3}
EMPHASIS = {"b": 2, "strong": 2, "dt": 2, "th": 2, "em": -1, "i": -1, "small": -2, "button": -1}
CLASS_WORDS = re.compile(r"[A-Z]?[a-z]+")
STRUCK = re.compile(
    r"line-through|strike|"
    r"(?:(?<![a-z])|(?-i:(?=[A-Z])))(?:old|was|alter?|original|compare)[-_]?(?:price|preis)|"
    r"(?:price|preis)[-_]{0,2}(?:old|alt|was)\b|screen-reader-text",
    re.IGNORECASE,
)
PRICE = re.compile(r"(?i)(?:price|preis|amount)(?:[-_]*(?:tag|value|badge))?(?!\S)")
BOLD = re.compile(r"font-weight: ?(?:bold|[6-9]00)")
NAME = _set("name title titel heading headline")
SECTION = _set("category cat kategorie section group rubrik")
DESCRIPTION = _set(
    """desc descr description beschreibung ingredients zutaten note subtitle sub muted details
    allergens allergene allergen"""
)
ACCORDION = _set("accordion akkordeon collapsible")
BADGE = _set("badge tag chip ribbon pill kicker eyebrow btn")
LONGEST_RUN = 2000


class Element(NamedTuple):
    look: Look
    is_inline: bool
    is_raised: bool
    reach: int
    """How many levels of blocks its look goes on into."""


@lru_cache(4096)
def _element(tag: str, classes: str, style: str, parent: Element) -> Element | None:
    """None for what a visitor does not read, such as an old price."""
    if STRUCK.search(classes) or "line-through" in style:
        return None
    if tag in ("a", "button") and parent.look.rank > 1 and parent.reach > 0:
        return parent._replace(
            is_inline=True
        )  # The switch of an accordion is the heading's own text.
    inline = tag in INLINE
    reach = parent.reach - (not inline)
    outer = parent.look if reach >= 0 else PLAIN
    words = {word.lower() for word in CLASS_WORDS.findall(classes)}
    emphasis: float | None = None
    rank = HEADINGS.get("summary" if tag == "button" and words & ACCORDION else tag, 0)
    is_price = bool(words & {"price", "preis", "amount"} and PRICE.search(classes))
    if rank:
        emphasis = 3
    elif words & BADGE:
        emphasis = -5
    elif words & DESCRIPTION:
        emphasis = -3
    elif words & NAME:
        emphasis, rank = 3, 0 if "name" in words else 1
        rank = 3 if words & SECTION else rank
    elif tag in EMPHASIS and outer.emphasis in (0, -1):
        emphasis = EMPHASIS[tag]
    elif not outer.emphasis and (words & {"bold", "semibold"} or BOLD.search(style)):
        emphasis = 2
    raised = tag == "sup" or (inline and parent.is_raised)
    if emphasis is None and not is_price and (outer.emphasis or (inline and not classes)):
        return Element(outer, inline, raised, reach)
    if inline and outer.rank and (emphasis or 0) > 0:
        return Element(outer, inline, raised, reach)
    look = Look(f"{tag}.{classes}", emphasis or 0, rank, is_price or (inline and outer.is_price))
    return Element(look, inline, raised, 0 if is_price else 1)


def runs_of(root: LexborNode) -> list[Run]:
    """Walks without recursion, as elements may be nested to any depth."""
    runs: list[Run] = []
    element, column = Element(PLAIN, False, False, 0), None
    stack: list[tuple[LexborNode, Element, int | None, int]] = []
    line = bond = next_column = 0
    spaced = True
    node = root.first_child
    while True:
        while node is None:
            if not stack:
                return runs
            closed, left = element, stack.pop()
            node, element, inner, (column, next_column) = left[0], left[1], column, left[2:]
            line += not closed.is_inline and inner == column
            bond = min(bond, len(stack))
            node = node.next
        tag = node.tag
        if tag == "-text":
            raw = node.text_content or ""
            if text := one_line(raw):
                run = Run(text, line, bond, element.look, column)
                if not _absorbed(runs, run, element, spaced or raw[0].isspace()):
                    runs.append(run)
                    if "\n" in raw and stack and stack[-1][0].tag == "pre":
                        runs[-1:] = runs_of_text(raw, line, bond)
                        line = runs[-1].line
                bond, spaced = len(stack), raw[-1].isspace()
            else:
                spaced = True
        elif tag == "br":
            line += 1
        elif tag and tag not in SKIPPED:
            child = node.first_child
            if child is None and tag not in CELLS:
                line += tag not in INLINE
            else:
                attributes = node.attributes
                classes = attributes.get("itemprop") or attributes.get("class") or ""
                style = attributes.get("style") or ""
                if inner_element := _element(tag, classes[:200], style[:200], element):
                    cell = column
                    if tag in CELLS:
                        span = attributes.get("colspan") or ""
                        cell = next_column
                        next_column += int(span) if span.isdecimal() and len(span) < 4 else 1
                    elif not inner_element.is_inline:
                        line += 1
                    stack.append((node, element, column, next_column))
                    if tag == "tr":
                        next_column, cell = 0, None
                    node, element, column = child, inner_element, cell
                    continue
        node = node.next


def _absorbed(runs: list[Run], run: Run, element: Element, spaced: bool) -> bool:
    """Editors cut words and prices into several elements. Raised codes are left out."""
    if not runs or (last := runs[-1]).line != run.line or len(last.text) > LONGEST_RUN:
        return False
    text = run.text
    if last.column != run.column:
        return False
    is_initial = len(last.text) == 1 and last.text.isupper() and text[0].islower()
    if rest := rest_of_price(last.text, text, raised=element.is_raised):
        last.text += rest
    elif element.is_raised:
        return True
    elif last.look != run.look and not (is_initial and not spaced):
        return False
    elif spaced:
        last.text += f" {text}"
    elif text[0].islower() or not (text[0].isalnum() or last.text[-1].isalnum()):
        last.text, last.look = last.text + text, run.look
    else:
        return False
    return True


def runs_of_text(text: str, first_line: int = 0, bond: int = 0) -> list[Run]:
    """Plain text, in which an empty line parts what belongs together."""
    runs: list[Run] = []
    closeness = 0
    for line, raw in enumerate(text.splitlines(), first_line):
        if words := one_line(raw):
            runs.append(Run(words, line, bond + closeness))
        closeness = bool(words)
    return runs
