"""Puts what an event changed into words, each fact with its old and its new value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from placescout_api.site.shops import address_line, timetable
from placescout_api.site.speech import Speech
from placescout_catalog.hours import Week
from placescout_common.place import WEEKDAYS, Address, Event, FieldChange, Opening, ReferencePrice

PRICE = "referencePrice"
WORD_GROUPS = {"paymentMethods": "method", "diets": "diet", "priceLevel": "price"}


class Difference(NamedTuple):
    label: str
    old: str | None
    """None for a price that replaces no other."""
    new: str


def differences(event: Event, say: Speech) -> list[Difference]:
    """Fields that mean nothing to a visitor have no label, and are left out."""
    found: list[Difference] = []
    for field, change in event.changes.items():
        if field == "openingHours":
            # A source lists no hours for a closed shop, which is no news beside the closure.
            if "status" not in event.changes or None not in (change.old, change.new):
                found += _hours(change, say)
        elif field == PRICE:
            found.append(_price(change, say))
        elif field == "address" and "formattedAddress" in event.changes:
            continue
        elif say.knows(f"field.{field}"):
            old, new = (_words(field, value, say) for value in (change.old, change.new))
            found.append(Difference(say(f"field.{field}"), old, new))
    return [difference for difference in found if difference.old != difference.new]


def headline(event: Event, say: Speech) -> str:
    if event.changes.keys() != {PRICE}:
        return say(f"event.{event.kind}")
    change = event.changes[PRICE]
    what = "found" if not change.old else "changed" if change.new else "lost"
    return say(f"prices.event.{what}")


def _price(change: FieldChange, say: Speech) -> Difference:
    prices = [ReferencePrice.model_validate(side) for side in (change.old, change.new) if side]
    words = [say.amount(price.amount, price.currency) for price in prices]
    label = prices[0].item
    if label != prices[-1].item:
        label = say("prices.title")
        words = [f"{amount} ({price.item})" for amount, price in zip(words, prices, strict=True)]
    old = words[0] if change.old else None
    return Difference(label, old, words[-1] if change.new else say("prices.lost"))


def _hours(change: FieldChange, say: Speech) -> Iterator[Difference]:
    def days(hours: list[Any] | None) -> dict[str, list[str]]:
        if hours is None:
            return {day: [say("value.unknown")] for day in WEEKDAYS}
        return timetable(Week.of(map(Opening.model_validate, hours)), say)

    old, new = days(change.old), days(change.new)
    for day in WEEKDAYS:
        label = say("field.openingHours", day=say(f"weekday.{day}"))
        yield Difference(label, ", ".join(old[day]), ", ".join(new[day]))


def _words(field: str, value: object, say: Speech) -> str:
    match value:
        case None:
            return say("value.unknown")
        case bool():
            return say("value.yes" if value else "value.no")
        case int() | float():
            return say.number(value, 1 if field == "rating" else 5, keep_zeros=field == "rating")
        case list():
            return ", ".join(_words(field, item, say) for item in value) or say("value.none")
        case dict() if field == "address":
            address = Address.model_validate(value)
            return ", ".join(filter(None, (address_line(address), address.sublocality)))
    return say.word(WORD_GROUPS[field], str(value)) if field in WORD_GROUPS else str(value)
