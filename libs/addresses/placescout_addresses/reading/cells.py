"""Reduces a cell to the text that was meant, and quotes it in messages."""

import re
import unicodedata
from collections.abc import Sequence

_PLACEHOLDER = re.compile(
    r"""[-–—_.?/*,; ]*|NA|NaN|nan|None|\\N|\#(N/A|NV|[A-Z/0]+[!?])|\#{3,}
    |(?i:n/a|n\.\ ?[av]\.?|k\.\ ?a\.?|<?null>?|undefined|unknown|unnamed|unbekannt|tb[acd]|x{3,}
        |keine?|keine\ angaben?|ohne\ (angabe|namen?)|nicht\ (bekannt|vorhanden)|entfällt
        |no\ name|not\ (available|applicable|known))""",
    re.VERBOSE,
)
# Colour codes, control characters, what only steers the display, and halves of characters.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff\ud800-\udfff]"
)
_PROTECTED = re.compile(r"'\s*[-=+@\d]")
_LINES_NAMED = 5


def clean(cell: str, line_break: str = " ") -> str:
    """One line of text, without what protects it from Excel; empty for a placeholder."""
    text = cell.strip()
    if not text.isprintable():
        lines = [line.strip() for line in _INVISIBLE.sub("", text).splitlines()]
        lines[:-1] = (line.removesuffix(line_break.strip()) for line in lines[:-1])
        text = line_break.join(filter(None, lines))
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1].replace('""', '"').strip()
    elif _PROTECTED.match(text):
        text = text[1:].lstrip()
    return "" if _PLACEHOLDER.fullmatch(text) else text


def number_text(number: float) -> str:
    """A spreadsheet knows no integers, so the postcode 70173 arrives as 70173.0."""
    return repr(number).removesuffix(".0")


def quoted(text: str) -> str:
    text = " ".join(_INVISIBLE.sub("", text[:200]).split())
    return f'"{text}"' if len(text) <= 60 else f'"{text[:59]}…"'


def on_lines(lines: Sequence[int]) -> str:
    if len(lines) == 1:
        return f"line {lines[0]}"
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    return f"lines {', '.join(map(str, lines[:_LINES_NAMED]))}{more}"
