"""A placeholder is a calculation that gives data, and a formatter that puts it into words."""

import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, StrEnum, auto
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from placescout_catalog.placeholders.phrasing import Phrasing
from placescout_common.menu import Menu
from placescout_common.place import Place

T = TypeVar("T")
DataType = Literal["text", "list", "number", "money", "trend"]


class Category(StrEnum):
    SHOP = "shop"
    HOURS = "hours"
    PHOTOS = "photos"
    MENU = "menu"
    COMPARISON = "comparison"
    TRENDS = "trends"
    NEIGHBOURS = "neighbours"
    DIRECTORY = "directory"


class Change(Enum):
    """What it means for a text when the value is no longer the same."""

    OUTDATES = auto()
    """It is one of the shop's own facts, and goes into the hash."""
    DRIFTS = auto()
    """It moves by itself, which matters only to a text that quotes it."""
    OVERTURNS = auto()
    """It moves by itself, and is a verdict that a text may repeat in any words."""


@dataclass(frozen=True)
class Subject:
    """The shop and its menu as they are stored now; all else comes from the read model."""

    place: Place
    menu: Menu | None
    db: sqlite3.Connection
    today: date
    known: dict[object, Any] = field(default_factory=dict)
    """Answers about the whole directory, which many subjects may share."""

    def once(self, question: Callable[..., T], *arguments: object) -> T:
        """`question` takes a subject, and its answer is the same for all."""
        if (key := (question, *arguments)) not in self.known:
            self.known[key] = question(self, *arguments)
        answer: T = self.known[key]
        return answer


class Value(NamedTuple):
    data: JsonValue
    words: str | list[str]


@dataclass(frozen=True)
class Placeholder:
    key: str
    category: Category
    data_type: DataType
    label_de: str
    label_en: str
    change: Change
    calculate: Callable[[Subject], Any]
    phrase: Callable[[Phrasing, Any], str | list[str]]


PLACEHOLDERS: dict[str, Placeholder] = {}


def placeholder(
    category: Category,
    data_type: DataType,
    label_de: str,
    label_en: str,
    phrase: Callable[[Phrasing, T], str | list[str]],
    change: Change = Change.OUTDATES,
) -> Callable[[Callable[[Subject], T | None]], Callable[[Subject], T | None]]:
    """Registers a calculation under its name. It gives None or nothing for what is unknown.

    The hash is of the data, so rewording is free, but other data has every shop paid for again.
    """

    def register(calculate: Callable[[Subject], T | None]) -> Callable[[Subject], T | None]:
        key = calculate.__name__.lstrip("_")
        PLACEHOLDERS[key] = Placeholder(
            key, category, data_type, label_de, label_en, change, calculate, phrase
        )
        return calculate

    return register


def values_of(subject: Subject, keys: Iterable[str], language: str) -> dict[str, Value]:
    """Those that are known."""
    say = Phrasing.of(language)
    return {
        key: Value(to_jsonable_python(data), each.phrase(say, data))
        for key in keys
        if (each := PLACEHOLDERS.get(key))
        and (data := each.calculate(subject)) not in (None, "", [], {})
    }
