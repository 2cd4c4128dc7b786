"""The placeholders for a shop's menu and price, and for how its price and rating have moved."""

import math
from typing import NamedTuple

from placescout_catalog.placeholders.phrasing import Money, Phrasing
from placescout_catalog.placeholders.registry import Category, Change, Subject, placeholder
from placescout_common.place import Event, FieldChange

MOST_DISHES = 40
RATING_STEPS = 5


class Dish(NamedTuple):
    name: str
    price: Money


class Movement(NamedTuple):
    old: float
    new: float
    month: str
    currency: str | None = None


def _dish(say: Phrasing, dish: Dish) -> str:
    return f"{dish.name}: {say.money(dish.price)}"


def _dishes(say: Phrasing, dishes: list[Dish]) -> list[str]:
    return [_dish(say, dish) for dish in dishes]


def _span(say: Phrasing, ends: tuple[Money, Money]) -> str:
    return say(" bis ", " to ").join(map(say.money, ends))


def _movement(say: Phrasing, moved: Movement) -> str:
    old, new = (
        say.money(Money(value, moved.currency)) if moved.currency else say.number(value)
        for value in (moved.old, moved.new)
    )
    way = say("gestiegen", "rose") if moved.new > moved.old else say("gesunken", "fell")
    return say(
        f"seit {moved.month} von {old} auf {new} {way}",
        f"{way} from {old} to {new} since {moved.month}",
    )


@placeholder(
    Category.MENU, "money", "Das Referenzgericht mit Preis", "The reference dish's price", _dish
)
def _price(subject: Subject) -> Dish | None:
    price = subject.place.reference_price
    return Dish(price.item, Money(price.amount, price.currency)) if price else None


@placeholder(
    Category.MENU,
    "list",
    f"Bis zu {MOST_DISHES} Gerichte aus der ganzen Karte, mit Preisen",
    f"Up to {MOST_DISHES} dishes from all over the menu, with prices",
    _dishes,
)
def _menu(subject: Subject) -> list[Dish]:
    # Sorted, so that a site that only reorders its menu changes nothing.
    dishes = sorted(
        {
            Dish(
                f"{item.name} ({item.size})" if item.size else item.name,
                Money(item.price, item.currency),
            )
            for item in (subject.menu.items if subject.menu else [])
        }
    )
    return dishes[:: math.ceil(len(dishes) / MOST_DISHES) or 1]


@placeholder(
    Category.MENU, "money", "Niedrigster und höchster Preis", "The lowest and highest price", _span
)
def _menu_price_range(subject: Subject) -> tuple[Money, Money] | None:
    items = subject.menu.items if subject.menu else []
    prices = [Money(i.price, i.currency) for i in items if i.currency == items[0].currency]
    return (min(prices), max(prices)) if prices else None


@placeholder(
    Category.TRENDS,
    "trend",
    "Die letzte Änderung des Preises",
    "The last change of the price",
    _movement,
    Change.DRIFTS,
)
def _price_trend(subject: Subject) -> Movement | None:
    if (price := subject.place.reference_price) is None:
        return None
    for month, change in _changes(subject, "referencePrice"):
        old = change.old or {}
        if old.get("currency") == price.currency and old["amount"] != price.amount:
            return Movement(old["amount"], price.amount, month, price.currency)
    return None


@placeholder(
    Category.TRENDS,
    "trend",
    f"Die letzten {RATING_STEPS} Änderungen der Bewertung, zusammen",
    f"The last {RATING_STEPS} changes of the rating, taken together",
    _movement,
    Change.DRIFTS,
)
def _rating_trend(subject: Subject) -> Movement | None:
    steps = [(month, c.old) for month, c in _changes(subject, "rating") if c.old][:RATING_STEPS]
    if not steps or (rating := subject.place.rating) is None:
        return None
    month, old = steps[-1]
    return Movement(old, rating, month) if old != rating else None


def _changes(subject: Subject, field: str) -> list[tuple[str, FieldChange]]:
    """Newest first, each with its month. They do not age, so the date alone changes nothing."""
    rows = subject.db.execute(
        "SELECT json FROM events WHERE place_id = ? ORDER BY at DESC", [subject.place.id]
    )
    events = (Event.model_validate_json(text) for (text,) in rows)
    return [(f"{e.at:%m/%Y}", e.changes[field]) for e in events if field in e.changes]
