"""OpenStreetMap's objects, and what one look at Overpass or an extract has shown of them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from placescout_common.box import Box
from placescout_common.errors import BadInput

MAX_ELEMENTS = 300_000
FIRST_DRAFT = 10**13
"""Objects that an editor has not uploaded yet get ids from here on, for their negative ones."""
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
        if self.id < FIRST_DRAFT:
            return f"osm-{self.kind}-{self.id}"
        # An editor may number its drafts anew each time that it saves them.
        content = repr((self.position, sorted(self.tags.items()))).encode()
        return f"osm-draft-{hashlib.sha256(content).hexdigest()[:12]}"

    @property
    def page(self) -> str | None:
        is_draft = self.id >= FIRST_DRAFT
        return None if is_draft else f"https://www.openstreetmap.org/{self.kind}/{self.id}"


class Extent(NamedTuple):
    """What an extract says it covers. Its true outline may be smaller than its box."""

    name: str
    """Its box, or else the file's name without digits, which may be a date."""
    box: Box | None


@dataclass(frozen=True)
class Reading:
    elements: list[Element]
    dated: datetime | None
    """How new the data is."""
    extent: Extent | None = None
    """None if it covers the whole region."""
    is_date_a_guess: bool = False
    """The data states no date, and is at least as new as its newest shop."""


def too_many_elements() -> BadInput:
    return BadInput(
        f"The tags match more than a directory holds ({MAX_ELEMENTS:,} objects). "
        "Choose narrower tags or a smaller region."
    )
