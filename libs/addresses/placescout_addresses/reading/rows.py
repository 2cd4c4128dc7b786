"""What reading a list gives."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Row:
    """One place of a list. It has both coordinates or, failing that, some part of an address."""

    line: int
    """Where it starts, from 1: the line of a text file, the row of a sheet, or the feature."""
    name: str | None = None
    street: str | None = None
    """With the house number."""
    postcode: str | None = None
    city: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    district: str | None = None
    phone: str | None = None
    website: str | None = None
    is_closed: bool | None = None
    """For good. None if the list does not say."""


class BadRow(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Reading:
    rows: list[Row]
    bad_rows: list[BadRow]
    findings: list[str]
    """Sentences that tell the user how the file was understood. They quote the file's text."""
