"""Turns GeoJSON features, or plain JSON objects, into a sheet with a column for each property."""

import json
import re
from collections import Counter
from contextlib import suppress
from typing import Any

import shapely

from placescout_addresses.reading.cells import number_text
from placescout_addresses.reading.coordinates import inner_point
from placescout_addresses.reading.limits import MAX_CELLS, MAX_ROWS, check_size
from placescout_addresses.reading.rows import BadRow
from placescout_addresses.reading.sheet import Record, Sheet
from placescout_common.errors import BadInput

# An export of OpenStreetMap has thousands of tags, most of them on a few features.
_MAX_PROPERTIES = 200
_MAX_DEPTH = 3
_ONE_PLACE = {"geometry", "latitude"}
_NEXT_OBJECT = re.compile(r"(?<=\})[ \r]*\n\s*(?=\{)")


def read_geojson(text: str) -> Sheet:
    features = _features(text)
    check_size(len(features), MAX_ROWS, "features")
    sheet = Sheet([], ["The file is GeoJSON. Its features are counted as lines, from 1."])
    found = []
    for line, feature in enumerate(features, 1):
        match feature:
            case {"type": str(), "coordinates": _}:
                found.append((line, _flat(feature.get("properties")), _point_text(feature)))
            case {"properties": properties} | {"attributes": properties}:
                found.append((line, _flat(properties), _point_text(feature.get("geometry"))))
            case dict():
                geometry = feature.pop("geometry", None)
                found.append((line, _flat(feature), _point_text(geometry)))
            case _:
                sheet.bad_rows.append(BadRow(line, "it is not a feature"))
    counts = Counter(key for _, properties, _ in found for key in properties)
    common = dict(counts.most_common(_MAX_PROPERTIES))
    keys = [key for key in counts if key in common]
    check_size(len(keys) * len(found), MAX_CELLS, "cells")
    sheet.header = [*keys, "geometry"]
    sheet.records = [
        Record(line, [*(properties.get(key, "") for key in keys), point])
        for line, properties, point in found
    ]
    return sheet


def _features(text: str) -> list[Any]:
    # In JSON Lines, and in no single document, one object follows another without a comma.
    joined, breaks = _NEXT_OBJECT.subn(r",\g<0>", text)
    try:
        document = json.loads(f"[{joined}]" if breaks else text, strict=False)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise BadInput(f"its JSON is broken at {where}: {error.msg}.") from error
    except (RecursionError, ValueError) as error:
        raise BadInput("its JSON is nested too deeply or holds an endless number.") from error
    if isinstance(document, dict):
        document = [document] if document.keys() & _ONE_PLACE else document.get("features")
    if not isinstance(document, list):
        raise BadInput("it is JSON, but not a GeoJSON FeatureCollection. Export it as one.")
    return document


def _flat(properties: Any, prefix: str = "", depth: int = 1) -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in properties.items() if isinstance(properties, dict) else ():
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, dict) and depth < _MAX_DEPTH:
            flat |= _flat(value, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, float):
            flat[prefix + key] = number_text(value)
        elif isinstance(value, str | int):
            flat[prefix + key] = str(value)
    return flat


def _point_text(geometry: Any) -> str:
    match geometry:
        case None | {"coordinates": [] | None}:
            return ""
        case {"type": "Point", "coordinates": [int() | float() | str() as x, y, *_]}:
            return f"POINT ({x} {y})"
        case {"x": x, "y": y}:  # ArcGIS
            return f"POINT ({x} {y})"
    with suppress(RecursionError):
        if point := inner_point(shapely.from_geojson, json.dumps(geometry)):
            return f"POINT ({point[1]} {point[0]})"
    return "an invalid geometry"
