"""The prices in one line of a menu."""

from fuzz.dishes import MENU_WORDS, assert_written
from fuzz.promises import text_of
from placescout_websites.reading.prices import find_prices

SEEDS = [
    "Döner 7,50 € / 9,- €",
    "€7.50 statt 8 EUR",
    "Cola 0,33 l ,89 € + 0,25 Pfand",
    "7€50 CHF 9",
]
WORDS = f"{MENU_WORDS}|fr.|sek|dkk|zł|kč|tl|1.234,50|1 200|'"


def check(data: bytes) -> None:
    text = text_of(data)
    for expected in (False, True):
        done = 0
        for price in find_prices(text, expected=expected):
            assert done <= price.start < price.end <= len(text)
            assert 0 < price.amount < 1000
            assert_written(price.amount, text[price.start : price.end])
            done = price.end
