"""Finds the size that each price of a dish is for: beside the price, or heading its column."""

import re
from collections.abc import Sequence
from itertools import groupby

from placescout_websites.reading import wording
from placescout_websites.reading.entries import MOST_FIGURES, Entry
from placescout_websites.reading.tokens import Kind, Token

LONGEST_LABEL = 30


class Columns:
    """The labels of the price columns, as the last header gave them."""

    def __init__(self) -> None:
        self._labels: list[Token] = []

    def advance(self, entry: Entry, *, opens_section: bool) -> None:
        above = entry.before
        if entry.name in above:
            above = above[: above.index(entry.name)]
        line = entry.figures[0].run.line
        rows = [list(row) for _, row in groupby(above, key=lambda token: token.run.line)]
        cells = [row for row in rows if row[0].run.line != line and _is_header(row, entry)]
        sizes = [token for token in above if token.kind is Kind.SIZE]
        if cells and len(sizes) <= len(cells[-1]):
            self._labels = cells[-1][:MOST_FIGURES]
        elif len(sizes) > 1:
            self._labels = _paired(sizes[:MOST_FIGURES])
        elif named := _sizes_in_prose(above, len(entry.prices)):
            self._labels = named
        elif opens_section and len(entry.prices) == 1:
            self._labels = []

    def labels(self, prices: Sequence[Token]) -> list[str | None]:
        labels = self._labels
        sizes = [token for token in labels if token.kind is Kind.SIZE]
        if len(sizes) == len(prices) > 1:
            return [size.text for size in sizes]
        found = [_above(price, labels) for price in prices]
        return [
            wording.tidy(wording.PRICE_HEADER.sub("", label.text)) or None if label else None
            for label in found
        ]


def _above(price: Token, labels: Sequence[Token]) -> Token | None:
    column = price.run.column
    placed = {abs(t.run.column - column): t for t in labels if column and t.run.column is not None}
    return placed[min(placed)] if placed and min(placed) < 1 else None


def _is_header(row: Sequence[Token], entry: Entry) -> bool:
    """Short labels that stand above the prices, and not above the name alone."""
    labels = {label for price in entry.prices if (label := _above(price, row))}
    if not labels or any(len(label.text) > LONGEST_LABEL for label in labels):
        return False
    return len(labels) > 1 or len(row) > 2 or all(label.kind is Kind.SIZE for label in labels)


def _paired(sizes: list[Token]) -> list[Token]:
    """ "klein", "26 cm", "groß", "32 cm" are two sizes, in either order."""
    words = [size for size in sizes if not wording.LAST_MEASURE.search(size.text)]
    measures = [size for size in sizes if size not in words] if len(sizes) < 20 else []
    if len(words) != len(measures):
        return sizes
    return [
        Token(Kind.SIZE, f"{word.text} {measure.text}", word.run)
        for word, measure in zip(words, measures, strict=True)
    ]


def _sizes_in_prose(above: Sequence[Token], count: int) -> list[Token]:
    """From a heading such as "Pizza (26 cm / 32 cm)"."""
    for token in reversed(above if count > 1 else []):
        if len(sizes := wording.NEXT_SIZE.findall(token.text)) == count:
            return [Token(Kind.SIZE, size, token.run) for size in sizes]
    return []


def sizes_of(
    entry: Entry, name: str, details: Sequence[Token], columns: Columns
) -> tuple[str, list[str | None]]:
    """The name without a size that only its first price is for, and a size for each price."""
    prices = entry.prices
    leading = [t.text for t in details if t.kind is Kind.SIZE and t not in entry.after]
    trailing = [token.text for token in entry.after if token.kind is Kind.SIZE]
    between = [
        " ".join(token.text for token in group)
        for kind, group in groupby(entry.figures, key=lambda token: token.kind)
        if kind is Kind.SIZE
    ]
    name, measure = _split_off(name, wording.LAST_MEASURE)
    if not measure and (first := wording.FIRST_MEASURE.match(name)):
        name, measure = name[first.end() :].strip(), first[0]
    if between and len(between) == len(prices) - 1:
        if trailing and not leading and not measure:
            return name, [*between, trailing[0]]
        if not leading and not measure:
            name, measure = _split_off(name, wording.LAST_SIZE)
        return name, [" ".join(leading[-2:]) or measure, *between]
    if len(prices) > 1:
        for sizes in (leading, trailing):
            if len(sizes) == len(prices):
                return name, [*sizes]
        if named := _sizes_in_prose([*filter(None, [entry.name]), *details], len(prices)):
            return _split_off(name, wording.LAST_SIZES)[0], [token.text for token in named]
    own = " ".join(leading[-2:] or trailing[:1]) or measure
    labels = columns.labels(prices)
    if not any(labels) and len(kinds := _alternatives(name)) == len(prices) > 1:
        return name, [*kinds]
    return name, [label or own for label in labels] if len(prices) > 1 else [own or labels[0]]


def _alternatives(name: str) -> list[str]:
    """The meats of "Döner Kalb / Pute", or the dishes of "Döner / Dürüm"."""
    first, *others = (part.strip() for part in name.split("/"))
    kinds = [first.rpartition(" ")[2], *others]
    alike = any(all(map(kind.fullmatch, kinds)) for kind in (wording.FILLING, wording.SERVING))
    return kinds if alike else []


def _split_off(name: str, size: re.Pattern[str]) -> tuple[str, str | None]:
    found = size.search(name, max(0, len(name) - LONGEST_LABEL))
    rest = name[: found.start()].rstrip(wording.EDGES) if found else ""
    return (rest, wording.tidy(found[0])) if found and rest else (name, None)
