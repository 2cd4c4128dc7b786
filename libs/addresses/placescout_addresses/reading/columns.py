"""Decides which column holds which field: by the user's word, by header, then by contents."""

import re
from collections.abc import Callable, Iterator, Mapping

from placescout_addresses.reading import address
from placescout_addresses.reading.cells import quoted
from placescout_addresses.reading.choices import find_column
from placescout_addresses.reading.headers import (
    PARTLY,
    is_about_the_owner,
    is_postal,
    is_something_else,
    meanings,
    squashed,
)
from placescout_addresses.reading.table import Column, Table
from placescout_common.errors import BadInput

Fields = dict[str, Column]

_PARTS_OF_AN_ADDRESS = {
    "street",
    "housenumber",
    "suffix",
    "address",
    "postcode",
    "city",
    "district",
}
_EXTRAS = {"areacode", "phone", "website", "status"}
_CALLED_A_NAME = re.compile("name|bezeichnung")
_ACADEMIC_TITLE = re.compile(r"((Prof|Dr|med|dent|Mrs?|Ms)\.? ?)+")
_HEADERS_LISTED = 30


def _is_words(text: str) -> bool:
    return any(char.isalpha() for char in text) and not re.match(
        r"https?:|[^\s@]+@\S+\.|POINT", text
    )


def _is_town(text: str) -> bool:
    return bool(address.split_town(text).city) and not address.names_a_street(text)


# What most cells of a column must look like for its header to be believed.
_PLAUSIBLE: dict[str, Callable[[str], object]] = {
    "name": lambda text: _is_words(text) and not _ACADEMIC_TITLE.fullmatch(text),
    "street": _is_words,
    "address": _is_words,
    "city": _is_words,
    "district": _is_words,
    "housenumber": lambda text: re.match(r"\d", text) and not address.names_a_street(text),
    "suffix": bool,
    "postcode": lambda text: address.plain_postcode(text) or _is_town(text),
    "status": _is_words,
    "areacode": bool,
    "phone": re.compile(r"\d\D*\d\D*\d").search,
    "website": re.compile(r"^[^@]*\w\.\w").search,
}


def chosen_columns(table: Table, choices: Mapping[str, str]) -> Fields:
    fields = {}
    for field, choice in choices.items():
        if choice:
            index = find_column(choice, table.labels)
            if index is None:
                index = find_column(choice, [column.title for column in table.columns])
            if index is None:
                raise BadInput(f"it has no column {quoted(choice)}. {listed(table)}")
            fields[field] = table.columns[index]
    return fields


def listed(table: Table) -> str:
    shown = [
        f"{column.index + 1} {quoted(column.title or ''.join(column.values[:1]))}"
        for column in table.columns[:_HEADERS_LISTED]
    ]
    more = ", …" if len(table.columns) > _HEADERS_LISTED else ""
    return f"Its columns are {', '.join(shown)}{more}."


def scores(column: Column) -> dict[str, float]:
    """What the header may mean; a group above it speaks where the label itself says nothing."""
    return meanings(column.label) or meanings(column.title)


class _Assignment:
    def __init__(self, table: Table, given: Fields, settled: set[str]) -> None:
        self.table = table
        self.fields = dict(given)
        self.settled = settled

    def lacks(self, *fields: str) -> bool:
        return not any(field in self.fields or field in self.settled for field in fields)

    def free(self) -> list[Column]:
        taken = {
            column.index
            for field, column in self.fields.items()
            if field != "point" or not column.share(address.names_a_street)
        }
        return [c for c in self.table.columns if c.values and c.index not in taken]

    def unexplained(self) -> list[Column]:
        """The free columns whose header does not rule them out."""
        return [
            column
            for column in self.free()
            if scores(column).keys() <= {"site"}
            and not is_something_else(column.title)
            and not is_about_the_owner(column.title)
        ]

    def take(self, field: str, candidates: Iterator[Column]) -> None:
        if self.lacks(field) and (column := next(candidates, None)):
            self.fields[field] = column

    def by_header(self, allowed: Callable[[str, str], bool]) -> None:
        offers = [
            (_merit(field, score, column), field, column)
            for column in self.free()
            for field, score in scores(column).items()
            if field in _PLAUSIBLE and allowed(field, column.title)
            if column.share(_PLAUSIBLE[field]) >= 0.5
        ]
        for _, field, column in sorted(offers, key=lambda offer: -offer[0]):
            self.take(field, (free for free in self.free() if free is column))


def _merit(field: str, score: float, column: Column) -> float:
    """Of two like headers, the fuller column wins; of two vague names, the more varied."""
    if field == "name" and not (score > PARTLY and _CALLED_A_NAME.search(squashed(column.label))):
        score = min(score, PARTLY - 0.15) + len(set(column.values)) / len(column.values) / 2
    return score - 1.5 * (column.fill < 0.3) - column.index / 1e5


def assign_columns(table: Table, given: Fields, settled: set[str], *, located: bool) -> Fields:
    """Adds the text fields to those `given`. The `settled` ones are not looked for."""
    found = _Assignment(table, given, settled)

    def of_the_site(field: str, title: str) -> bool:
        if field in _EXTRAS:
            return not is_about_the_owner(title)
        return not is_about_the_owner(title) and not is_postal(title)

    found.by_header(of_the_site)
    _find_street(found)
    if found.lacks("street", "address"):
        # Someone else's address is better than none, but is never mixed with the site's own.
        found.by_header(
            lambda field, title: (
                field in _PARTS_OF_AN_ADDRESS and not (located and is_about_the_owner(title))
            )
        )
    _find_number(found)
    _find_town(found)
    _find_name(found)
    if found.lacks("street", "address") and not located:
        found.take("address", (c for c in found.free() if "site" in scores(c)))
    return found.fields


