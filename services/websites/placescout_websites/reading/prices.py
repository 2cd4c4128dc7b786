"""Finds the prices in a text, and leaves times, dates, volumes and surcharges alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

CURRENCIES = {
    **dict.fromkeys(("€", "eur", "euro", "euros"), "EUR"),
    **dict.fromkeys(("chf", "fr.", "sfr."), "CHF"),
    **dict.fromkeys(("₺", "tl"), "TRY"),
    "£": "GBP",
    "$": "USD",
    "zł": "PLN",
    "kč": "CZK",
    "dkk": "DKK",
    "sek": "SEK",
    "nok": "NOK",
}
CURRENCY = "(?i:{})".format(
    "|".join(
        rf"(?<![^\W\d]){re.escape(sign)}(?![^\W\d])" if sign[0].isalpha() else re.escape(sign)
        for sign in sorted(CURRENCIES, key=len, reverse=True)
    )
)
AMOUNT = re.compile(
    r"""(?=[0-9,])(?<!\d)(?<!\d[,.:])
    (?: (?P<units>\d{1,3}) (?: (?P<point>[,.'’€]|,\ (?=\d[05]\ ?€)|\ ,)
                               (?: (?P<cents>\d\d?) | (?P<dash>[-–—]{1,2}) ) )?
      | (?<![\w,.)]),(?P<only_cents>\d\d) )
    (?![,.:]?\d)""",
    re.VERBOSE,
)
DIGIT = re.compile(r"[0-9]")
SIGN_BEFORE = re.compile(rf"({CURRENCY}) ?$")
SIGN_AFTER = re.compile(rf" ?({CURRENCY})")
HINT = re.compile(r"[€£$₺]|[,.](?:\d\d(?!\d|\.\d)|[-–—])|\d ?(?:E[Uu]|CHF|TL|zł|Kč|[DSN][KEO]K)")

NO_PRICE_BEFORE = re.compile(
    r"""(?: \+ | (?<![^\W\d]) (?: aufpreis(?:\ von)? | aufschlag | zuschlag | zzgl\.? | zuzüglich
          | plus | inkl\.? | pfand | statt | anstatt | vorher | früher | uvp | spare?n?(?:\ sie)?
          | wert\ von | was | save ) :? | \(1?\ ?(?:l|kg)\ ?= )\ ?$ | (?<![\d,.])\d{1,2}[-–]$""",
    re.VERBOSE | re.IGNORECASE,
)
NO_PRICE_AFTER = re.compile(
    r"""\ ?(?: (?: \w{0,8}pfand | aufpreis | aufschlag | zuschlag | rabatt | günstiger | gespart
              | mehr | weniger | extra$ | \w{0,7}bestellwert | liefer\w+ | gutschein | off )\b
           | (?:/|pro\ |je\ )\ ?1?\ ?(?:l|liter|kg)\b(?!\ ?[:€\d]) )""",
    re.VERBOSE | re.IGNORECASE,
)
# Without a currency, only what stands at the end or before a further price or size counts.
BARE_ENDS = re.compile(
    r"[ *]*(?:$|[/|·•;(]|\d|[-–] ?\d+[,.]\d\d ?€|"
    r"(?:klein|mittel|normal|gro(?:ß|ss)|kl\.|gr\.)|[A-ZÄÖÜ][^\W\d]{2})"
)
NOT_MONEY = re.compile(r"(?i) ?(?:uhr|liter|ltr|sterne?|von|stars?|min\w*|km|vol|prozent)\b")
CLOCK_BEFORE = re.compile(
    r"(?i)(?:\d ?[-–—]|\b(?:bis|von|um|am|vom|stand|version)\b:?|[(/]\d*,?) ?$"
)
LIST_OF_PRICES = re.compile(r"\d[,.]\d\d ?/ ?$")


class Price(NamedTuple):
    start: int
    end: int
    amount: float
    currency: str | None


def may_have_prices(text: str) -> bool:
    return HINT.search(text) is not None


def find_prices(text: str, *, expected: bool = False) -> Iterator[Price]:
    """`expected` says that markup calls the text a price, so that a plain `7` is one."""
    if not DIGIT.search(text):
        return
    taken = 0
    for match in AMOUNT.finditer(text):
        start, end = match.span()
        before = SIGN_BEFORE.search(text, max(taken, start - 6), start)
        after = SIGN_AFTER.match(text, end)
        cents = match["cents"] or match["only_cents"] or ""
        if after and _starts_next_price(text, after):
            after = None  # In "Menü 2 € 7,50" the sign belongs to the second number.
        if before:
            sign, start = before[1], before.start()
        elif after and match["point"] != "€":
            sign, end = after[1], after.end()
        else:
            sign = "€" if match["point"] == "€" else None
        is_announced = expected and start == 0 and text[end:] in ("", "-", "–", ".-", ".–")
        if sign is None and not is_announced and not _is_bare_price(text, match):
            continue
        taken = end
        amount = float(f"{match['units'] or 0}.{cents or 0}")
        if (
            amount
            and not NO_PRICE_BEFORE.search(text, max(0, start - 16), start)
            and not NO_PRICE_AFTER.match(text, end)
        ):
            yield Price(start, end, amount, sign and CURRENCIES[sign.casefold()])


def _starts_next_price(text: str, sign: re.Match[str]) -> bool:
    following = AMOUNT.match(text, sign.end() + text.startswith(" ", sign.end()))
    if following is None or SIGN_AFTER.match(text, following.end()):
        return False
    is_last = following.end() == len(text) and len(following["cents"] or "") == 2
    return is_last or _is_bare_price(text, following)


def _is_bare_price(text: str, match: re.Match[str]) -> bool:
    start, end = match.span()
    cents = match["cents"] or ""
    if not (match["dash"] or len(cents) == 2) or match["units"].startswith("0", 0, -1):
        return False
    # Additives are listed as "18,19", while prices end in 0, 5 or, from 29 cents on, in 9.
    if cents and int(cents) % 5 and not (cents[1] == "9" and cents >= "29"):
        return False
    if not BARE_ENDS.match(text, end) or NOT_MONEY.match(text, end):
        return False
    window = max(0, start - 10), start
    return bool(LIST_OF_PRICES.search(text, *window) or not CLOCK_BEFORE.search(text, *window))
