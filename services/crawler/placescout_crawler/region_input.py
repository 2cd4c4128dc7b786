"""Reads a region as users give it: four corners, or a GeoJSON file."""

import json
import re
from collections.abc import Iterator
from os.path import expanduser, isdir, isfile
from pathlib import Path

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry.base import BaseGeometry

from placescout_common.box import Box
from placescout_common.errors import BadInput
from placescout_crawler.region import Region

MAX_FILE_BYTES = 50_000_000
MAX_CROSSINGS = 2000
"""Of one polygon with itself. Mending takes time for each, and n edges can have n² of them."""
MAX_WIDTH_ACROSS_ANTIMERIDIAN = 90
"""West may lie east of east only for a box this narrow. A wider one has swapped corners."""
BOX_FORM = "minLon,minLat,maxLon,maxLat, such as 9.038,48.692,9.315,48.866"


def is_name(text: str) -> bool:
    """Whether to look this up. What looks like corners or a file gets their error instead."""
    text = text.strip()
    if re.fullmatch(r"relation/\d+", text):
        return True
    if re.search(r"^[.~/]|\\|\.\w+$|\d[.,]\d", text) or not any(map(str.isalpha, text)):
        return False
    # Biel/Bienne is a town, unless there is a folder Biel.
    return not (isfile(text) or ("/" in text and isdir(text.split("/")[0])))  # noqa: PTH112, PTH113


def read_region(text: str) -> Region:
    corners = text.strip().strip("[]()\"'").replace("−", "-")
    if re.fullmatch(r"[-+\d.,;\s]+", corners):
        return _read_corners(corners)
    # `Path.expanduser` raises for a name such as `~stuttgart.json`.
    return _read_file(Path(expanduser(text)))  # noqa: PTH111


def box_region(west: float, south: float, east: float, north: float, given_as: str) -> Region:
    def refuse(cause: str) -> BadInput:
        return BadInput(f"The region {given_as} {cause}.")

    if not (abs(south) <= 90 and abs(north) <= 90):
        raise refuse("has a latitude outside -90 to 90; are latitude and longitude swapped?")
    if not (abs(west) <= 180 and abs(east) <= 180):
        raise refuse("has a longitude outside -180 to 180")
    if south == north or west == east or (west, east) == (180, -180):
        raise refuse("has no area")
    if south > north:
        raise refuse(f"has swapped corners: minLat {south} lies north of maxLat {north}")
    if west < east:
        return Region.of_boxes(Box(west, south, east, north))
    if east + 360 - west > MAX_WIDTH_ACROSS_ANTIMERIDIAN:
        raise refuse(f"has swapped corners: minLon {west} lies east of maxLon {east}")
    sides = Box(west, south, 180, north), Box(-180, south, east, north)
    return Region.of_boxes(*(side for side in sides if side.west < side.east))


def _read_corners(text: str) -> Region:
    """Where semicolons or spaces separate four numbers, a comma inside one is a decimal comma."""
    parts = [part.strip(",").replace(",", ".") for part in re.split(r"[;\s]+", text.strip("; "))]
    if len(parts) != 4:
        parts = re.split(r"[,;\s]+", text.strip(",; "))
    try:
        west, south, east, north = map(float, parts)
    except ValueError:
        raise BadInput(f"The region {text!r} is not four numbers. Give {BOX_FORM}.") from None
    return box_region(west, south, east, north, f"{text!r} (minLon,minLat,maxLon,maxLat)")


def _read_file(path: Path) -> Region:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(
            f"Cannot read the region file {path}: {error.strerror}. "
            f"A region is a name, a GeoJSON file or {BOX_FORM}."
        ) from None
    if len(content) > MAX_FILE_BYTES:
        raise BadInput(
            f"The region file {path} is larger than {MAX_FILE_BYTES // 10**6} MB. Simplify it."
        )
    try:
        return Region(_union(list(_polygons(json.loads(content)))))
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"The region file {path} is not valid JSON: {error}.") from None
    except (ValueError, ShapelyError) as error:
        raise BadInput(f"The region file {path} {error}.") from None


def _polygons(node: object) -> Iterator[shapely.Polygon]:
    """Every polygon in a GeoJSON object. Points and lines, such as a town's centre, are skipped."""
    match node:
        case {"type": "Polygon", "coordinates": list(rings)}:
            yield _polygon(rings)
        case {"type": "MultiPolygon", "coordinates": list(polygons)}:
            yield from map(_polygon, polygons)
        case {"features": list(children)} | {"geometries": list(children)} | list(children):
            for child in children:
                yield from _polygons(child)
        case {"geometry": geometry}:
            yield from _polygons(geometry)
        case None | {"type": "Point" | "MultiPoint" | "LineString" | "MultiLineString"}:
            return
        case _:
            raise ValueError(f"is not GeoJSON at {json.dumps(node)[:60]}")


def _polygon(rings: object) -> shapely.Polygon:
    if not isinstance(rings, list) or not rings:
        raise ValueError("has a polygon without coordinates")
    shell, *holes = map(_ring, rings)
    polygon = shapely.Polygon(shell, holes)
    if not polygon.is_valid and _is_tangled(polygon):
        raise ValueError(
            f"has a polygon that crosses or retraces itself more than {MAX_CROSSINGS:,} times. "
            "Put its corners in their order along the outline"
        )
    return polygon


def _is_tangled(polygon: shapely.Polygon) -> bool:
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)]
    ends = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
    edges = np.asarray(shapely.linestrings(ends[(ends[:, 0] != ends[:, 1]).any(axis=1)]))
    tree, crossings, contacts = shapely.STRtree(edges), 0, 0
    for start in range(0, len(edges), 20):  # A few at a time, so that a tangle is given up early.
        own, other = tree.query(edges[start : start + 20], "intersects")
        contacts += len(own)
        crossings += int(shapely.crosses(edges[start + own], edges[other]).sum())
        # Each is met from both of its edges. An outline that is drawn twice has 6 contacts an edge.
        if crossings > 2 * MAX_CROSSINGS or contacts > 2 * MAX_CROSSINGS + 10 * len(edges):
            return True
    return False


def _ring(positions: list[list[float]]) -> np.ndarray:
    try:
        ring = np.array([(position[0], position[1]) for position in positions], dtype=float)
    except (TypeError, ValueError, LookupError, OverflowError):
        ring = np.empty(0)
    if ring.ndim != 2 or len(ring) < 3:
        raise ValueError("has a ring that is not a list of three or more [longitude, latitude]")
    if not (valid := (np.abs(ring) <= (180, 90)).all(axis=1)).all():
        raise ValueError(
            f"has the position {ring[~valid][0].tolist()}, which is not [longitude, latitude] in "
            "degrees. Export it as WGS 84 (EPSG:4326), longitude first"
        )
    steps = np.abs(np.diff(ring[:, 0], append=ring[0, 0]))
    if ((steps > 180) & (steps < 360)).any():
        raise ValueError(
            "has an edge that spans more than 180° of longitude, which could run either way round "
            "the globe. Cut the polygon at the antimeridian, or add a corner on the way you mean"
        )
    return ring


def _union(polygons: list[shapely.Polygon]) -> BaseGeometry:
    """Outlines that cross themselves are common in exports, and their meaning is clear."""
    union = shapely.union_all(
        shapely.make_valid(polygons, method="structure", keep_collapsed=False)
    )
    if not union.area > 0:
        raise ValueError("holds no Polygon or MultiPolygon with an area")
    return union
