"""A row of an imported list as it is stored."""

from functools import cache
from typing import Any

from pydantic import Field
from pydantic.alias_generators import to_camel

from placescout_addresses.geocoding.address import Postal
from placescout_addresses.geocoding.cache import Fix
from placescout_addresses.ground import Point
from placescout_addresses.reading import Row
from placescout_common.merge import Facts
from placescout_common.place import Address, Status
from placescout_common.storage.ports import Document
from placescout_common.storage.table import Record

OPERATOR = "operator"

_stored_name = cache(to_camel)


class ListRow(Record):
    """Its place has the same id. What the operator did is kept apart from what the file says."""

    lists: list[str] = Field(default_factory=list)
    """The names of the files that have it."""
    edition: str = ""
    """Shared by the rows of one import, which are all different places."""
    line: int = 0
    name: str | None = None
    listed_address: Postal
    listed_point: Point | None = None
    district: str | None = None
    phone: str | None = None
    website: str | None = None
    is_closed: bool = False
    correction: Postal | None = None
    fix: Fix | None = None
    is_open: bool | None = None
    """True while it has no point."""

    @property
    def address(self) -> Postal:
        return self.correction or self.listed_address

    @property
    def point(self) -> Point | None:
        return self.fix.point if self.fix else self.listed_point

    @property
    def is_pinned(self) -> bool:
        return self.fix is not None and self.fix.by == OPERATOR

    def locate(self, fix: Fix | None) -> "ListRow":
        self.fix = fix
        self.is_open = True if self.point is None else None
        return self

    def take_over(self, row: Row, list_name: str, edition: str) -> "ListRow":
        """What the file leaves out is kept, as another format may lack a column."""
        self.lists = sorted({*self.lists, list_name})
        self.edition, self.line = edition, row.line
        self.is_closed = self.is_closed if row.is_closed is None else row.is_closed
        self.name = row.name or self.name
        self.district = row.district or self.district
        self.phone = row.phone or self.phone
        self.website = row.website or self.website
        self.listed_point = point_of(row) or self.listed_point
        return self.locate(self.fix if self.is_pinned or self.listed_point is None else None)

    def facts(self, point: Point, *, is_double: bool) -> Facts:
        fields = self._fields(point) | {"excluded": is_double}
        fields["address"] = fields["address"] and Address.model_validate(fields["address"])
        return Facts(self.id, fields)

    def is_shown_by(self, place: Document) -> bool:
        """Whether a stored place says what this row says and owes nothing, without a merge."""
        stored, pipeline = place.get("address") or {}, place.get("pipeline")
        if not (self.point and isinstance(stored, dict) and isinstance(pipeline, dict)):
            return False
        fields = self._fields(self.point)
        return (
            not pipeline.get("sweepAt")
            and (fields.pop("address") or {}) == {key: part for key, part in stored.items() if part}
            and all(place.get(_stored_name(name)) == value for name, value in fields.items())
        )

    def _fields(self, point: Point) -> dict[str, Any]:
        postal = self.address
        address = {
            "streetAddress": postal.street,
            "postalCode": postal.postcode,
            "locality": postal.city,
            "sublocality": self.district,
        }
        return {
            "name": self.name,
            "status": Status.CLOSED if self.is_closed else Status.OPEN,
            "latitude": point.latitude,
            "longitude": point.longitude,
            "located_by": self.fix.by if self.fix else None,
            "address": {key: part for key, part in address.items() if part} or None,
            "formatted_address": str(postal) or None,
            "international_phone_number": self.phone,
            "website": self.website,
        }


def address_of(row: Row) -> Postal:
    return Postal(street=row.street, postcode=row.postcode, city=row.city)


def point_of(row: Row) -> Point | None:
    if row.latitude is None or row.longitude is None:
        return None
    return Point(row.latitude, row.longitude)
