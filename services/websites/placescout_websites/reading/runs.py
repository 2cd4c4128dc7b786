"""The form that every kind of document is brought into: runs of text, and how they are set."""

import re
from dataclasses import dataclass

from placescout_websites.reading.prices import CURRENCY

LONE_CURRENCY = re.compile(CURRENCY)
CENTS = re.compile(r"(?:\d\d|[-–]{1,2})(?![\d,.\w])")
SEPARATOR_AND_CENTS = re.compile(r"[,.](?:\d\d|[-–]{1,2})?(?![\d,.\w])")
OPEN_PRICE = re.compile(r"(?<![\d,.])\d{1,3}[,.]$")
WHOLE_UNITS = re.compile(r"(?:^|[€$£]\s?)\d{1,3}[,.]?$")
INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\0-\x1f\x7f-\x9f\xad\u200b\ufeff\ud800-\udfff]")
"""Colour codes, control characters, hints on where to break a line, and halves of characters."""


@dataclass(frozen=True, slots=True)
class Look:
    """What markup or type says about a text."""

    style: str = ""
    """Equal for texts that are set alike."""
    emphasis: float = 0
    """About 3 for the name of a dish, and -3 for its description."""
    rank: int = 0
    """Above 0 for what may head a section; the higher, the further out."""
    is_price: bool = False


PLAIN = Look()


@dataclass(slots=True)
class Run:
    text: str
    line: int
    bond: int = 0
    """How closely it is tied to the run before: in HTML, the depth of their common ancestor."""
    look: Look = PLAIN
    column: float | None = None
    """Where it stands across a table or a page."""


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(INVISIBLE.sub("", line).split())


def rest_of_price(before: str, text: str, *, raised: bool) -> str | None:
    """What to append if `text` goes on with a price, whose parts are often set apart."""
    last, end = before[-1], before[-8:]
    if last.isdigit():
        if LONE_CURRENCY.fullmatch(text):
            return f" {text}"
        if SEPARATOR_AND_CENTS.match(text):
            return text
        if raised and CENTS.match(text) and WHOLE_UNITS.search(end):
            return f",{text}"
    elif last in ",.":
        if OPEN_PRICE.search(end) and CENTS.match(text) and (raised or len(text) < 5):
            return text
    elif text[0].isdigit() and LONE_CURRENCY.fullmatch(before):
        return f" {text}"
    return None
