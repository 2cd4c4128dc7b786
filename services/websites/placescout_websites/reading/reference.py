"""Picks the item whose price stands for a shop, or says why none does."""

import math
import re
from collections.abc import Sequence

from placescout_common.folding import words_of
from placescout_common.place import NoPrice
from placescout_websites.reading import doener
from placescout_websites.reading.doener import Fit
from placescout_websites.reading.parsed import Item
from placescout_websites.reading.wording import STARTING_PRICE

NEAR = 12
SHORTEST_MENU = 10
DIAMETER = re.compile(r"(?<![\dx×])(?<![x×] )(\d\d) ?cm|[ø⌀∅] ?(\d\d)\b(?! ?[x×])", re.IGNORECASE)
NORMAL_DIAMETER, DIAMETER_LEEWAY = 30, 4


def reference_item(items: Sequence[Item], dish: str) -> Item | NoPrice:
    """The cheapest item that is the dish in its normal size. `items` may be of a whole site."""
    if not items:
        return NoPrice.NO_MENU
    wanted = words_of(dish)
    fits = _doener_fits(items) if doener.is_doener(dish) else [(i, _fit(i, wanted)) for i in items]
    unusual = False
    for fit in Fit:
        found = [item for item, its_fit in fits if its_fit is fit]
        if normal := _of_normal_size(found, wanted):
            is_teaser = normal[0].size in STARTING_PRICE and len(items) < SHORTEST_MENU
            return NoPrice.AMBIGUOUS if is_teaser else _cheapest(normal, fit)
        unusual |= len({item.price for item in found}) > 1
    return NoPrice.AMBIGUOUS if unusual else NoPrice.NO_REFERENCE_DISH


def _doener_fits(items: Sequence[Item]) -> list[tuple[Item, Fit | None]]:
    return [
        (item, fit)
        for index, item in enumerate(items)
        if (fit := doener.fit(item)) is not None
        and not doener.is_a_topping(item, items[max(0, index - NEAR) : index + NEAR])
    ]


def _fit(item: Item, wanted: list[str]) -> Fit | None:
    """The name says nothing but the dish. Its kind may be left to the section, as in "Pizza"."""
    named = words_of(item.name.partition("(")[0])
    section = words_of(item.section or "")
    if any(doener.OFFER.search(word) for word in section):
        return None
    if "mit" in named and "mit" not in wanted:
        # "mit Ei" makes another dish. "mit Tomaten und Käse" describes this one.
        cut = named.index("mit")
        named = named[:cut] if len(named) - cut > 3 else named
    extra = [word for word in named if word not in wanted and not _is_a_size(word)]
    missing = [word for word in wanted if word not in named + words_of(item.size or "")]
    if not set(named) & set(wanted) or not all(_heads(word, section) for word in extra):
        return None
    if all(_heads(word, section) for word in missing):
        return Fit.PLAIN
    return Fit.LIKELY if not section and missing == wanted[:1] else None


def _heads(word: str, section: list[str]) -> bool:
    """Whether the section names it, in the singular or the plural."""
    return any(word[: max(4, len(word) - 1)] in heading for heading in section)


def _is_a_size(word: str) -> bool:
    return doener.is_size(word) or bool(doener.CLASSIC.fullmatch(word))


def _of_normal_size(items: list[Item], wanted: list[str]) -> list[Item]:
    """A price "from" may be that of a child's portion, so it counts only if there is no other."""
    gaps = {item: _gap_to_normal(item, wanted) for item in items}
    least = min([*gaps.values(), DIAMETER_LEEWAY])
    normal = [item for item in items if gaps[item] == least]
    return [item for item in normal if item.size not in STARTING_PRICE] or normal


def _gap_to_normal(item: Item, wanted: list[str]) -> float:
    size = item.size or ""
    if diameter := DIAMETER.search(size):
        return abs(int(diameter[1] or diameter[2]) - NORMAL_DIAMETER)
    words = words_of(re.sub(r"['’´`]s\b|\d ?(?:l|gr)\b", "", f"{item.name} {size}"))
    words += [word for word in words_of(item.section or "") if word in ("klein", "gross")]
    is_unusual = "cm" in words or any(doener.is_size(w) for w in words if w not in wanted)
    return math.inf if is_unusual else 0


def _cheapest(items: list[Item], fit: Fit) -> Item | NoPrice:
    cheapest = min(items, key=lambda item: item.price)
    if len({item.currency for item in items}) > 1:
        return NoPrice.AMBIGUOUS
    if fit is Fit.LIKELY and cheapest.price != items[0].price:
        return NoPrice.AMBIGUOUS  # A menu opens with its plain dish. A cheaper one is lesser.
    name = words_of(cheapest.name)
    rivals = [i for i in items if i.price != cheapest.price and words_of(i.name) == name]
    if any(_meats(rival) == _meats(cheapest) for rival in rivals):
        return NoPrice.AMBIGUOUS  # One is out of date, for delivery, or of an unnamed size.
    return cheapest


def _meats(item: Item) -> set[str]:
    words = words_of(f"{item.size or ''} {item.section or ''}")
    return {meat[0] for word in words if (meat := doener.MEAT.match(word))}
