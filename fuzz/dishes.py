"""The words of menus, and what must hold for the items of any document."""

import re

from fuzz.promises import assert_plain
from placescout_websites.reading import Item, reference_item

MENU_WORDS = """Döner|Kebap|Pizza|Dürüm|im Brot|mit |klein|groß|Kalb|Pute|ab |je |Alle |€
|statt |nur |EUR|CHF|₺|$|7,50|8.00|7,-|,89|0,5 l|26 cm|Ø|12. |Nr. @ |Dish@ |(1,2,a)|²|…|...|/|-
|–|(|)|,|.|+|*|:| |Preis|Uhr|11.00|Montag|Lieferung|Pfand|für Schüler|İ|ſ|K|٣|\xad|\u200b|\x1b"""


def assert_sound(items: list[Item]) -> None:
    for item in items:
        assert item.name.strip()
        assert 0 < item.price < 1000
        assert re.fullmatch("[A-Z]{3}", item.currency), item
        assert len(f"{item.name}{item.size}{item.section}") < 2000
        assert_plain(item.name, item.size, item.section)
    for dish in ("Döner", "Pizza Margherita"):
        reference = reference_item(items, dish)
        assert reference in items or not isinstance(reference, Item)


def assert_written(amount: float, text: str) -> None:
    """The digits of the price stand in the text, in their order."""
    units, cents = f"{amount:.2f}".split(".")
    digits = "".join(str(int(digit)) for digit in re.findall(r"\d", text))
    assert units.lstrip("0") + cents.rstrip("0") in digits, (amount, text)
