"""Puts the pieces of text on a page into reading order: column by column, and line by line."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from placescout_websites.reading import wording
from placescout_websites.reading.prices import find_prices
from placescout_websites.reading.runs import Look, Run, rest_of_price

DEEPEST_CUT = 12
MOST_GUTTERS = 40


@dataclass(slots=True, eq=False)
class Piece:
    """Text on one line, in one type, without a wide gap. `y` is its middle and grows downwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: str = ""
    is_bold: bool = False
    is_priced: bool = field(init=False, default=False)
    is_wordy: bool = field(init=False, default=False)
    """Whether it might be a name."""


def runs_of_pages(pages: Iterable[list[Piece]]) -> list[Run]:
    runs: list[Run] = []
    line = 0
    for page in pages:
        pieces = _whole_prices(page)
        if not pieces:
            continue
        for piece in pieces:
            _classify(piece)
        usual = median(piece.size for piece in pieces)
        for column in _columns(pieces, DEEPEST_CUT):
            rows = _with_stray_prices(rows_of(column))
            names = [p.size for row in rows if _has_price(row) for p in row if p.is_wordy]
            ordinary = max(usual, median(names)) if names else usual
            for row, is_close in zip(rows, _close_to_the_last(rows, usual), strict=True):
                line += 1
                for piece in row:
                    bond = int(is_close) if piece is row[0] else 2
                    across = (piece.left + piece.right) / 2 / (2.5 * usual)
                    look = _look(piece, ordinary, is_alone=not _has_price(row))
                    runs.append(Run(piece.text, line, bond, look, across))
    return runs


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    anchor = None
    for piece in sorted(pieces, key=lambda piece: piece.y):
        if anchor and piece.y - anchor.y < 0.5 * min(max(anchor.size, piece.size), 2 * anchor.size):
            rows[-1].append(piece)
            anchor = max(anchor, piece, key=lambda piece: piece.size)
        else:
            rows.append([anchor := piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _close_to_the_last(rows: Sequence[list[Piece]], size: float) -> list[bool]:
    """The lines of one dish stand closer together than two dishes do."""
    middles = [median(piece.y for piece in row) for row in rows]
    steps = [below - above for above, below in pairwise(middles)]
    wide = sorted(steps)[len(steps) * 4 // 5] if steps else 0
    ends = [all(map(_is_price, row)) for row in rows]
    return [
        False,
        *(s < wide - 0.3 * size and not end for s, end in zip(steps, ends, strict=False)),
    ]


def _whole_prices(pieces: list[Piece]) -> list[Piece]:
    """Joins the parts of each price, and drops the small raised codes for additives."""
    whole: list[Piece] = []
    for row in rows_of(pieces):
        last = None
        for piece in row:
            if last and piece.left - last.right < 1.5 * last.size:
                raised = piece.size < 0.86 * last.size and piece.y < last.y - 0.05 * last.size
                if rest := rest_of_price(last.text, piece.text, raised=raised):
                    last.text, last.right = last.text + rest, piece.right
                    continue
                if raised and wording.CODES.fullmatch(piece.text):
                    continue
            whole.append(last := piece)
    return whole


def _classify(piece: Piece) -> None:
    price = next(find_prices(piece.text), None)
    piece.is_priced = price is not None
    words = wording.without_number(piece.text[: price.start if price else None].strip())[0]
    words = wording.tidy(words)
    piece.is_wordy = bool(
        wording.LETTERS.search(words)
        and not words[0].islower()
        and not wording.sizes_in(words)
        and not wording.CODES.fullmatch(words)
        and not wording.FILLER.fullmatch(words)
    )


def _has_price(row: Iterable[Piece]) -> bool:
    return any(piece.is_priced for piece in row)


def _is_price(piece: Piece) -> bool:
    return piece.is_priced and not piece.is_wordy


def _look(piece: Piece, ordinary: float, *, is_alone: bool) -> Look:
    ratio = piece.size / ordinary
    # OCR knows no fonts, and measures sizes roughly.
    step = round(math.log2(ratio) * (8 if piece.font else 2))
    larger = round((6 if piece.font else 2) * math.log2(ratio), 1)
    emphasis = 2 * piece.is_bold + max(-2.5, min(2.5, larger))
    rank = 0
    if is_alone and ratio >= (1.15 if piece.font else 1.35):
        rank = min(6, int(ratio * 2.6)) if piece.font else 2
    return Look(f"{piece.font} {step}", emphasis if piece.font or step else 0, rank)


def _columns(pieces: list[Piece], depth: int) -> Iterator[list[Piece]]:
    """Cuts at the gutter that parts the most text, in the bands where nothing crosses it."""
    rows = rows_of(pieces)
    best: tuple[int, float, list[tuple[list[Piece], bool]]] = (0, 0, [])
    prices_lead = _begins_with_prices(rows, -math.inf)
    for gutter in _gutters(pieces, prices_lead=prices_lead) if depth else ():
        bands = [
            (band, _parts(band, gutter) and (prices_lead or not _begins_with_prices(band, gutter)))
            for band in _bands(rows, gutter)
        ]
        parted = sum(len(row) for band, parts in bands if parts for row in band)
        if parted > best[0]:
            best = parted, gutter, [([p for row in band for p in row], cut) for band, cut in bands]
    parted, gutter, found = best
    if not parted:
        yield pieces
        return
    uncut: list[Piece] = []
    for band, cut in [*found, ([], True)]:
        if not cut:
            uncut += band
            continue
        left = [piece for piece in band if piece.left < gutter]
        right = [piece for piece in band if piece.left >= gutter]
        for part in filter(None, (uncut, left, right)):
            yield from _columns(part, depth - 1)
        uncut = []


def _gutters(pieces: list[Piece], *, prices_lead: bool) -> list[float]:
    """Just left of where names begin, or of where prices do on a page that has them first."""
    edges = {
        math.floor(piece.left - 0.1 * piece.size)
        for piece in pieces
        if (
            piece.is_priced
            if prices_lead
            else piece.is_wordy or wording.NUMBER.fullmatch(piece.text)
        )
    }
    lefts, rights = sorted(p.left for p in pieces), sorted(p.right for p in pieces)
    crossings = {
        x: bisect_right(lefts, x) - bisect_right(rights, x) for x in edges if x > rights[0]
    }
    return sorted(sorted(crossings, key=lambda x: (crossings[x], x))[:MOST_GUTTERS])


def _bands(rows: list[list[Piece]], gutter: float) -> Iterator[list[list[Piece]]]:
    band: list[list[Piece]] = []
    for row in rows:
        if any(piece.left < gutter < piece.right - 0.5 * piece.size for piece in row):
            yield from filter(None, (band, [row]))
            band = []
        else:
            band.append(row)
    if band:
        yield band


def _parts(band: list[list[Piece]], gutter: float) -> bool:
    """Whether each side stands on its own. Names do not, if their prices are on the other."""
    prices, names = [0, 0], [0, 0]
    shared = 0
    for row in band:
        at = bisect_right(row, gutter, key=lambda piece: piece.left)
        left, right = row[:at], row[at:]
        if left and right and left[-1].right - gutter > 0.5 * left[-1].size:
            return False
        for side, pieces in enumerate((left, right)):
            prices[side] += _has_price(pieces)
            names[side] += any(piece.is_wordy for piece in pieces)
        shared += bool(left) and _has_price(right)
    if not all(names):
        return False
    if all(prices):
        return True
    if prices[1]:
        return names[1] >= prices[1] > 2 * shared and not _has_only_headings(band, gutter)
    return min(names) > 2 and not (prices[0] and names[0] < prices[0])


def _begins_with_prices(band: list[list[Piece]], gutter: float) -> bool:
    """Whether, right of the gutter, a column of prices stands before all names."""
    right = [piece for row in band for piece in row if piece.left >= gutter]
    largest = 1.15 * median(piece.size for piece in right)
    names = sorted(piece.left for piece in right if piece.is_wordy and piece.size <= largest)
    start = names[len(names) // 8] if names else math.inf
    ends = [piece.right for piece in right if _is_price(piece)]
    return sum(end < start for end in ends) > len(ends) / 8


def _has_only_headings(band: list[list[Piece]], gutter: float) -> bool:
    """Headings in the margin belong among the dishes beside them."""
    pieces = [piece for row in band for piece in row]
    usual = median(piece.size for piece in pieces if piece.left >= gutter)
    return all(piece.size > 1.15 * usual for piece in pieces if piece.left < gutter)


def _with_stray_prices(rows: Sequence[list[Piece]]) -> list[list[Piece]]:
    """A price that is set a little higher than its name joins the line of that name."""
    joined: list[list[Piece]] = []
    for index, row in enumerate(rows):
        below = rows[index + 1] if index + 1 < len(rows) else None
        if below and all(map(_is_price, row)):
            above = joined[-1] if joined else None
            up = row[0].y - above[0].y if above and not _has_price(above) else math.inf
            down = below[0].y - row[0].y
            beside = below[-1].right <= row[0].left
            if beside and not _has_price(below) and down < min(0.7 * up, 1.2 * row[0].size):
                below += row
                continue
        joined.append(row)
    return joined
