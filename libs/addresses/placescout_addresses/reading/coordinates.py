"""Reads coordinates in the ways that they are written."""

import math
import re
from collections.abc import Callable

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry.base import BaseGeometry

from placescout_common.box import Box

Pair = tuple[float, float]

_UNSIGNED = r"\d+(?:[.,]\d+)?"
_DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_SEXAGESIMAL = re.compile(
    rf"""(?P<before>[NSEOW])?\ ?(?P<sign>-)?(?P<degrees>{_UNSIGNED})
    \ ?(?:[°º˚:]|\ |$|(?=[NSEOW]))\ ?
    (?:(?P<minutes>{_UNSIGNED})\ ?['′’´:]?\ ?
    (?:(?<![\d.,])(?P<seconds>{_UNSIGNED})\ ?(?:["″”“]|''|′′|´´)?)?)?\ ?(?P<after>[NSEOW])?""",
    re.VERBOSE,
)
_GROUPED = re.compile(r"-?\d{1,3}([.,' ]\d{3})+([.,]\d+)?")
_WKT = re.compile(r"(SRID=\d+; ?)?((MULTI)?(POINT|LINESTRING|POLYGON)\b.*)", re.IGNORECASE)
_WKT_POINT = re.compile(r"POINT ?Z? ?\( ?(\S+?),? (\S+?)( \S+)? ?\)", re.IGNORECASE)
TRAILING_PAIR = re.compile(r",? \((-?\d+\.\d+, ?-?\d+\.\d+)\)$")
"""Many American portals put the position in brackets after the address."""
_BETWEEN = re.compile(r" ?[;/|] ?|, | |,|(?<=[NS])(?=\d)")
_LOOK_ALIKES = str.maketrans("\u2212–．，", "--.,")
_MAX_LENGTH = 80


def read_number(text: str) -> float | None:
    """Decimal degrees, degrees with minutes and seconds, or the metres of a projection."""
    if len(text) > _MAX_LENGTH:
        return None
    if not text.isascii():
        text = text.translate(_LOOK_ALIKES)
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(re.sub(r"[^-\d]", "", text.removesuffix(grouped[2] or "")))
    if not (match := _SEXAGESIMAL.fullmatch(text)):
        return None
    degrees, minutes, seconds = (
        float((match[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds")
    )
    if minutes >= 60 or seconds > 60 or (match["minutes"] and degrees % 1):
        return None
    negative = match["sign"] or (match["before"] or match["after"]) in ("S", "W")
    return round((degrees + minutes / 60 + seconds / 3600) * (-1 if negative else 1), 8)


def is_wkt(text: str) -> bool:
    return bool(_WKT.match(text))


def read_pair(text: str) -> Pair | None:
    """Two numbers in one cell, as written; but latitude first where the text says which that is."""
    if wkt := _WKT.fullmatch(text):
        return _read_wkt(wkt[2])
    if after_address := TRAILING_PAIR.search(text[-_MAX_LENGTH:]):
        text = after_address[1]
    if len(text) > _MAX_LENGTH:
        return None
    text = text.removeprefix("geo:").strip("()[] ")
    cuts = [(text[: cut.start()], text[cut.end() :]) for cut in _BETWEEN.finditer(text)]
    # The cut nearest the middle keeps decimal commas and spaced minutes whole.
    for first, second in sorted(cuts, key=lambda cut: abs(len(cut[0]) - len(cut[1]))):
        # "48,7758" is one number, and "10 12" is no position.
        mark = "[°º]" if re.search("[°º]", text) else r"\d[.,]\d"
        if all(re.search(mark, half) for half in (first, second)) and (
            pair := read_two(first.strip(), second.strip())
        ):
            return pair
    return None


def read_two(first: str, second: str) -> Pair | None:
    a, b = read_number(first), read_number(second)
    if a is None or b is None:
        return None
    return (b, a) if "N" in second or "S" in second else (a, b)


def _read_wkt(text: str) -> Pair | None:
    if len(text) <= 2 * _MAX_LENGTH and (point := _WKT_POINT.fullmatch(text)):
        return read_two(point[2], point[1])
    return inner_point(shapely.from_wkt, text)


def inner_point(parse: Callable[[str], BaseGeometry], text: str) -> Pair | None:
    """The latitude and longitude of a point on a line or a polygon."""
    try:
        with np.errstate(all="ignore"):
            inside = parse(text).representative_point()
    except (ShapelyError, UnicodeError):  # GEOS cuts its messages off within a character.
        return None
    is_finite = not inside.is_empty and math.isfinite(inside.x + inside.y)
    return (inside.y, inside.x) if is_finite else None


def in_degrees(pair: Pair) -> bool:
    """In one order or the other."""
    low, high = sorted(map(abs, pair))
    return low <= 90 and high <= 180


def restore_decimal_points(pair: Pair, home: Box) -> Pair | None:
    """Excel in German reads 48.775846 as 48,775,846. Only one position can lie in `home`."""
    low, high = sorted(map(abs, pair))
    could_be_metres = any(1e6 < north < 1e7 for north in (low, high)) and low > 1e5 and high < 34e6
    latitudes, longitudes = (
        [
            round(shifted, 10)
            for places in (range(3, 17) if abs(number) > 180 and number.is_integer() else [0])
            if start <= (shifted := number / 10**places) <= end
        ]
        for number, (start, end) in zip(pair, (home.span(1), home.span(0)), strict=True)
    )
    if could_be_metres or len(latitudes) != 1 or len(longitudes) != 1:
        return None
    return latitudes[0], longitudes[0]
