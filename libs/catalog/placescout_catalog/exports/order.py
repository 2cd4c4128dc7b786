"""What an export is asked to hold."""

from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from placescout_catalog.exports.columns import (
    CHANGE_COLUMNS,
    OPENED_OR_CLOSED_COLUMNS,
    PLACE_COLUMNS,
    Column,
)
from placescout_catalog.selection import YEARS, ChangeSelection, Selection, Words

LAST = "last"


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    GEOJSON = "geojson"


def _month(text: str) -> str:
    if text.lower() == LAST:
        return LAST
    try:
        first = datetime.strptime(text, "%Y-%m").replace(tzinfo=UTC)
        if first.year in YEARS[:-1]:
            return f"{first:%Y-%m}"
    except ValueError:
        pass
    raise ValueError("give `last`, or a month such as 2027-03")


class Order(Selection, ChangeSelection):
    format: Format = Format.JSONL
    columns: Annotated[list[str], Words] = Field(
        [], description="By default all; JSON Lines then holds whole places or changes."
    )
    separator: Literal[",", ";"] = Field(
        ",", description="Of CSV. With `;`, numbers get a decimal comma, as German Excel expects."
    )
    changes: bool = Field(False, description="What opened, closed or changed, newest first.")
    opened_or_closed: bool = Field(
        False, description="A row for each opening, closure and move, newest first."
    )
    month: Annotated[str, AfterValidator(_month)] | None = Field(
        None, description="`last`, or such as 2027-03, in the directory's own time zone."
    )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        has_period = self.since or self.until
        if self.changes and self.opened_or_closed:
            raise ValueError("choose one of changes and opened_or_closed")
        if not self.changes and self.kind:
            raise ValueError("kind applies only with changes")
        if not self.is_of_events and (has_period or self.month or self.place_id):
            raise ValueError(
                "month, since, until and place_id apply only with changes or opened_or_closed"
            )
        if self.month and has_period:
            raise ValueError("a month takes the place of since and until")
        if self.is_of_events and self.sort:
            raise ValueError("changes always come newest first, so they take no sort")
        if unknown := [name for name in self.columns if name not in self.all_columns]:
            raise ValueError(
                f"there is no column {unknown[0][:40]!r}; there are {', '.join(self.all_columns)}"
            )
        return self

    @property
    def is_of_events(self) -> bool:
        return self.changes or self.opened_or_closed

    @property
    def is_whole(self) -> bool:
        """Whether it holds whole places or changes, and not columns."""
        return self.format == Format.JSONL and not (self.columns or self.opened_or_closed)

    @property
    def selects_nothing(self) -> bool:
        return self.model_dump(exclude_defaults=True).keys() <= {"format", "columns", "separator"}

    @property
    def all_columns(self) -> dict[str, Column]:
        if self.opened_or_closed:
            return OPENED_OR_CLOSED_COLUMNS
        return CHANGE_COLUMNS if self.changes else PLACE_COLUMNS

    def in_zone(self, zone: tzinfo, now: datetime) -> Self:
        """With the month named, and spelt out as a period."""
        if self.month is None:
            return self
        last = now.astimezone(zone).replace(day=1) - timedelta(days=1)
        month = f"{last:%Y-%m}" if self.month == LAST else self.month
        since = datetime.fromisoformat(f"{month}-01").replace(tzinfo=zone)
        until = (since + timedelta(days=31)).replace(day=1)
        period = {"month": month, "since": since.isoformat(), "until": until.isoformat()}
        return self.model_copy(update=period)
