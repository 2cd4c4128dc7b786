"""Follows the headings that a dish stands under."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from placescout_websites.reading import wording
from placescout_websites.reading.entries import Entry
from placescout_websites.reading.tokens import LONGEST_NAME, Kind, Token

SEPARATOR = " › "
LONGEST_HEADING = 60
PAGE_TITLE = 6
"""The rank of `<h1>`, which names the shop or the page more often than a section."""
GUESSED = 1
"""Up to this rank, only its look makes a text a heading."""


@dataclass(slots=True)
class Heading:
    text: str
    rank: int
    style: str
    scope: int
    """Its bond with its first dish. A weaker bond leads out of its part of the document."""


class Sections:
    def __init__(self, entries: Sequence[Entry], styles: set[str]) -> None:
        self._styles = styles
        self._open: list[Heading] = []
        self._found = {entry: self._headings_before(entry) for entry in entries}
        for entry, following in pairwise(entries):
            if heading := _priced_heading(entry, following):
                self._found[following].insert(0, heading)
        # What only ever follows a heading is a subtitle or a teaser.
        self._leading = {
            max(found, key=lambda heading: heading.rank).style
            for found in self._found.values()
            if found
        }

    @property
    def current(self) -> str | None:
        """The nearest heading, behind the one above it."""
        outer = [heading for heading in self._open[-2:-1] if heading.rank < PAGE_TITLE]
        texts = [heading.text for heading in (*outer, *self._open[-1:])]
        return SEPARATOR.join(t for t in texts if not wording.NO_SECTION.fullmatch(t)) or None

    @property
    def innermost(self) -> str | None:
        return (self.current or "").rpartition(SEPARATOR)[2] or None

    def is_heading(self, token: Token) -> bool:
        look, text = token.run.look, token.text
        longest = LONGEST_NAME if GUESSED < look.rank < PAGE_TITLE else LONGEST_HEADING
        if token.kind is not Kind.WORDS or len(text) > longest or look.emphasis < 0:
            return False
        if look.rank:
            return True
        stands_out = look.style in self._styles or look.emphasis >= 2 or text.isupper()
        return stands_out and not text[0].islower() and not token.numbered

    def advance(self, entry: Entry) -> bool:
        """Takes in the headings before an entry, and says whether there were any."""
        found = [h for h in self._found[entry] if h.rank > GUESSED or h.style in self._leading]
        if found:
            weakest = min(token.bond for token in (*entry.lead, entry.figures[0]))
            self._open = [heading for heading in self._open if heading.scope <= weakest]
        for heading in found:
            while self._open and _replaces(heading, self._open[-1]):
                self._open.pop()
            self._open.append(heading)
        return bool(found)

    def _headings_before(self, entry: Entry) -> list[Heading]:
        found: list[Heading] = []
        scope, above_name = entry.figures[0].bond, entry.name not in entry.before
        line = None
        for token in reversed(entry.before):
            run = token.run
            if above_name and (
                (self.is_heading(token) and _may_head(token, entry))
                or (not found and scope < entry.onward and _is_label(token))
            ):
                # Of a row of column labels, only the first may name the section.
                if run.line == line:
                    found.pop()
                line = None
                if not wording.COLUMN_LABEL.fullmatch(token.text):
                    found.append(Heading(token.text, run.look.rank, run.look.style, scope))
                    line = run.line
            above_name |= token is entry.name
            scope = min(scope, token.bond)
        return found[::-1]


def _priced_heading(entry: Entry, following: Entry) -> Heading | None:
    """ "Pizza ab 6 €" as a heading is an item, and also the section of the dishes below it."""
    name, below = entry.name, following.name
    if not name or not below or name.run is not entry.prices[0].run:
        return None
    look = name.run.look
    is_first = below.run.look.rank < look.rank and entry.onward >= name.bond
    if look.rank > GUESSED and is_first and wording.FROM_OR_EACH.search(name.run.text):
        return Heading(name.text, look.rank, look.style, entry.onward)
    return None


def _replaces(new: Heading, old: Heading) -> bool:
    """In a scan, of two headings in capitals one may seem smaller by chance."""
    return old.rank <= new.rank or (not new.rank and new.text.isupper() and old.text.isupper())


def _is_label(token: Token) -> bool:
    """A few plain words right before a list or a table are its heading."""
    text = token.text
    is_short = text.count(" ") < 3 and "," not in text
    return (
        token.kind is Kind.WORDS and is_short and text[0].isupper() and not token.run.look.emphasis
    )


def _may_head(token: Token, entry: Entry) -> bool:
    """A badge on a card is no heading, though a card may be a whole section of one dish."""
    return token not in entry.card or token.run.look.rank > GUESSED
