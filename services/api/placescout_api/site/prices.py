"""Prices for the eye: the map's bands of colour, a menu by section, and a price's steps."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from placescout_api.site.speech import Speech
from placescout_catalog.read_model.prices import Prices, PriceStep
from placescout_common.menu import MenuItem

TONES = 5

Dish = tuple[str, list[MenuItem]]
"""Its name and its sizes."""


class Band(NamedTuple):
    tone: int
    highest: float | None
    label: str


class Step(NamedTuple):
    at: datetime
    price: str
    rise: str


def bands(prices: Prices, say: Speech) -> list[Band]:
    """Fifths of the shops, or fewer where many ask the same. The ends keep the outer tones."""
    if prices.currency is None or prices.median is None:
        return []
    cuts = sorted(set(prices.quintiles)) or [prices.median]
    amounts = [say.amount(cut, prices.currency) for cut in cuts]
    return [
        *(
            Band(round(n * (TONES - 1) / len(cuts)), cut, say("prices.up_to", value=amounts[n]))
            for n, cut in enumerate(cuts)
        ),
        Band(TONES - 1, None, say("prices.over", value=amounts[-1])),
    ]


def sections(items: Iterable[MenuItem]) -> dict[str | None, list[Dish]]:
    """In the menu's order. Dishes of one name from two documents stay apart."""
    found: dict[str | None, list[Dish]] = {}
    for (section, name, _), sizes in groupby(items, lambda i: (i.section, i.name, _source(i))):
        found.setdefault(section, []).append((name, list(sizes)))
    return found


def newest_of_each_source(items: Iterable[MenuItem]) -> list[MenuItem]:
    return list({_source(item): item for item in sorted(items, key=lambda i: i.since)}.values())


def steps(history: Sequence[PriceStep], say: Speech) -> list[Step]:
    """Newest first. Only two prices in a row, and in one currency, have a difference."""
    found = []
    for before, step in zip([None, *history], history, strict=False):
        price, rise = say("prices.lost"), ""
        if step.amount is not None and step.currency:
            price = say.amount(step.amount, step.currency)
            if before and before.amount is not None and before.currency == step.currency:
                difference = step.amount - before.amount
                rise = "+" * (difference > 0) + say.amount(difference, step.currency)
        found.append(Step(step.at, price, rise))
    return found[::-1]


def _source(item: MenuItem) -> str | None:
    return item.source_url or item.source_photo_id
