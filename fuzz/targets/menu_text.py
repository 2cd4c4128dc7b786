"""A menu as plain text."""

from fuzz.dishes import MENU_WORDS, assert_sound, assert_written
from fuzz.promises import text_of
from placescout_websites.reading.pages import read_text

SEEDS = [
    "DÖNER\n\n1. Döner im Brot (1,2,a) ..... 7,50 €\nmit Salat\n2. Dürüm Kalb / Pute 8,00 / 8,50\n",
    "Pizza (26 cm / 32 cm)\nMargherita 7,00 9,00\nSalami klein 8,- groß 10,-\n\nCola 0,33 l 2,50 €",
    "Geöffnet 11.00 - 22.00 Uhr\nLieferung ab 15 €\nKebap\nNur für Schüler\n5 €\nmit Käse 6 €",
]
WORDS = MENU_WORDS


def check(data: bytes) -> None:
    text = text_of(data)
    items = read_text(text).items
    assert_sound(items)
    for item in items[:5]:
        assert_written(item.price, text)
