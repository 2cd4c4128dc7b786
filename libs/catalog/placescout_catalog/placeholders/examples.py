"""Gives each placeholder's example by running it on a small made-up directory."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import cache

from placescout_catalog.placeholders.registry import PLACEHOLDERS, Subject, values_of
from placescout_catalog.placeholders.templates import quoted
from placescout_catalog.read_model.schema import create_anew
from placescout_catalog.read_model.writing import write_event, write_place, write_snapshot
from placescout_catalog.statistics.wording import Language
from placescout_common.clock import stamp
from placescout_common.menu import Menu
from placescout_common.place import WEEKDAYS, Place
from placescout_common.storage.ports import Document

NOW = datetime(2027, 3, 1, tzinfo=UTC)
SHOPS = {"Café Efes": 7, "Ali Baba": 8, "Bosporus": 8.5, "Der Grill": 8, "Kebap Eck": 7.5}
DISHES = {"Döner": 7, "Falafel": 6, "Ayran": 2}


@cache
def examples(language: Language) -> dict[str, str]:
    with closing(sqlite3.connect(":memory:")) as db:
        create_anew(db, "examples")
        shops = [_shop(number, *shop) for number, shop in enumerate(SHOPS.items())]
        for shop in shops:
            write_place(db, shop["id"], shop)
        _write_past(db, shops[0])
        items = [
            {"name": name, "price": price, "currency": "EUR", "since": NOW}
            for name, price in DISHES.items()
        ]
        menu = Menu.model_validate({"id": "0", "items": items, "changedAt": NOW})
        subject = Subject(Place.model_validate(shops[0]), menu, db, NOW.date())
        values = values_of(subject, PLACEHOLDERS, language)
    return {key: quoted(values[key]) for key in PLACEHOLDERS}


def _shop(number: int, name: str, price: float) -> Document:
    return {
        "id": str(number),
        "source": "simulator",
        "name": name,
        "latitude": 48.77 + number / 700,
        "longitude": 9.17,
        "address": {"streetAddress": "Marktweg 4", "locality": "Stuttgart", "sublocality": "West"},
        "openingHours": [
            {"openDay": day, "openTime": "11:00", "closeDay": day, "closeTime": "23:30"}
            for day in WEEKDAYS[:6]
        ],
        "paymentMethods": ["DEBIT_CARD", "NFC"],
        "rating": 4.5,
        "userRatingCount": 238,
        "photos": [
            {"id": str(n), "state": "done", "category": category}
            for n, category in enumerate(["food", "food", "menu"])
        ],
        "referencePrice": {"amount": price, "currency": "EUR", "item": "Döner", "since": NOW},
        **dict.fromkeys(["dineIn", "takeout", "servesVegetarianFood"], True),
        **dict.fromkeys(["firstSeenAt", "lastUpdated", "fetchedAt"], NOW),
    }


def _write_past(db: sqlite3.Connection, shop: Document) -> None:
    before = {"rating": 4.3, "referencePrice": {"amount": 6.5, "currency": "EUR"}}
    changes = {field: {"old": old, "new": shop[field]} for field, old in before.items()}
    event = {"id": "0:1", "placeId": "0", "kind": "changed", "at": stamp(NOW), "changes": changes}
    write_event(db, "0:1", event)
    for days_ago in range(14):
        day = (NOW - timedelta(days=days_ago)).date().isoformat()
        whole = {"rated": 5, "ratingSum": 21, "medianPrices": {"EUR": 8 - days_ago / 50}}
        snapshot = {"id": day, "takenAt": NOW, "billedBefore": 0, "whole": whole, "districts": {}}
        write_snapshot(db, day, snapshot)
