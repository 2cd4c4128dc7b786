"""Finds the stored place that each shop of a reading is, so that its id outlives its object."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from placescout_common.place import Place, Status
from placescout_crawler.osm.elements import Position
from placescout_crawler.osm.twins import REACH_METRES, UNNAMED_METRES, Shop, near_pairs, same_name


class Known(NamedTuple):
    """As much of a stored place as a pass keeps in memory."""

    id: str
    page: str | None
    name: str | None
    position: Position
    status: Status
    retired: bool
    first_seen_at: datetime
    fetched_at: datetime

    @classmethod
    def of(cls, place: Place) -> "Known":
        return cls(
            place.id,
            place.source_uri,
            place.name,
            (place.latitude, place.longitude),
            place.status,
            place.pipeline.retired,
            place.first_seen_at,
            place.fetched_at,
        )


@dataclass
class Identities:
    shops: dict[str, Shop] = field(default_factory=dict)
    """By the id of their place, which may be a new one."""
    absorbed: dict[str, str] = field(default_factory=dict)
    """Places that have turned out to be the twin of another, with the id of that."""
    unseen: list[Known] = field(default_factory=list)


def identify(shops: Sequence[Shop], stored: Sequence[Known]) -> Identities:
    """Places in business choose first, so that a shop never closes in favour of its former twin."""
    by_id = {e.place_id: index for index, shop in enumerate(shops) for e in shop.elements}
    by_page = {e.page: index for index, shop in enumerate(shops) for e in shop.elements}
    by_page.pop(None, None)
    found, ids = Identities(), dict[int, str]()
    oldest_first = sorted(stored, key=lambda place: (place.first_seen_at, place.id))
    for in_business in (True, False):
        lost = []
        for place in (p for p in oldest_first if p.status.in_business == in_business):
            index = by_id.get(place.id, by_page.get(place.page))
            if index is None:
                lost.append(place)
            elif ids.setdefault(index, place.id) != place.id and in_business:
                found.absorbed[place.id] = ids[index]
        found.unseen += _find_successors(lost, shops, ids)
    found.shops = {ids.get(i, shop.elements[0].place_id): shop for i, shop in enumerate(shops)}
    return found


def _find_successors(lost: list[Known], shops: Sequence[Shop], ids: dict[int, str]) -> list[Known]:
    """Adds to `ids` the places that have been mapped anew, and gives the others."""
    waiting = dict(enumerate(lost))
    pairs = near_pairs([p.position for p in lost], [s.position for s in shops], REACH_METRES)
    for metres, old, index in pairs:
        if old in waiting and index not in ids and _succeeds(shops[index], lost[old], metres):
            ids[index] = waiting.pop(old).id
    return list(waiting.values())


def _succeeds(shop: Shop, place: Known, metres: float) -> bool:
    name = shop.tags.get("name") or shop.tags.get("brand")
    if place.page is None and metres == 0 and place.status.in_business:
        return True  # A draft has no lasting id, so its spot stands for one.
    if name and place.name:
        return same_name(name, place.name)
    return place.status.in_business and metres <= UNNAMED_METRES
