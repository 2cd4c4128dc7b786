"""Reads the dishes that a page declares in JSON-LD, with the vocabulary of schema.org."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from placescout_websites.reading import wording
from placescout_websites.reading.menu import DEFAULT_CURRENCY
from placescout_websites.reading.parsed import Item
from placescout_websites.reading.prices import find_prices
from placescout_websites.reading.runs import one_line
from placescout_websites.reading.tokens import LONGEST_NAME


def declared_items(script: str) -> Iterator[tuple[Item, str]]:
    """Each with its description. Broken JSON is common, and costs only its own script."""
    try:
        pending: list[tuple[Any, str | None]] = [(json.loads(script, strict=False), None)]
    except (ValueError, RecursionError):
        return
    while pending:
        node, section = pending.pop()
        if isinstance(node, list):
            pending += ((child, section) for child in reversed(node))
        elif isinstance(node, dict):
            kind = " ".join(map(_text, _listed(node.get("@type"))))
            if "MenuItem" in kind or "Product" in kind:
                yield from _offered(node, node.get("offers", node), section)
            elif "Offer" in kind and isinstance(dish := node.get("itemOffered"), dict):
                yield from _offered(dish, node, section)
            else:
                if "MenuSection" in kind:
                    section = _text(node.get("name")) or section
                pending.append((list(node.values()), section))


def _offered(dish: dict[str, Any], offers: Any, section: str | None) -> Iterator[tuple[Item, str]]:
    name = wording.tidy(wording.without_number(_text(dish.get("name")))[0])
    if not name or wording.NO_DISH.search(name):
        return
    for offer in _listed(offers):
        if not isinstance(offer, dict):
            continue
        for price in find_prices(_text(offer.get("price")), expected=True):
            code = _text(offer.get("priceCurrency")).upper()
            is_code = re.fullmatch("[A-Z]{3}", code)
            currency = code if is_code else price.currency or DEFAULT_CURRENCY
            size = _text(offer.get("name"))
            item = Item(name, price.amount, currency, size if size not in name else None, section)
            yield item, _text(dish.get("description"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        return ""
    return one_line(html.unescape(str(value)[: 2 * LONGEST_NAME]))
