"""Recognises the rows of a file among those stored, whatever their order and the file's format."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count

import numpy as np
import shapely

from placescout_addresses.geocoding.address import Postal, essence_of, split_street
from placescout_addresses.ground import Point, metres_between
from placescout_addresses.keeping.rows import ListRow, point_of
from placescout_addresses.reading import Row
from placescout_common.folding import fold

MOVED_METRES = 60
"""A row of the same name and address is the same row if its point has moved by no more."""
DECIMALS = 6
ROUNDS = 100
"""Enough for as many moved namesakes on one spot, such as the chargers of a car park."""


def distinct(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """The rows by name and address, each point once. One without a point repeats any other."""
    groups: dict[str, dict[Point | None, Row]] = defaultdict(dict)
    for row in rows:
        group, point = groups[_stem(row.name, row)], _rounded(point_of(row))
        group[point] = max(group[point], row, key=_extras) if point in group else row
    return {
        stem: [row for point, row in group.items() if point or len(group) == 1]
        for stem, group in groups.items()
    }


def identify(
    groups: Mapping[str, Sequence[Row]], stored: Mapping[str, ListRow], list_name: str
) -> dict[str, Row]:
    """Each row under the id that it has in the store, or else under a new one."""
    namesakes: dict[str, list[ListRow]] = defaultdict(list)
    for old in stored.values():
        # The file may have caught up with the operator's correction.
        for stem in {
            _stem(old.name, address) for address in (old.listed_address, old.correction) if address
        }:
            namesakes[stem].append(old)
    named: dict[str, Row] = {}
    for stem in sorted(groups):
        free = [old for old in namesakes.get(stem, ()) if old.id not in named]
        paired = _pair(groups[stem], free, list_name) if free else {}
        for index, row in enumerate(groups[stem]):
            named[paired.get(index) or _new_id(stem, row, stored, named)] = row
    return named


def edition_of(ids: Iterable[str]) -> str:
    return _digest(" ".join(sorted(ids)))[:12]


def _pair(rows: Sequence[Row], stored: Sequence[ListRow], list_name: str) -> dict[int, str]:
    """Stored ids by the index of their row, among rows that share name and address."""
    if len(rows) == len(stored) == 1 and point_of(rows[0]) == stored[0].listed_point:
        return {0: stored[0].id}
    free = {old.id: old for old in stored}
    paired: dict[int, str] = {}

    def join(index: int, old: ListRow) -> None:
        if index not in paired and old.id in free:
            paired[index] = free.pop(old.id).id

    points = {index: point for index, row in enumerate(rows) if (point := point_of(row))}
    unmoved = {_rounded(old.listed_point): old for old in stored}
    for index, point in points.items():
        if same := unmoved.get(_rounded(point)):
            join(index, same)
    # Each round joins every row to its nearest free namesake, the closest pairs first.
    for _ in range(ROUNDS):
        near = _nearest({i: p for i, p in points.items() if i not in paired}, free.values())
        if not near:
            break
        for _, index, old in near:
            join(index, old)
    for old in stored:
        # A single row with a house number has had its point put right, however far.
        is_single = len(rows) == len(stored) == 1 and list_name in old.lists
        is_put_right = is_single and split_street(old.address.street or "").number
        if old.id in free and (old.listed_point is None or not points or is_put_right):
            left = (index for index in range(len(rows)) if index not in paired)
            if (first := next(left, None)) is not None:
                join(first, old)
    return paired


def _nearest(
    points: Mapping[int, Point], stored: Iterable[ListRow]
) -> list[tuple[float, int, ListRow]]:
    placed = [(old, old.listed_point) for old in stored if old.listed_point]
    if not (points and placed):
        return []
    nearest = [0] * len(points)
    if len(placed) > 1:
        narrowing = math.cos(math.radians(placed[0][1].latitude))
        tree = shapely.STRtree(_on_plane((point for _, point in placed), narrowing))
        nearest = tree.nearest(_on_plane(points.values(), narrowing)).tolist()
    near = [
        (metres_between(point, placed[other][1]), index, placed[other][0])
        for (index, point), other in zip(points.items(), nearest, strict=True)
    ]
    return sorted((pair for pair in near if pair[0] <= MOVED_METRES), key=lambda pair: pair[0])


def _on_plane(points: Iterable[Point], narrowing: float) -> np.ndarray:
    return np.asarray(shapely.points([(p.longitude * narrowing, p.latitude) for p in points]))


def _new_id(stem: str, row: Row, *taken: Collection[str]) -> str:
    ids = (f"list-{_digest(f'{stem}|{_rounded(point_of(row))}|{n}')}" for n in count())
    return next(new for new in ids if not any(new in others for others in taken))


def _stem(name: str | None, address: Postal | Row) -> str:
    return f"{fold(name or '')}|{essence_of(address.street, address.postcode, address.city)}"


def _rounded(point: Point | None) -> Point | None:
    return point and Point(round(point.latitude, DECIMALS), round(point.longitude, DECIMALS))


def _extras(row: Row) -> tuple[bool | str, ...]:
    """Of a row's repeats, one in business wins, whatever their order."""
    return not row.is_closed, row.phone or "", row.website or "", row.district or "", row.name or ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
