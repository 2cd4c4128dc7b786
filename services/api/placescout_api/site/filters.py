"""The list's filters as they stand in its address, and as chips that remove them."""

from dataclasses import dataclass
from typing import NamedTuple

from placescout_api.site.links import url
from placescout_api.site.speech import Speech
from placescout_catalog.selection import Selection, Sort, read_time

FLAGS = ("open_late", "vegetarian", "takeout", "delivery")


class Chip(NamedTuple):
    label: str
    url: str
    """Of the list without this filter."""


@dataclass(frozen=True)
class Filters:
    selection: Selection
    say: Speech
    currency: str | None = None

    @property
    def pairs(self) -> list[tuple[str, str]]:
        given = self.selection.model_dump(mode="json", exclude_defaults=True)
        return [
            (name, _text(value))
            for name, values in given.items()
            for value in (values if isinstance(values, list) else [values])
        ]

    def value(self, name: str) -> str:
        return ",".join(value for key, value in self.pairs if key == name)

    @property
    def local_time(self) -> str:
        """`open_at` for a form's field, which can hold no offset."""
        if self.selection.open_at in (None, "now"):
            return ""
        moment = read_time(self.selection.open_at)
        return "" if moment.tzinfo else f"{moment:%Y-%m-%dT%H:%M}"

    @property
    def chips(self) -> list[Chip]:
        return [
            Chip(self.label(*pair), self._without(pair)) for pair in self.pairs if pair[0] != "sort"
        ]

    def label(self, name: str, value: str) -> str:
        say = self.say
        match name:
            case "open_at" if value != "now":
                return say("chip.open_at", value=say.time(read_time(value)))
            case "open_at":
                return say("chip.open_now")
            case "radius":
                return say("chip.radius", value=say.distance(float(value)))
            case "min_price" if not float(value):
                return say("chip.priced")
            case "min_price" | "max_price":
                return say(f"chip.{name}", value=say.amount(float(value), self.currency or ""))
            case "min_rating":
                return say("chip.min_rating", value=say.number(float(value), 2, keep_zeros=False))
            case "payment" | "status" | "source" | "sort":
                return ", ".join(say.word(name, word) for word in value.split(","))
        if name in FLAGS:
            return say(f"chip.{name}.{value}")
        return say(f"chip.{name}", value=value)

    def download(self, file_format: str) -> str:
        """Unless it is told the statuses, an export holds closed shops too."""
        is_german_csv = file_format == "csv" and self.say.language == "de"
        return url(
            "/api/export",
            self.pairs,
            status=",".join(self.selection.statuses),
            format=file_format,
            separator=";" if is_german_csv else None,
        )

    def _without(self, removed: tuple[str, str]) -> str:
        pairs = [pair for pair in self.pairs if pair != removed]
        if removed[0] != "near":
            return url("/", pairs)
        return url("/", [pair for pair in pairs if pair != ("sort", Sort.DISTANCE)], radius=None)


def _text(value: object) -> str:
    if isinstance(value, bool | float):
        return str(value).lower().removesuffix(".0")
    return str(value)
