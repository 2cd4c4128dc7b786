"""Finds the name that belongs to each price.

Prices with no words between them form an entry. The words that are tied closer to an entry than
its neighbours are make up its card: a table row, a list item, a line of a PDF. The name is the
text in or before the card that looks most like one.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import NamedTuple

from placescout_websites.reading import wording
from placescout_websites.reading.tokens import LONGEST_NAME, TIGHT, Kind, Token

REACH = 7
"""How many texts a name may stand from its price."""
MOST_SIZES = 8
MOST_FIGURES = 5 * MOST_SIZES


@dataclass(slots=True, eq=False)
class Entry:
    lead: list[Token]
    """All between the entry before and this one."""
    figures: list[Token]
    """Its prices, and the sizes among them."""
    before: list[Token] = field(default_factory=list)
    """The words of `lead` that are not tied to the entry before."""
    after: list[Token] = field(default_factory=list)
    """The words that follow it on its card."""
    below: list[Token] = field(default_factory=list)
    """What follows it outside its card, and may describe it."""
    following: list[Token] = field(default_factory=list)
    """All between this entry and the next."""
    card: set[Token] = field(default_factory=set)
    name: Token | None = None
    onward: int = -1
    """Its bond with the next entry."""

    @property
    def prices(self) -> list[Token]:
        return [token for token in self.figures if token.kind is Kind.PRICE]


class Styles(NamedTuple):
    of_names: set[str]
    of_sections: set[str]


def find_entries(tokens: Sequence[Token]) -> tuple[list[Entry], Styles]:
    entries, rest = _grouped(tokens)
    _draw_cards(entries, rest)
    styles = _styles(entries)
    named: list[Entry] = []
    for entry in entries:
        if pairs := _side_by_side(entry):
            named += pairs
        else:
            entry.name = _best_name(entry, styles, taken=named[-1].name if named else None)
            named.append(entry)
    _name_from_below(named, styles)
    return named, styles


def _grouped(tokens: Sequence[Token]) -> tuple[list[Entry], list[Token]]:
    entries: list[Entry] = []
    lead: list[Token] = []
    has_words = True
    for token in tokens:
        if token.kind is not Kind.PRICE:
            lead.append(token)
            has_words |= token.kind is Kind.WORDS
            continue
        if has_words:
            entries.append(Entry(lead, [token]))
        else:
            entries[-1].figures += [*lead, token]
        lead, has_words = [], False
        entries[-1].following = lead
    return entries, lead


def _draw_cards(entries: list[Entry], rest: list[Token]) -> None:
    gaps = [[token.bond for token in (*entry.lead, entry.figures[0])] for entry in entries]
    gaps.append([*(token.bond for token in rest), -1])
    gaps[0][0] = -1
    weakest = [min(gap) for gap in gaps]
    for index, bonds in enumerate(gaps):
        previous = entries[index - 1] if index else None
        entry = entries[index] if index < len(entries) else None
        if entry:
            entry.onward = weakest[index + 1]
        backward = list(accumulate(bonds, min))
        forward = list(accumulate(reversed(bonds), min))[-2::-1]
        for token, back, forth in zip(
            entry.lead if entry else rest, backward, forward, strict=False
        ):
            if previous and (back == forth or forth < back == weakest[index - 1]):
                previous.below.append(token)
            if previous and back > forth:
                if back > weakest[index - 1] and len(previous.after) < REACH:
                    previous.after.append(token)
                    previous.card.add(token)
            elif entry:
                entry.before.append(token)
                if forth > max(back, entry.onward):
                    entry.card.add(token)


def _styles(entries: list[Entry]) -> Styles:
    """A name's style comes back with each price, a section's only after several."""
    as_name, as_section = Counter[str](), Counter[str]()
    seen: defaultdict[str, list[int]] = defaultdict(list)
    for index, entry in enumerate(entries):
        for token in entry.before:
            look = token.run.look
            if token.kind is Kind.WORDS and (look.emphasis > 0 or look.rank):
                seen[look.style].append(index)
                as_name[look.style] += token in entry.card or token.numbered
        as_name.update(token.run.look.style for token in entry.after[:1])
    for style, places in seen.items():
        for place, following in zip(places, [*places[1:], len(entries)], strict=True):
            as_name[style] += following - place == 1
            as_section[style] += following - place > 1
    of_sections = {style for style, count in as_section.items() if count * 2 > as_name[style]}
    return Styles(
        {style for style, count in as_name.items() if count > 2} - of_sections, of_sections
    )


def _side_by_side(entry: Entry) -> list[Entry]:
    """One box with a name on each line, beside another with a price on each.

    If the two differ in length, the entry stays without a name.
    """
    prices = entry.figures
    if len({token.run.line for token in prices}) < max(2, len(prices)):
        return []
    words = [token for token in entry.before if token.kind is Kind.WORDS]
    seam = prices[0].bond
    if len(entry.prices) < len(prices) or any(token.bond <= seam for token in prices[1:]):
        return []
    start = max((i for i, token in enumerate(words) if token.bond <= seam), default=0)
    box = words[start:]
    names = [token for token in box if not _describes(token.text)]
    stressed = [token for token in names if token.run.look.emphasis > 0]
    for found in (box, names, stressed, [token for token in names if not token.run.look.rank]):
        if len(found) == len(prices) and len({token.run.look for token in found}) == 1:
            leads = [entry.lead[: entry.lead.index(found[0])], *([] for _ in found[1:])]
            return [
                Entry([*lead, name], [price], before=[*lead, name], name=name)
                for lead, name, price in zip(leads, found, prices, strict=True)
            ]
    is_list = len(names) > 2 < len(prices) and len({token.run.look for token in names}) == 1
    return [entry] if is_list else []


def _name_from_below(entries: list[Entry], styles: Styles) -> None:
    """Without cards, only the ends of a list show that each price stands above its name.

    Its first price has no name before it, and its last has one after it.
    """
    end = 0
    for style, group in groupby(entries, key=_style_below):
        row = list(group)
        end += len(row)
        first = row[0].name
        if style is None or len(row) < 2 or style in styles.of_sections:
            continue
        if first and (first.run.look.style == style or not _heads_more(first, styles)):
            continue
        if end < len(entries) and entries[end].name is row[-1].following[0]:
            continue
        for entry, following in zip(row, entries[end - len(row) + 1 : end + 1], strict=False):
            following.before = [t for t in following.before if t is not entry.following[0]]
        for entry in row:
            entry.name, entry.after, entry.below = entry.following[0], entry.following[:1], []


def _style_below(entry: Entry) -> str | None:
    """The style of a stressed text that follows the price and is on no card."""
    if not entry.following or entry.card:
        return None
    token = entry.following[0]
    is_name = token.kind is Kind.WORDS and token.run.look.emphasis >= 2
    return token.run.look.style if is_name and token.bond >= entry.onward else None


def _best_name(entry: Entry, styles: Styles, taken: Token | None) -> Token | None:
    before = [t for t in entry.before if t.kind is Kind.WORDS and t is not taken][-REACH:]
    after = [token for token in entry.after if token.kind is Kind.WORDS]
    headings = [i for i, t in enumerate(before) if t.run.look.rank > 4 and _heads_more(t, styles)]
    before = before[max(headings, default=0) :]
    # The first cell of a row of sizes heads the column of names.
    headers = Counter(token.run.line for token in entry.before if token.kind is Kind.SIZE)
    if any(token.run.line == entry.figures[0].run.line for token in before):
        before = [t for t in before if headers[t.run.line] < 2 or t.run.line == before[-1].run.line]
    first = next((t for t in before if t in entry.card and not _heads_more(t, styles)), None)
    line = entry.figures[0].run.line
    scores: dict[Token, float] = {}
    for distance, token in enumerate(reversed(before)):
        place = (
            2 + 1.5 * (token is first) - 0.1 * distance if token in entry.card else -0.6 * distance
        )
        scores[token] = _likeness(token, styles) + place + (token.run.line == line)
    for distance, token in enumerate(after):
        place = 3.5 if first is None and token.run.line == line else 0.5
        scores[token] = _likeness(token, styles) + place - 0.5 * distance
    return max(scores, key=scores.__getitem__, default=None)


def _heads_more(token: Token, styles: Styles) -> bool:
    """Whether it heads a section, a column or the page."""
    look = token.run.look
    if token.numbered and not look.rank:
        return False
    if look.style in styles.of_sections or wording.COLUMN_LABEL.fullmatch(token.text):
        return True
    return look.rank > 4 and look.style not in styles.of_names


def _likeness(token: Token, styles: Styles) -> float:
    look, text = token.run.look, token.text
    score: float = -2
    if not _heads_more(token, styles):
        is_stressed_name = look.emphasis >= 2 and look.style in styles.of_names
        score = look.emphasis + 3.5 * is_stressed_name + 5.5 * token.numbered
    if len(text) > LONGEST_NAME:
        return score - 10
    if text[0].islower() or text[0] in "(&+":
        score -= 4.5 if look.emphasis < 2 else 2
    elif wording.GOES_ON.match(text):
        score -= 2
    if token.bond == TIGHT:
        score -= 0.5
    lists = 1.2 * text.count(",") + 0.5 * len(wording.JOINS.findall(text))
    return score - min(3.5, lists) - len(text) / 60


def _describes(text: str) -> bool:
    return text[0].islower() or text.count(",") > 1
