"""Gives back the leading zero that a postcode lost when it was stored as a number."""

from collections.abc import Sequence
from dataclasses import replace

from placescout_addresses.reading.cells import on_lines
from placescout_addresses.reading.rows import Row
from placescout_common.box import Box
from placescout_common.folding import words_of

# Where five digits start with a zero: Saxony and its neighbours, and the north-east of the USA.
_ZERO_AREAS = (Box(10.8, 50.1, 15.1, 52.3), Box(-76, 38.8, -66.8, 47.5))
_ZERO_TOWNS = set(
    words_of(
        """Dresden Leipzig Chemnitz Halle Jena Gera Cottbus Zwickau Dessau Plauen Görlitz Bautzen
        Freiberg Pirna Meißen Wittenberg Merseburg Naumburg Hoyerswerda Riesa Zittau Altenburg"""
    )
)
# Austria, Switzerland and others have four digits, and may share a list with German towns.
_FOUR_DIGIT_TOWNS = set(
    words_of(
        """Wien Vienna Graz Linz Salzburg Innsbruck Klagenfurt Bregenz Zürich Basel Bern Genf
        Genève Luzern Lausanne Winterthur Luxemburg Luxembourg"""
    )
)


def restore_zeros(rows: Sequence[Row], near: Box | None) -> tuple[list[Row], list[str]]:
    """Four digits get a zero where the row, the rest of the list or the region points to it."""
    short = [row for row in rows if _has_digits(row, 4)]
    if not short:
        return list(rows), []
    likely = (
        sum(_has_digits(row, 5) for row in rows) >= len(short) / 10
        or any(_town(row) in _ZERO_TOWNS for row in short)
        or bool(near and _in_zero_area((near.south + near.north) / 2, (near.west + near.east) / 2))
    )

    def lost_its_zero(row: Row) -> bool:
        if row.latitude is not None and row.longitude is not None:
            return _in_zero_area(row.latitude, row.longitude)
        return likely and _town(row) not in _FOUR_DIGIT_TOWNS

    lines = [row.line for row in short if lost_its_zero(row)]
    if not lines:
        return list(rows), []
    lost = set(lines)
    mended = [replace(r, postcode=f"0{r.postcode}") if r.line in lost else r for r in rows]
    return mended, [f"The postcode had lost its leading zero on {on_lines(lines)}."]


def _has_digits(row: Row, count: int) -> bool:
    return row.postcode is not None and len(row.postcode) == count and row.postcode.isdecimal()


def _town(row: Row) -> str:
    return "".join(words_of(row.city or "")[:1])


def _in_zero_area(latitude: float, longitude: float) -> bool:
    return any(area.contains(latitude, longitude) for area in _ZERO_AREAS)
