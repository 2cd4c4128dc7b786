"""Gathers what is known about shops, to say which are due and what their prompts are. No calls."""

import asyncio
import sqlite3
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, TypeVar

from placescout_analyzer.needs import Need, Order, need_of
from placescout_analyzer.photos import food_photos
from placescout_catalog.catalog import Catalog
from placescout_catalog.placeholders import Subject, Value, values_of
from placescout_catalog.placeholders.templates import built_in, fill, keys_of
from placescout_catalog.read_model.places import find_place
from placescout_common.analysis import Author
from placescout_common.clock import NEVER, Clock
from placescout_common.directory import Directory
from placescout_common.menu import Menu
from placescout_common.place import Place
from placescout_common.prompts import Prompts, next_round
from placescout_common.storage.table import Table

CATCH_UP_AFTER = timedelta(minutes=1)

T = TypeVar("T")


@dataclass(frozen=True)
class Brief:
    """What a model is given about one shop."""

    prompt: str
    language: str
    values: dict[str, Value]
    photo_ids: list[str]

    @classmethod
    def of(cls, subject: Subject, template: str, order: Order) -> "Brief":
        values = values_of(subject, keys_of(template), order.language)
        photo_ids = food_photos(subject.place)[: order.author.max_photos]
        return cls(fill(template, values), order.language, values, photo_ids)


@dataclass
class Desk:
    directory: Directory
    menus: Table[Menu]
    prompts: Prompts
    catalog: Catalog
    language: Callable[[], Awaitable[str]]
    clock: Clock
    _caught_up_at: datetime = NEVER
    _known: dict[object, Any] = field(default_factory=dict)
    _catching_up: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def order(self, author: Author) -> Order:
        # In this order, no shop is written with an old prompt and counted to a new round.
        again, language = await self.prompts.again(), await self.language()
        return Order(author, language, await self.prompts.current(built_in(language)), again)

    async def order_again(self, author: Author) -> Order:
        """As it would be after "analyse again"."""
        order = await self.order(author)
        return replace(order, again=next_round(order.again, order.recipe))

    async def survey(self, order: Order) -> dict[Need, list[str]]:
        """Every shop's id, by its need."""
        await self._catch_up()
        needs: dict[Need, list[str]] = defaultdict(list)
        async for places in self.directory.places.pages():
            found = await self._study(places, lambda shop: need_of(shop, order, self.clock()))
            for place, need in zip(places, found, strict=True):
                needs[need].append(place.id)
        return needs

    async def study(self, place: Place, question: Callable[[Subject], T]) -> T:
        if abs(self.clock() - self._caught_up_at) > CATCH_UP_AFTER or await self._is_news(place):
            await self._catch_up()
        return (await self._study([place], question))[0]

    async def brief(self, place: Place, template: str, order: Order) -> Brief:
        return await self.study(place, lambda subject: Brief.of(subject, template, order))

    async def _study(self, places: Sequence[Place], question: Callable[[Subject], T]) -> list[T]:
        menus = await self.menus.get_many(place.id for place in places)
        today, known = self.clock().date(), self._known

        def ask(db: sqlite3.Connection) -> list[T]:
            return [question(Subject(p, menus.get(p.id), db, today, known)) for p in places]

        return await self.catalog.readers.ask(ask)

    async def _is_news(self, place: Place) -> bool:
        if place.excluded:  # The read model never holds it.
            return False
        hit = await self.catalog.readers.ask(find_place, place.id)
        return hit is None or hit.place.last_updated != place.last_updated

    async def _catch_up(self) -> None:
        """Those who ask while one is under way make do with it."""
        is_under_way = self._catching_up.locked()
        async with self._catching_up:
            if not is_under_way:
                await self.catalog.follower.catch_up()
                self._caught_up_at, self._known = self.clock(), {}
