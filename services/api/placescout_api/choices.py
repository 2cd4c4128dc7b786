"""What the directory has to offer. Finding that out reads every place, so it is kept a while."""

import asyncio
import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta

from placescout_catalog.analyses import Known
from placescout_catalog.placeholders.surroundings import knowing
from placescout_catalog.read_model.overview import estimate_size, find_districts, find_known_facts
from placescout_catalog.read_model.prices import Prices, find_prices
from placescout_catalog.read_model.readers import Readers
from placescout_common.clock import NEVER
from placescout_common.folding import fold

MOST_DISTRICTS = 200
PLACES_PER_SECOND_KEPT = 1000
"""So reading takes the same small share of the time at any size, and a new directory is fresh."""


@dataclass(frozen=True)
class Choices:
    size: int
    facts: set[str]
    districts: list[str]
    """The largest, in the order of the alphabet."""
    has_more_districts: bool
    prices: Prices

    @property
    def known(self) -> Known:
        return knowing(self.prices)


def find_choices(db: sqlite3.Connection) -> Choices:
    districts = sorted(find_districts(db), key=lambda district: -district.shops)
    names = sorted((district.name for district in districts[:MOST_DISTRICTS]), key=fold)
    has_more = len(names) < len(districts)
    return Choices(estimate_size(db), find_known_facts(db), names, has_more, find_prices(db))


class KeptChoices:
    def __init__(self) -> None:
        self._choices: Choices | None = None
        self._until = NEVER
        self._lock = asyncio.Lock()

    async def of(self, readers: Readers, now: datetime) -> Choices:
        async with self._lock:
            if self._choices is None or now >= self._until:
                self._choices = await readers.ask(find_choices)
                seconds = self._choices.size // PLACES_PER_SECOND_KEPT
                self._until = now + timedelta(seconds=seconds)
            return self._choices
