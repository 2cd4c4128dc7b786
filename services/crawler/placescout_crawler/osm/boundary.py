"""Finds the outline of a town, district or country by its name."""

import re
import unicodedata

import shapely

from placescout_common.errors import BadInput
from placescout_common.printable import printable
from placescout_crawler.osm.elements import Element, Reading
from placescout_crawler.osm.extract import read_extract
from placescout_crawler.osm.overpass import Overpass
from placescout_crawler.osm.selection import Condition, Selection
from placescout_crawler.osm.source import Source
from placescout_crawler.region import Region
from placescout_crawler.region_input import BOX_FORM

NAME_KEYS = ("name", "name:de", "name:en", "short_name", "official_name")
ADMINISTRATIVE = Condition("boundary", "administrative")
MAX_NAME_LENGTH = 200
CANDIDATES_SHOWN = 50


async def find_boundary(text: str, source: Source) -> tuple[Region, Element]:
    """`text` is a name, or a choice such as `relation/2793104`."""
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise BadInput(f"The region {text[:60]!r} must be one line of {MAX_NAME_LENGTH} at most.")
    picked = re.fullmatch(r"relation/([1-9]\d{0,14})", name)
    relation = int(picked[1]) if picked else None
    if isinstance(source, Overpass):
        if relation is None:
            query = f"{_named(name).statement('rel')}out center tags;"
            relation = _the_one(name, await source.ask("names", [query])).id
        reading = await source.ask("outline", [f"rel({relation});out geom;"])
    else:
        selection = Selection([[ADMINISTRATIVE]]) if relation else _named(name)
        reading = await read_extract(source, selection)
    chosen = _the_one(name, reading, relation)
    return _outline(chosen), chosen


def describe(boundary: Element) -> str:
    tags = boundary.tags
    kind = tags.get("name:prefix") or tags.get("de:place") or tags.get("border_type")
    level = f"admin level {tags['admin_level']}" if "admin_level" in tags else None
    article = f"Wikipedia {tags['wikipedia']}" if "wikipedia" in tags else None
    near = "near {:.2f},{:.2f}".format(*boundary.position) if boundary.position else None
    text = ", ".join(filter(None, (tags.get("name"), kind, level, article, near)))
    return printable(text)


def _named(name: str) -> Selection:
    """Exact names, since only those are indexed worldwide."""
    spellings = dict.fromkeys((name, name.title()))
    return Selection(
        [[ADMINISTRATIVE, Condition(key, spelling)] for key in NAME_KEYS for spelling in spellings]
    )


def _the_one(name: str, reading: Reading, relation: int | None = None) -> Element:
    candidates = [e for e in reading.elements if e.kind == "relation" and relation in (None, e.id)]
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise BadInput(
            f"The region {name!r} is neither a file nor a boundary that OpenStreetMap knows by "
            f"that name. Give its full name, such as 'Frankfurt am Main', a GeoJSON file or "
            f"{BOX_FORM}."
        )
    ordered = sorted(candidates, key=lambda e: (e.tags.get("admin_level", "99").zfill(2), e.id))
    lines = [f"  --region relation/{e.id:<10} {describe(e)}" for e in ordered[:CANDIDATES_SHOWN]]
    if len(ordered) > len(lines):
        lines.append("  … and more; openstreetmap.org shows the number of each relation.")
    raise BadInput(
        f"{len(candidates)} boundaries are named {name!r}. Pick one; the lower its admin level, "
        "the larger it is:\n" + "\n".join(lines)
    )


def _outline(boundary: Element) -> Region:
    """An outline with a gap would leave out shops unnoticed, so it is refused."""
    lines = [[(point[1], point[0]) for point in line if point] for line in boundary.lines]
    if all(all(line) and len(line) > 1 for line in boundary.lines):
        edges = shapely.union_all([shapely.LineString(line) for line in lines])
        _, _, loose_ends, _ = shapely.polygonize_full([edges])
        area = shapely.build_area(edges)
        if loose_ends.is_empty and area.area > 0:
            return Region(area)
    raise BadInput(
        f"The outline of {describe(boundary)} ({boundary.page}) is not closed; an extract may "
        f"hold only a part of it. Give a GeoJSON file or {BOX_FORM}."
    )