def _find_street(found: _Assignment) -> None:
    # "Ort" may mean the spot and not the town.
    city = found.fields.get("city")
    if city and "city" not in found.settled and city.share(address.names_a_street) > 0.5:
        del found.fields["city"]
        found.take("address", iter([city]))
    if not found.lacks("street", "address"):
        return
    sites = [c for c in found.unexplained() if "site" in scores(c)]
    found.take("address", (c for c in sites if c.share(address.names_a_street) >= 0.3))
    if found.lacks("address"):
        # Without a word for a street anywhere, "Room 12" would pass for an address.
        rated = [
            (column.share(address.looks_like_street) + column.share(_is_numbered_street), column)
            for column in found.unexplained()
            if column.fill > 0.3 and column.share(address.names_a_street) >= 0.25
        ]
        rated = sorted((pair for pair in rated if pair[0] >= 0.5), key=lambda pair: -pair[0])
        if len(rated) > 1 and rated[1][0] > 0.85 * rated[0][0]:
            first, second = sorted((column for _, column in rated[:2]), key=lambda c: c.index)
            raise BadInput(
                f"both {first} and {second} hold streets. Say which is the place's own, "
                f"such as --column street={first.index + 1}."
            )
        found.take("address", (column for _, column in rated))


def _is_numbered_street(text: str) -> bool:
    return address.names_a_street(text) and any(char.isdigit() for char in text)


def _find_number(found: _Assignment) -> None:
    """A column called "Nr." is a house number beside the street, and a row number elsewhere."""
    street = found.fields.get("street") or found.fields.get("address")
    if street:
        found.take(
            "housenumber",
            (
                column
                for column in reversed(found.free())
                if abs(column.index - street.index) == 1
                and ("number" in scores(column) or not column.title)
                and (column.index > street.index or not _counts_rows(column))
                and street.share(_is_numbered_street) < 0.5
                and column.share(address.HOUSE_NUMBER.fullmatch) >= 0.6
                and (column.title or column.share(address.POSTCODE.fullmatch) < 0.5)
            ),
        )
    if "housenumber" not in found.fields and "suffix" not in found.settled:
        found.fields.pop("suffix", None)


def _counts_rows(column: Column) -> bool:
    numbers = [int(value) for value in column.values if value.isdecimal()]
    return len(numbers) == len(column.values) and numbers == sorted(set(numbers))


def _find_town(found: _Assignment) -> None:
    # A British postcode looks like nothing else, wherever it stands.
    found.take(
        "postcode",
        (
            column
            for column in found.unexplained()
            if column.share(address.BRITISH_POSTCODE.fullmatch) >= 0.8
            and not is_postal(column.title)
        ),
    )
    if found.lacks("postcode", "city"):
        found.take("city", (c for c in found.unexplained() if c.share(_is_town) >= 0.6))
    street = found.fields.get("housenumber") or found.fields.get("address")
    if street and found.lacks("postcode") and (found.lacks("city") or not street.title):
        nearest = sorted(found.unexplained(), key=lambda c: abs(c.index - street.index - 0.5))
        found.take(
            "postcode",
            (
                column
                for column in nearest
                if -1 <= column.index - street.index <= 2
                and (not column.title or not scores(street))
                and column.share(address.POSTCODE.fullmatch) >= 0.8
                and (column.index > street.index or not _counts_rows(column))
            ),
        )
    postcode = found.fields.get("postcode")
    if street and postcode and not scores(postcode):
        beside = [c for c in found.unexplained() if abs(c.index - postcode.index) == 1]
        towns = (c for c in reversed(beside) if c.share(re.compile(r"\D{3,}").fullmatch) >= 0.8)
        found.take("city", (column for column in towns if column.index > street.index))


def _find_name(found: _Assignment) -> None:
    """A list says what a place is before it says where; further right, it describes the place."""
    located = [c.index for field, c in found.fields.items() if field not in _EXTRAS]
    street = found.fields.get("street") or found.fields.get("address")
    edge = street.index if street else max(located, default=0)

    def called(kind: str) -> Iterator[Column]:
        worded = (c for c in found.free() if c.share(_is_words) >= 0.5 and c.fill >= 0.3)
        return (column for column in worded if kind in scores(column))

    if street or found.fields.keys() & {"latitude", "point", "latlon", "lonlat"}:
        found.take("name", called("site"))
    found.take("name", (c for c in called("label") if c.index < edge or not street))
    varied = [column for column in found.unexplained() if _holds_names(column)]
    found.take("name", (c for c in varied if c.index < edge and "site" not in scores(c)))
    for kind in ("operator", "name"):
        found.take("name", (column for column in called(kind) if column.index < edge))
    found.take("name", (column for column in varied if not column.title))


def _holds_names(column: Column) -> bool:
    def is_name(text: str) -> bool:
        letters = sum(char.isalpha() for char in text)
        return _is_words(text) and len(text) / 2 < letters < 100 and "_" not in text

    different = len(set(column.values))
    return column.fill > 0.5 and column.share(is_name) >= 0.8 and different > len(column.values) / 2


def further_lines(table: Table, fields: Fields) -> list[Column]:
    """The columns "Address 2", "Address 3" and so on, where the address is in "Address 1"."""
    if not (first := fields.get("address")) or "address" not in scores(first):
        return []
    stem = squashed(first.title).rstrip("1234")
    taken = {column.index for column in fields.values()}
    return [
        column
        for column in table.columns
        if column.index not in taken and re.fullmatch(f"{stem}[1-5]", squashed(column.title))
    ]
