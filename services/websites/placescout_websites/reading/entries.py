"""Finds the name that belongs to each price.

Prices with no words between them form an entry. The words that are tied closer to an entry than
its neighbours are make up its card: a table row, a list item, a line of a PDF. The name is the
text in or before the card that looks most like one.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from placescout_websites.reading import wording
from placescout_websites.reading.tokens import LONGEST_NAME, TIGHT, Kind, Token

REACH = 7
"""How many texts a name may stand from its price."""
MOST_SIZES = 8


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
    card: set[Token] = field(default_factory=set)
    name: Token | None = None

    @property
    def prices(self) -> list[Token]:
        return [token for token in self.figures if token.kind is Kind.PRICE]


def find_entries(tokens: Sequence[Token]) -> tuple[list[Entry], set[str]]:
    """The entries, and the styles in which sections are headed."""
    entries, rest = _grouped(tokens)
    _draw_cards(entries, rest)
    section_styles = _section_styles(entries)
    named: list[Entry] = []
    for entry in entries:
        if pairs := _side_by_side(entry):
            named += pairs
            continue
        taken = named[-1].name if named else None
        entry.name = _best_name(entry, section_styles, taken)
        named.append(entry)
    return named, section_styles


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
    return entries, lead


def _draw_cards(entries: list[Entry], rest: list[Token]) -> None:
    gaps = [[token.bond for token in (*entry.lead, entry.figures[0])] for entry in entries]
    gaps.append([*(token.bond for token in rest), -1])
    gaps[0][0] = -1
    weakest = [min(gap) for gap in gaps]
    for index, bonds in enumerate(gaps):
        previous = entries[index - 1] if index else None
        entry = entries[index] if index < len(entries) else None
        backward = list(accumulate(bonds, min))
        forward = list(accumulate(reversed(bonds), min))[-2::-1]
        for token, back, forth in zip(
            entry.lead if entry else rest, backward, forward, strict=False
        ):
            if previous and back > forth:
                if back > weakest[index - 1] and len(previous.after) < REACH:
                    previous.after.append(token)
                    previous.card.add(token)
            elif entry:
                entry.before.append(token)
                if forth > max(back, weakest[index + 1]):
                    entry.card.add(token)


def _section_styles(entries: list[Entry]) -> set[str]:
    """A name's style comes back with each price, a section's only after several."""
    as_name, as_section = Counter[str](), Counter[str]()
    seen: defaultdict[str, list[int]] = defaultdict(list)
    for index, entry in enumerate(entries):
        for token in entry.before:
            look = token.run.look
            if token.kind is Kind.WORDS and (look.emphasis > 0 or look.rank):
                seen[look.style].append(index)
                as_name[look.style] += token in entry.card
    for style, places in seen.items():
        for place, following in zip(places, [*places[1:], len(entries)], strict=True):
            as_name[style] += following - place == 1
            as_section[style] += following - place > 1
    return {style for style, count in as_section.items() if count * 2 > as_name[style]}


def _side_by_side(entry: Entry) -> list[Entry]:
    """One box with a name on each line, beside another with a price on each."""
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
    return []


def _best_name(entry: Entry, section_styles: set[str], taken: Token | None) -> Token | None:
    before = [token for token in entry.before if token.kind is Kind.WORDS][-REACH:]
    after = [token for token in entry.after if token.kind is Kind.WORDS]
    first = next((token for token in before if token in entry.card), None)
    line = entry.figures[0].run.line
    scores: dict[Token, float] = {}
    for distance, token in enumerate(reversed(before)):
        score = _likeness(token, section_styles)
        if token in entry.card:
            score += 2 + 1.5 * (token is first) - 0.1 * distance
        else:
            score += (token.run.line == line) - 0.6 * distance
        scores[token] = score
    for distance, token in enumerate(after):
        scores[token] = _likeness(token, section_styles) + 0.5 - 0.5 * distance
    scores.pop(taken, None) if taken else None
    return max(scores, key=scores.__getitem__, default=None)


def _likeness(token: Token, section_styles: set[str]) -> float:
    look, text = token.run.look, token.text
    score = -2 if look.style in section_styles else look.emphasis
    score += 3 * token.numbered
    if len(text) > LONGEST_NAME:
        return score - 10
    if text[0].islower() or text[0] in "(&+":
        score -= 4.5
    elif wording.GOES_ON.match(text):
        score -= 2
    if token.bond == TIGHT:
        score -= 0.5
    return score - min(3.5, 1.2 * len(wording.DESCRIBES.findall(text))) - len(text) / 60


def _describes(text: str) -> bool:
    return text[0].islower() or text.count(",") > 1
