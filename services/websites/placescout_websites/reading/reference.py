"""Picks the item whose price stands for a shop."""

from collections.abc import Sequence

from placescout_common.place import NoPrice
from placescout_websites.reading.parsed import Item


def reference_item(items: Sequence[Item], dish: str) -> Item | NoPrice:
    if not items:
        return NoPrice.NO_MENU
    named = [item for item in items if item.name.casefold() in (dish.casefold(), "döner kebab")]
    return min(named, key=lambda item: item.price) if named else NoPrice.NO_REFERENCE_DISH
