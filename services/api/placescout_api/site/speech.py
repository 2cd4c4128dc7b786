"""Texts, numbers and times in the visitor's language."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, get_args

from placescout_catalog.statistics import wording
from placescout_catalog.statistics.metrics import Unit
from placescout_catalog.statistics.wording import Language
from placescout_common.place import WEEKDAYS

LANGUAGES: tuple[Language, ...] = get_args(Language)
FALLBACK: Language = "en"
ACCEPTED = re.compile(r"\s*([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.\d*)?))?\s*")


def choose_language(*wishes: str | None, accepted: str = "") -> Language:
    """The first wish that can be met, or else the best of an Accept-Language header."""
    offers = filter(None, map(ACCEPTED.fullmatch, accepted.lower().split(",")))
    weighted = [(float(offer[2] or 1), offer[1]) for offer in offers]
    ranked = [name for weight, name in sorted(weighted, key=lambda pair: -pair[0]) if weight]
    met = (known for wish in (*wishes, *ranked) for known in LANGUAGES if wish == known)
    return next(met, FALLBACK)


@cache
def texts_of(language: Language) -> dict[str, str]:
    """By dotted keys. A text that depends on a number `n` has the keys `.one` and `.other`."""
    path = Path(__file__).with_name("texts") / f"{language}.toml"
    return dict(_flat(tomllib.loads(path.read_text("utf-8"))))


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


@dataclass(frozen=True)
class Speech:
    """It gives plain text, which templates escape like any other."""

    language: Language

    def __call__(self, key: str, /, **values: object) -> str:
        texts = texts_of(self.language)
        if key not in texts:
            key += ".one" if values.get("n") == 1 else ".other"
        return texts[key].format_map(
            {k: self.number(v) if isinstance(v, int) else v for k, v in values.items()}
        )

    def knows(self, key: str) -> bool:
        return key in texts_of(self.language)

    def group(self, name: str) -> dict[str, str]:
        """The texts that a script needs."""
        texts, prefix = texts_of(self.language), f"{name}."
        return {key.removeprefix(prefix): texts[key] for key in texts if key.startswith(prefix)}

    def word(self, group: str, value: str) -> str:
        """For values that a source or a setting can add to: one without a text stands as it is."""
        return self(f"{group}.{value}") if self.knows(f"{group}.{value}") else value

    def label(self, registered: object) -> str:
        """Of a metric or an aggregation method."""
        return str(getattr(registered, f"label_{self.language}"))

    def number(self, value: float, digits: int = 0, *, keep_zeros: bool = True) -> str:
        return wording.number(value, digits, self.language, keep_zeros=keep_zeros)

    def amount(self, value: float, unit: str) -> str:
        return wording.amount(value, unit, self.language).replace(" ", "\N{NO-BREAK SPACE}")

    def dollars(self, value: float) -> str:
        return self.amount(value, Unit.USD)

    def distance(self, metres: float) -> str:
        if metres < 995:
            return f"{self.number(round(metres, -1))} m"
        return f"{self.number(metres / 1000, int(metres < 100_000), keep_zeros=False)} km"

    def weekday(self, day: date) -> str:
        return self(f"weekday.{WEEKDAYS[day.weekday()]}")

    def date(self, day: date, form: str = "long") -> str:
        month, mon = (self(f"date.{key}").split()[day.month - 1] for key in ("months", "mons"))
        return self(f"date.{form}", day=day.day, month=month, mon=mon, year=str(day.year))

    def time(self, moment: datetime) -> str:
        return f"{self.date(moment)}, {moment:%H:%M} {moment.tzname() or ''}".rstrip()

    def age(self, moment: datetime | None, now: datetime) -> str:
        return self._roughly("age", now - moment) if moment else self("age.never")

    def wait(self, moment: datetime, now: datetime) -> str:
        return self._roughly("wait", moment - now)

    def _roughly(self, group: str, time: timedelta) -> str:
        for unit in ("days", "hours", "minutes"):
            if (count := time // timedelta(**{unit: 1})) >= 2:
                return self(f"{group}.{unit}", n=count)
        return self(f"{group}.now")
