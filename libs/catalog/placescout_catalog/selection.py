"""Which places or changes someone asks for. The API, the site and the command line share these."""

import re
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from placescout_catalog.geometry import Point, boxes_of
from placescout_common.box import Box
from placescout_common.place import EventKind, Status

YEARS = range(1900, 3000)


class Payment(StrEnum):
    CARD = "card"
    CREDIT_CARD = "credit_card"
    DEBIT_CARD = "debit_card"
    NFC = "nfc"
    CASH_ONLY = "cash_only"


class Sort(StrEnum):
    NAME = "name"
    RATING = "rating"
    PRICE = "price"
    NEWEST = "newest"
    DISTANCE = "distance"
    RELEVANCE = "relevance"
    ID = "id"


def read_point(text: str) -> Point:
    point = Point(*_numbers(text, "LAT,LON", "48.776,9.182"))
    if not (abs(point.latitude) <= 90 and abs(point.longitude) <= 180):
        raise ValueError("it is not on the globe; the latitude comes first")
    return point


def read_boxes(text: str) -> list[Box]:
    west, south, east, north = _numbers(text, "minLon,minLat,maxLon,maxLat", "9.1,48.7,9.3,48.8")
    if not (abs(west) <= 180 and abs(east) <= 180 and abs(south) <= 90 and abs(north) <= 90):
        raise ValueError("it is not on the globe; longitudes come first")
    if south > north:
        raise ValueError("minLat lies north of maxLat")
    return boxes_of(west, south, east, north)


def read_time(text: str) -> datetime:
    """ISO 8601, or a day with dots. Without an offset it has no time zone."""
    # In a URL that nobody has encoded, the plus of an offset arrives as a space.
    text = re.sub(r"([T ]\d\d:\d\d[\d:.]*) (\d\d(:?\d\d)?)$", r"\1+\2", text)
    if day := re.fullmatch(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})", text):
        text = f"{day[3]}-{day[2]:0>2}-{day[1]:0>2}"
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise ValueError("give a time such as 2027-03-01 or 2027-03-01T21:30+01:00") from None
    if moment.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return moment


def moment_of(open_at: str | None, now: datetime) -> datetime:
    """The time that opening hours are tested at. It may have no time zone."""
    return now if open_at is None or open_at == "now" else read_time(open_at)


def _numbers(text: str, form: str, example: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != len(form.split(",")):
        raise ValueError(f"give {form}, such as {example}")
    return numbers


def _words(value: object) -> object:
    """A list may be repeated or separated by commas, in any letter case."""
    if not isinstance(value, list):
        return value
    words = [word.strip().lower() for item in value for word in str(item).split(",")]
    return list(dict.fromkeys(filter(None, words)))


def _currency(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text):
        raise ValueError("give a code of three letters, such as EUR")
    return text.upper()


Words = BeforeValidator(_words)
Text = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
Currency = Annotated[str, AfterValidator(_currency)]
Near = Annotated[str, AfterValidator(lambda text: read_point(text) and text)]
Corners = Annotated[str, AfterValidator(lambda text: read_boxes(text) and text)]
Time = Annotated[str, AfterValidator(lambda text: read_time(text) and text)]
TimeOrNow = Annotated[
    str, AfterValidator(lambda text: "now" if text.lower() == "now" else read_time(text) and text)
]


class Parameters(BaseModel):
    """An unknown name is refused, since a mistyped filter would select everything."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_values(cls, given: object) -> object:
        """A form sends its empty fields too."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in (None, "", [], [""])}


class Selection(Parameters):
    """A place must meet all conditions. A fact that is unknown meets neither true nor false."""

    q: Text | None = Field(None, description="Words of the name or the address, or their starts.")
    bbox: Corners | None = Field(None, description="minLon,minLat,maxLon,maxLat")
    near: Near | None = Field(None, description="LAT,LON. Adds distances, and sorts by them.")
    radius: float | None = Field(None, gt=0, le=20_100_000, description="Metres from `near`.")
    district: Text | None = None
    open_at: TimeOrNow | None = Field(
        None, description="`now`, or an ISO time. Without an offset, it is each shop's local time."
    )
    open_late: bool | None = Field(None, description="Still open at 23:00 on some day.")
    payment: Annotated[list[Payment], Words] = []
    vegetarian: bool | None = None
    takeout: bool | None = None
    delivery: bool | None = None
    min_rating: float | None = Field(None, ge=0, le=5)
    min_price: float | None = Field(None, ge=0, description="Of the reference dish; 0: any known.")
    max_price: float | None = Field(None, ge=0)
    currency: Currency | None = Field(
        None, description="Of the price. With a bound on the price, by default the commonest."
    )
    status: Annotated[list[Status | Literal["all"]], Words] = Field(
        [], description="Any of these. By default `open` and `temporarily_closed`; exports: `all`."
    )
    source: Text | None = None
    sort: Sort | None = Field(
        None, description="By default `distance` with `near`, `relevance` with `q`, else `name`."
    )

    @model_validator(mode="after")
    def _has_a_point_to_measure_from(self) -> Self:
        if self.near is None and (self.radius or self.sort == Sort.DISTANCE):
            raise ValueError("a radius, and sorting by distance, need near=LAT,LON")
        return self

    @property
    def point(self) -> Point | None:
        return read_point(self.near) if self.near else None

    @property
    def statuses(self) -> list[Status]:
        if not self.status:
            return [status for status in Status if status.in_business]
        return [status for status in Status if status in self.status or "all" in self.status]

    @property
    def order(self) -> Sort:
        return self.sort or (
            Sort.DISTANCE if self.near else Sort.RELEVANCE if self.q else Sort.NAME
        )

    def moment(self, now: datetime) -> datetime:
        return moment_of(self.open_at, now)

    def of_any_status(self) -> Self:
        """Unless a status is asked for."""
        return self.model_copy(update={"status": self.status or ["all"]})


class ChangeSelection(Parameters):
    since: Time | None = Field(None, description="From this day or time on; UTC if not said.")
    until: Time | None = Field(None, description="Before this day or time.")
    kind: Annotated[list[EventKind], Words] = Field([], description="Any of these.")
    place_id: Annotated[str, Field(max_length=500)] | None = None

    @property
    def period(self) -> tuple[datetime, datetime]:
        since = read_time(self.since or f"{YEARS[0]}-01-01")
        until = read_time(self.until or f"{YEARS[-1]}-12-31")
        return since.replace(tzinfo=since.tzinfo or UTC), until.replace(tzinfo=until.tzinfo or UTC)
