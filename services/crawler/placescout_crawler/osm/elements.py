"""OpenStreetMap's objects, and what one look at Overpass or an extract has shown of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from placescout_common.box import Box
from placescout_common.errors import BadInput

MAX_ELEMENTS = 300_000
OUTLINE_ROLES = ("outer", "inner", "")
KINDS = ("node", "way", "relation")

Kind = Literal["node", "way", "relation"]
Tags = dict[str, str]
Position = tuple[float, float]
"""Latitude and longitude."""
Line = Sequence[Position | None]
"""The nodes of a way. None stands for one that an extract lacks."""


class Element(NamedTuple):
    kind: Kind
    id: int
    tags: Tags
    position: Position | None
    """Of a way or relation, the middle of its bounds."""
    lines: Sequence[Line] = ()

    @property
    def place_id(self) -> str:
        return f"osm-{self.kind}-{self.id}"

    @property
    def page(self) -> str:
        return f"https://www.openstreetmap.org/{self.kind}/{self.id}"


class Extent(NamedTuple):
    """What an extract says it covers. Its true outline may be smaller than its box."""

    name: str
    """The same for each edition of one extract."""
    box: Box | None


@dataclass(frozen=True)
class Reading:
    elements: list[Element]
    dated: datetime | None
    """How new the data is."""
    extent: Extent | None = None
    """None if it covers the whole region."""


def too_many_elements() -> BadInput:
    return BadInput(
        f"The tags match more than a directory holds ({MAX_ELEMENTS:,} objects). "
        "Choose narrower tags or a smaller region."
    )
