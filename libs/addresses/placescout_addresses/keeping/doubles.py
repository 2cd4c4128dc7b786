"""Decides which rows repeat a place that the directory has anyway."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from placescout_addresses.ground import Latitude, Longitude
from placescout_addresses.keeping.rows import ListRow
from placescout_addresses.matching import Spot, match
from placescout_common.place import Status
from placescout_common.storage.ports import Document

Spots = dict[str, Spot]


class _Sketch(BaseModel):
    """As much of a place as matching needs."""

    name: str | None = None
    latitude: Latitude
    longitude: Longitude
    status: Status = Status.OPEN
    excluded: bool = False


class Shops(NamedTuple):
    """Places by id. One that its source has merely dropped says nothing about a row."""

    in_business: Spots
    closed: Spots

    def add(self, document: Document) -> None:
        try:
            place = _Sketch.model_validate(document)
        except ValidationError:
            return  # Another program has broken it, and nothing shows it.
        if not place.excluded and place.status != Status.OBSOLETE:
            spots = self.in_business if place.status.in_business else self.closed
            spots[document["id"]] = Spot(place.name, place.latitude, place.longitude)


def pair_off(spots: Spots, others: Mapping[str, Spot]) -> dict[str, str]:
    """Take the spots that match one of the others out of `spots`, and say which they match."""
    if not (spots and others):
        return {}
    ids, other_ids = list(spots), list(others)
    pairs = match(list(others.values()), list(spots.values()))
    paired = {ids[own]: other_ids[other] for other, own in pairs}
    for key in paired:
        del spots[key]
    return paired


def find_doubles(
    rows: Iterable[ListRow], crawled: Shops, standing: Collection[str]
) -> dict[str, str]:
    """The place that each double repeats. A crawled place wins, then a row that already stands."""
    editions: dict[str, Spots] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: (row.edition, row.id)):
        if point := row.point:
            editions[row.edition][row.id] = Spot(row.name, *point)
    doubles: dict[str, str] = {}
    for spots in editions.values():
        doubles |= pair_off(spots, crawled.in_business) | pair_off(spots, crawled.closed)
    shown = {key: s for spots in editions.values() for key, s in spots.items() if key in standing}
    for spots in editions.values():
        if newcomers := {key: spot for key, spot in spots.items() if key not in standing}:
            doubles |= pair_off(newcomers, {k: s for k, s in shown.items() if k not in spots})
            shown |= newcomers
    return doubles
