"""Finds the prices in a text, however they are spelt."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

CURRENCIES = {
    "EUR": r"€|eur(?:os?)?",
    "USD": r"(?:us)?\$|usd|dollars?",
    "GBP": r"£|gbp|pounds?",
    "CHF": r"chf|franken|francs?|sfr",
    "TRY": r"₺|tl|lira",
    "PLN": r"pln|zł|z[lł]oty",
    "CZK": r"czk|kč",
    "HUF": r"huf|forint",
    # Several currencies share these.
    None: r"[¥₹₩₫₽฿₪₴]|kr|kronen|kroner|kronor|dkk|sek|nok|yen|jpy",
}
_SIGN = rf"(?<![^\W\d])(?:{'|'.join(CURRENCIES.values())})(?![^\W\d])"
_NUMBER = r"\d+(?:[.,'’]\d+)*"
_WHOLE = r"\d+(?:[.,'’]\d\d\d)*"
_NO_CENTS = r"[.,][-–—]{1,2}(?!\d)"
_UNIT = r"\s?(?:uhr|[ap]\.?m|h|k?m|m?l|liter|litres?|k?g|cm|%|sterne?n?|stars?)(?!\w)"
_RANGE = r"\s?(?:[-–—/]|bis|to|und|and|oder|or)\s?"
_PRICE = re.compile(
    rf"""(?=\d)(?<!\d)(?<!\d[.,:])(?:
        (?P<euros>\d+)\s?(?P<between>{_SIGN})\s?(?P<cents>\d\d)
            (?![.,:]?\d|{_UNIT}|\s?{_SIGN})(?:\s?cents?\b)?
        | (?:(?P<low>{_NUMBER}){_RANGE})?
            (?P<amount>{_NUMBER})(?:{_NO_CENTS})?[\s-]?(?P<after>{_SIGN})
        | (?P<only_cents>\d+)[\s-]?(?:cents?|ct|pence|rappen)\b
        | (?P<bare>{_WHOLE}(?={_NO_CENTS})
            | {_WHOLE}[.,]\d\d(?![.,]?\d|(?:{_RANGE}{_NUMBER})?{_UNIT}))
    ) | (?=\S{{1,7}}\s?\d)(?P<before>{_SIGN})\s?(?P<signed>{_NUMBER})
        (?:[-–—](?P<high>{_NUMBER})(?![\d:]|{_UNIT}))?""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER_WORD = (
    r"\b(?:(?:zwei|drei|vier|fünf|sechs?|sieb(?:en)?|acht|neun|zehn|elf|zwölf|zwan|einund)"
    r"(?:zehn|zig|ßig|(?:und)?ein(?:en)?halb|\w*zig|\w*ßig|hundert)?|(?:ein)?hundert|anderthalb"
    r"|(?:two|three|four|five|six|seven|eight|nine)(?:teen|ty)?|ein(?:e[nm])?|one|ten|eleven"
    r"|twelve|(?:thir|fif|eigh)(?:teen|ty)|twenty|forty|hundred|half)"
)
_IN_WORDS = re.compile(rf"{_NUMBER_WORD}[\s-](?:{_SIGN}|cents?\b)(?!\s?\d)", re.IGNORECASE)


class Price(NamedTuple):
    amount: Decimal
    currency: str | None

    def matches(self, other: "Price") -> bool:
        currencies = {self.currency, other.currency} - {None}
        return self.amount == other.amount and len(currencies) <= 1


def prices_in(text: str) -> list[Price]:
    """A number beside a currency, with a dash for its cents, or with two decimals and no unit."""
    prices = []
    for found in _PRICE.finditer(text):
        currency = _currency(found["between"] or found["after"] or found["before"] or "")
        amounts = [_amount(n) for n in found.group("low", "amount", "bare", "signed", "high") if n]
        if cents := found["cents"] or found["only_cents"]:
            amounts = [Decimal(found["euros"] or 0) + Decimal(cents) / 100]
        prices += [Price(amount, currency) for amount in amounts]
    return prices


def price_in_words(text: str) -> str | None:
    found = _IN_WORDS.search(text)
    return found[0] if found else None


def numbers_in(text: str) -> set[Decimal]:
    return {_amount(number) for number in re.findall(_NUMBER, text)}


def _amount(number: str) -> Decimal:
    """A last group of one or two digits is the fraction. Other marks part thousands."""
    *whole, last = re.split(r"\D", number)
    return Decimal(f"{''.join(whole)}{'.' if whole and len(last) < 3 else ''}{last}")


@lru_cache(maxsize=256)
def _currency(sign: str) -> str | None:
    codes = (code for code, names in CURRENCIES.items() if re.fullmatch(names, sign, re.IGNORECASE))
    return next(codes, None)
