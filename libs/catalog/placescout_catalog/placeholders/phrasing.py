"""The words and the rounding that several placeholders share."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from placescout_catalog.statistics import wording
from placescout_catalog.statistics.wording import Language


class Money(NamedTuple):
    amount: float
    currency: str


@dataclass(frozen=True)
class Phrasing:
    language: Language

    @classmethod
    def of(cls, language_tag: str) -> "Phrasing":
        """For a text in any other language, the model is given the facts in English."""
        return cls("de" if language_tag.partition("-")[0] == "de" else "en")

    def __call__(self, de: str, en: str) -> str:
        return de if self.language == "de" else en

    def text(self, text: str) -> str:
        return text

    def number(self, value: float) -> str:
        return wording.number(value, 1, self.language)

    def at_least(self, count: int) -> str:
        return f"{self('mindestens', 'at least')} {self.number(count)}" if count else "0"

    def stars(self, rating: float) -> str:
        return self(f"{self.number(rating)} von 5 Sternen", f"{self.number(rating)} of 5 stars")

    def money(self, money: Money) -> str:
        return wording.amount(*money, self.language)

    def about_money(self, money: Money) -> str:
        return f"{self('etwa', 'about')} {self.money(money)}"


def round_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    if value <= 0:
        return 0
    power = 10.0 ** math.floor(math.log10(value))
    return max((step * power for step in (2, 5) if step * power <= value), default=power)


def roughly(value: float) -> float:
    """To a round step of at most a tenth of it: 7.30 gives 7.50, and 118 gives 120."""
    step = round_down(value / 10)
    return round(round(value / step) * step, 2) if step else 0
