"""The pieces of text that a PDF or OCR gives: a line each, as `left top size text`."""

import re

from fuzz.dishes import MENU_WORDS, assert_sound
from fuzz.promises import text_of
from placescout_websites.reading.layout import Piece, runs_of_pages
from placescout_websites.reading.menu import read_menu

SEEDS = [
    """20 20 18 Döner\n20 50 10 Döner im Brot\n150 50 10 7,50 €\n20 62 8 mit Salat\n20 80 10 Dürüm
150 79 10 8\n156 76 6 50\n300 50 10 Margherita\n420 50 10 7,00\n460 50 10 9,00\n420 30 10 klein
460 30 10 groß\n300 80 10 Salami\n420 80 10 8,00\n460 80 10 10,00\n""",
    "20 50 10 7,50 €\n80 50 10 Döner\n20 70 10 8,00 €\n80 70 10 Dürüm\n80 90 10 Pide\n",
]
WORDS = f"{MENU_WORDS}|20 @0 10 Dish@ 7,50|@00 20 10 Dish@ 7,50|@0 @0 10 Dish"
PIECE = re.compile(r"([0-9]{1,6}) ([0-9]{1,6}) ([1-9][0-9]?) +(\S.*)")


def check(data: bytes) -> None:
    pieces = []
    for *numbers, text in PIECE.findall(text_of(data)):
        left, top, size = map(int, numbers)
        font = "Helvetica" if len(data) % 2 else ""
        if text.isprintable():
            pieces.append(Piece(text.strip(), left, left + size * len(text) / 2, top, size, font))
    assert_sound(read_menu(runs_of_pages([pieces]))[1])
