"""What the operator sees of the addresses that have no coordinates yet."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from placescout_addresses.geocoding.address import Postal
from placescout_addresses.geocoding.cache import FailureKind, Geocode
from placescout_addresses.geocoding.locator import Standing
from placescout_addresses.ground import Latitude, Longitude
from placescout_addresses.keeping.rows import ListRow
from placescout_common.clock import NEVER, Timestamp
from placescout_common.storage.table import Model, where

IS_OPEN = where("isOpen", "=", True)


Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)]


class AddressCorrection(BaseModel, extra="forbid"):
    """It replaces the whole address."""

    street: Annotated[Text, Field(pattern=r"\w", description="With the house number.")]
    postcode: Text | None = None
    city: Text | None = None

    @property
    def address(self) -> Postal:
        return Postal(street=self.street, postcode=self.postcode or None, city=self.city or None)


class Pin(BaseModel, extra="forbid"):
    latitude: Latitude
    longitude: Longitude


class AddressState(Model):
    """A row of a list. It is open while it has no coordinates."""

    id: str
    name: str | None
    street: str | None
    postcode: str | None
    city: str | None
    address: str
    lists: list[str]
    line: int
    corrected: bool
    latitude: float | None = None
    longitude: float | None = None
    located_by: str | None = None
    reason: str | None = None
    failure: FailureKind | None = None
    """Its entry in the fail cache."""
    tries: int = 0
    next_try_at: Timestamp | None = None
    """From when a tick tries it. Null without a geocoder."""


class OpenAddresses(Model):
    total: int
    items: list[AddressState]
    after: str | None
    """Where the next page starts."""


class FailStats(Model):
    geocoder: str | None
    open: int
    """Rows without coordinates."""
    temp: int
    nohit: int
    """With `temp`, the addresses that the fail cache holds back."""
    expired: int
    trouble: str | None
    resting_until: Timestamp | None
    """Until when ticks leave the geocoder alone after its trouble."""


class Retried(Model):
    matched: int
    """Open addresses that the text means."""
    found: int
    items: list[AddressState]
    notes: list[str]


def state_of(
    row: ListRow, geocode: Geocode | None, standing: Standing | None, now: datetime
) -> AddressState:
    """`standing` is None without a geocoder."""
    address = row.address
    state = AddressState(
        id=row.id,
        name=row.name,
        street=address.street,
        postcode=address.postcode,
        city=address.city,
        address=str(address),
        lists=row.lists,
        line=row.line,
        corrected=row.correction is not None,
    )
    if row.point:
        state.latitude, state.longitude = row.point
        state.located_by = row.fix.by if row.fix else None
        return state
    state.reason = "It has not been tried yet." if standing else "No geocoder is chosen."
    if geocode:
        state.reason = geocode.reason or state.reason
        state.failure = geocode.failure if geocode.is_skipped(now) else None
        state.tries = geocode.tries
    if standing:
        state.next_try_at = max(now, standing.resting_until, (geocode and geocode.due_at) or NEVER)
    return state
