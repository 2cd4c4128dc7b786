"""The dishes that a page declares in JSON-LD."""

from fuzz.dishes import MENU_WORDS, assert_sound
from fuzz.promises import assert_plain, text_of
from placescout_websites.reading.pages import read_html

SEEDS = [
    """{"@graph": [{"@type": "MenuSection", "name": "Grill", "hasMenuItem": [{"@type": "MenuItem",
    "name": "1. Döner", "description": "mit Salat", "offers": [{"price": 7.5, "name": "groß",
    "priceCurrency": "EUR"}]}, {"@type": "Offer", "price": "8,00 €",
    "itemOffered": {"name": "Dürüm &amp; Ayran"}}]}]}"""
]
WORDS = f'{MENU_WORDS}|[|]|{{"a":|}}|{{"price":@}},|{{"@type":|"Product"|\\u001b|&#1;'


def check(data: bytes) -> None:
    parsed = read_html(f'<script type="application/ld+json">{text_of(data)}</script>', "")
    assert_sound(parsed.items)
    assert_plain(*parsed.blocks)
