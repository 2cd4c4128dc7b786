"""Cuts runs of text into prices, sizes and words, and drops what only decorates a menu."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from placescout_websites.reading import wording
from placescout_websites.reading.prices import Price, find_prices
from placescout_websites.reading.runs import Run

LONGEST_NAME = 160
TIGHT = 1 << 20
"""The bond between the parts of one run."""
VOLUMES = {0.1, 0.2, 0.25, 0.3, 0.33, 0.35, 0.4, 0.5, 0.7, 0.75, 1.0}


class Kind(Enum):
    WORDS = auto()
    SIZE = auto()
    PRICE = auto()


@dataclass(slots=True, eq=False)
class Token:
    kind: Kind
    text: str
    run: Run
    bond: int = 0
    """How closely it is tied to the token before."""
    numbered: bool = False
    amount: float = 0
    currency: str | None = None


def tokenize(runs: Sequence[Run]) -> list[Token]:
    tokens: list[Token] = []
    bond, line, numbered = 0, -1, False
    for run in _with_price_columns(_without_hours(runs)):
        # Within one element, what shares a line is closer than what does not.
        bond = min(bond, 2 * run.bond + (run.line == line))
        line = run.line
        parts = list(_parts(run))
        for token in parts:
            token.bond, bond = bond, TIGHT
            token.numbered |= numbered and token.bond < TIGHT
            tokens.append(token)
        if parts:
            numbered = False
        elif wording.NUMBER.fullmatch(run.text):
            numbered = not tokens or bond < 2 * run.bond + 1 or tokens[-1].kind is Kind.PRICE
    _promote_sizes(tokens)
    return _without_false_prices(tokens)


def _promote_sizes(tokens: list[Token]) -> None:
    """ "Normal" or "Family" is a name if it is set like one and has a description of its own."""
    names = {t.run.look for t in tokens if t.kind is Kind.WORDS and t.run.look.emphasis >= 3}
    for token, following in pairwise(tokens):
        if (
            token.kind is Kind.SIZE
            and token.run.look in names
            and token.text == token.run.text
            and token.text.isalpha()
            and following.kind is Kind.WORDS
            and following.run.look.emphasis <= 0
        ):
            token.kind = Kind.WORDS


def _without_hours(runs: Sequence[Run]) -> Iterator[Run]:
    """Without "11.00", "–", "22.00" in three cells."""
    hours: set[int] = set()
    for index in range(1, len(runs) - 1):
        if runs[index].text in ("-", "–", "bis") and all(
            wording.CLOCK.fullmatch(runs[beside].text) for beside in (index - 1, index + 1)
        ):
            hours |= {index - 1, index + 1}
    return (run for index, run in enumerate(runs) if index not in hours)


def _with_price_columns(runs: Iterable[Run]) -> Iterator[Run]:
    """Below a table's header "Preis" or "€", any number is a price."""
    columns: set[int] = set()
    for run in runs:
        text, column = run.text, run.column
        if not isinstance(column, int):
            columns.clear()
        elif column in columns and not wording.LETTERS.search(text):
            run = replace(run, look=replace(run.look, is_price=True))
        elif column and wording.PRICE_HEADER.search(text) and not any(map(str.isdigit, text)):
            columns |= {column} if len(text) > 1 or run.look.emphasis else set()
        else:
            columns.discard(column)
        yield run


def _parts(run: Run) -> Iterator[Token]:
    text, done = run.text, 0
    for price in find_prices(text, expected=run.look.is_price):
        if not _is_an_aside(text, price):
            yield from _words(text[done : price.start], run)
            written = text[price.start : price.end]
            yield Token(Kind.PRICE, written, run, amount=price.amount, currency=price.currency)
            done = price.end
    yield from _words(text[done:], run)


def _is_an_aside(text: str, price: Price) -> bool:
    """A price in the middle of a sentence, or in a remark such as "(mit Käse 0,50 €)"."""
    before, after = text[max(0, price.start - 40) : price.start], text[price.end : price.end + 40]
    opened = before.rfind("(")
    if opened > before.rfind(")") and (remark := before[opened + 1 :].strip(" :")):
        return not wording.SIZE.fullmatch(remark)
    words = after.split()
    return (
        before.count(" ") > 3
        and len(words) > 2
        and words[0].isalpha()
        and words[0].islower()
        and not wording.SIZE.fullmatch(words[0])
        and not wording.GOES_ON.match(after.lstrip())
    )


def _words(text: str, run: Run) -> Iterator[Token]:
    if len(text) > 2 * LONGEST_NAME:
        text = wording.LEADERS.sub(" ", text)[: 2 * LONGEST_NAME]
    if text:
        for kind, words, numbered in _classified(text):
            yield Token(kind, words, run, numbered=numbered)


@lru_cache(4096)
def _classified(text: str) -> tuple[tuple[Kind, str, bool], ...]:
    text = text.strip(wording.EDGES.replace(".", ""))
    if wording.MAY_BE_SIZES.match(text) and (
        sizes := wording.sizes_in(wording.PRICE_HEADER.sub("", text).strip())
    ):
        return tuple((Kind.SIZE, wording.tidy(size), False) for size in sizes)
    if wording.CODES.fullmatch(text):
        return ()
    text, numbered = wording.without_number(text)
    numbered = numbered and not text[:1].islower()
    text, starting = wording.without_lead_in(wording.tidy(text))
    tail = ((Kind.SIZE, starting, False),) if starting else ()
    if not wording.LETTERS.search(text) or wording.FILLER.fullmatch(text):
        return tail
    is_size = not numbered and wording.SIZE.fullmatch(text)
    return ((Kind.SIZE if is_size else Kind.WORDS, text, numbered), *tail)


def _without_false_prices(tokens: list[Token]) -> list[Token]:
    """A number without a currency may be a volume, two additives or a time of day."""
    prices = [token for token in tokens if token.kind is Kind.PRICE]
    bare = sum(token.currency is None for token in prices)
    signs_are_usual = bare * 4 < len(prices)
    kept: list[Token] = []
    bond = TIGHT
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        token.bond, bond = min(token.bond, bond), TIGHT
        if token.kind is Kind.PRICE and token.currency is None and not token.run.look.is_price:
            price = following if following and following.kind is Kind.PRICE else None
            if price and price.run.line == token.run.line and _is_volume(token, price):
                token.kind = Kind.SIZE
            elif _is_codes(token, price, signs_are_usual=signs_are_usual) or (
                "." in token.text and (bare < 3 or signs_are_usual) and not price
            ):
                bond = token.bond
                continue
        kept.append(token)
    return kept


def _is_volume(token: Token, price: Token) -> bool:
    return token.amount in VOLUMES and price.amount >= 2 * token.amount


def _is_smaller_size(token: Token, price: Token) -> bool:
    """The first of "6,20 / 7,40 €", though it looks like two additives."""
    rest = token.run.text[: 2 * LONGEST_NAME].partition(token.text)[2]
    between = rest.partition(price.text)[0].strip()
    return between in ("/", "-", "–") and token.amount < price.amount < 2 * token.amount


def _is_codes(token: Token, price: Token | None, *, signs_are_usual: bool) -> bool:
    """It may be, and stands in a description or before what is surely a price."""
    if not _may_be_codes(token) or (price and _is_smaller_size(token, price)):
        return False
    is_sure = price is not None and (price.currency is not None or price.run.look.is_price)
    return signs_are_usual or is_sure or token.run.look.emphasis <= -3


def _may_be_codes(token: Token) -> bool:
    units, cents = divmod(round(token.amount * 100), 100)
    return 0 < units < cents <= 20
