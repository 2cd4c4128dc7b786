"""Reads the wanted objects of an extract in one pass, in memory that does not grow with the file.

A file holds nodes, then ways, then relations. Read from its end, it names the parts of each wanted
object before they come, so no other node's position has to be kept.
"""

import asyncio
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

import osmium
from osmium.filter import EntityFilter, IdFilter, InvertFilter, KeyFilter, TagFilter

from placescout_common.box import Box
from placescout_common.clock import NEVER
from placescout_common.errors import BadInput
from placescout_crawler.osm.elements import (
    MAX_ELEMENTS,
    OUTLINE_ROLES,
    Element,
    Extent,
    Line,
    Position,
    Reading,
    Tags,
    too_many_elements,
)
from placescout_crawler.osm.pieces import CORES, NODES, START, WAYS, Key, Piece, pieces_from_the_end
from placescout_crawler.osm.selection import Selection

MARGIN_DEGREES = 0.01
DAMAGE = (
    *(OSError, EOFError, RuntimeError, ValueError, IndexError, TypeError),
    *(zlib.error, osmium.InvalidLocationError),
)


async def read_extract(path: Path, selection: Selection) -> Reading:
    """Each piece is read on a thread, and the work can be cancelled between two of them."""
    with _reading(path):
        edition, header = edition_of(path), check_extract(path)
        scan, pieces = _Scan(selection), pieces_from_the_end(path)
        while await asyncio.to_thread(scan.read_next, pieces):
            pass
        if edition_of(path) != edition:
            raise ValueError("it is still being written")
        stamp = header.get("osmosis_replication_timestamp")
        dated = datetime.fromisoformat(stamp) if stamp else scan.last_edit
    box = _header_box(header)
    name = ",".join(f"{edge:.3f}" for edge in box) if box else re.sub(r"\d", "", path.name)
    extent = Extent(name, box)
    return Reading(scan.elements(), dated if dated > NEVER else None, extent, not stamp)


def check_extract(path: Path) -> osmium.io.Header:
    with _reading(path):
        file = osmium.io.File(path)
        header = osmium.FileProcessor(file).header
        if file.has_multiple_object_versions or header.has_multiple_object_versions:
            raise ValueError("it holds history or changes, not one state of the map")
    return header


def extract_bounds(path: Path) -> Box:
    """What the file says that it covers, or else a box round its nodes."""
    with _reading(path):
        if box := _header_box(check_extract(path)):
            return box
        bounds = osmium.osm.Box(osmium.osm.Location(), osmium.osm.Location())
        for piece in pieces_from_the_end(path):
            for node in osmium.FileProcessor(piece.content, osmium.osm.NODE):
                bounds.extend(node.location)  # type: ignore[union-attr]
        if not bounds.valid():
            raise ValueError("it holds no nodes")
    west, south, east, north = _corners(bounds)
    return Box(
        max(west - MARGIN_DEGREES, -180),
        max(south - MARGIN_DEGREES, -90),
        min(east + MARGIN_DEGREES, 180),
        min(north + MARGIN_DEGREES, 90),
    )


def edition_of(path: Path) -> str:
    """Changes when the file is replaced."""
    with _reading(path):
        state = path.stat()
    return f"{state.st_size}:{state.st_mtime_ns}"


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        path.stat()
        yield
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or str(error)[:200]
        raise BadInput(
            f"Cannot read the extract {path}: {cause}. --osm-file takes a .osm.pbf or .osm file, "
            "or `none` for Overpass."
        ) from None


def _header_box(header: osmium.io.Header) -> Box | None:
    box = _corners(header.box()) if header.box().valid() else None
    return box if box and box.west < box.east and box.south < box.north else None


def _corners(box: osmium.osm.Box) -> Box:
    return Box(box.bottom_left.lon, box.bottom_left.lat, box.top_right.lon, box.top_right.lat)


class _Scan:
    def __init__(self, selection: Selection) -> None:
        self.last_edit = NEVER
        self._selection = selection
        leads = selection.leads
        pairs = {(lead.key, lead.value) for lead in leads if lead.value is not None}
        is_exact = all(lead.value is not None for lead in leads)
        self._filter = TagFilter(*pairs) if is_exact else KeyFilter(*{lead.key for lead in leads})
        self._pool = osmium.io.ThreadPool(CORES)  # Its default leaves two cores idle.
        self._nodes: dict[int, Element] = {}
        self._ways: dict[int, Tags] = {}
        self._relations: dict[int, tuple[Tags, list[int], list[int]]] = {}
        """Each with its outline's ways, and its nodes."""
        self._nodes_of_way: dict[int, list[int]] = {}
        self._positions: dict[int, Position] = {}
        self._awaited_ways: set[int] = set()
        self._awaited_nodes: list[int] = []
        self._later_piece: Key | None = None

    def read_next(self, pieces: Iterator[Piece]) -> bool:
        """Gives whether there are more."""
        if piece := next(pieces, None):
            self._read(piece)
        return piece is not None and piece.first != START

    def _read(self, piece: Piece) -> None:
        if self._later_piece and piece.first >= self._later_piece:
            raise ValueError("it is not sorted; `osmium sort` mends that")
        self._later_piece = piece.first
        index = osmium.index.create_map("sparse_mem_array" if piece.is_sorted else "sparse_mem_map")
        locations = osmium.NodeLocationsForWays(index)
        locations.apply_nodes_to_ways = False

        wanted: osmium.BaseFilter = self._filter
        if ways := self._ways_due_in(piece):  # Osmium has `not` and `and`, but no `or`.
            unawaited = InvertFilter(EntityFilter(osmium.osm.WAY), IdFilter(ways))
            wanted = InvertFilter(InvertFilter(wanted), unawaited)
        self._pass(piece, osmium.osm.ALL, locations, wanted)
        self._awaited_ways -= ways
        if ways := self._ways_due_in(piece):  # Those of this piece's own relations.
            self._pass(piece, osmium.osm.WAY, IdFilter(ways))
            self._awaited_ways -= ways

        nodes = self._awaited_nodes
        nodes.sort()
        while nodes and (NODES, nodes[-1]) >= piece.first:
            with suppress(KeyError, osmium.InvalidLocationError):
                location = index.get(node := nodes.pop())
                self._positions[node] = location.lat, location.lon

    def _ways_due_in(self, piece: Piece) -> set[int]:
        """An id filter takes memory by the range of its ids, so it gets only those of one piece."""
        return {way for way in self._awaited_ways if (WAYS, way) >= piece.first}

    def elements(self) -> list[Element]:
        found = list(self._nodes.values())
        for way, tags in self._ways.items():
            found.append(Element("way", way, tags, _middle([self._line(way)])))
        for relation, (tags, ways, nodes) in self._relations.items():
            lines = [self._line(way) for way in ways]
            middle = _middle([*lines, [self._positions.get(node) for node in nodes]])
            found.append(Element("relation", relation, tags, middle, lines))
        return found

    def _pass(
        self, piece: Piece, kinds: osmium.osm.osm_entity_bits, *handlers: osmium.BaseHandler
    ) -> None:
        with osmium.io.Reader(piece.content, kinds, self._pool) as reader:
            for found in osmium.OsmFileIterator(reader, *handlers):
                self._take(found)
        if len(self._nodes) + len(self._ways) + len(self._relations) > MAX_ELEMENTS:
            raise too_many_elements()

    def _take(self, found: osmium.osm.types.OSMEntity) -> None:
        if isinstance(found, osmium.osm.Way) and found.id in self._awaited_ways:
            self._follow(found)
        # Copying all tags costs more than everything else, so only the wanted objects get that.
        value_of = found.tags.get
        telling = {key: value for key in self._selection.keys if (value := value_of(key))}
        if not (self._selection.accepts(telling) and found.visible):  # type: ignore[union-attr]
            return
        if found.id < 0:
            raise ValueError("it has negative ids, which are only read from a .osm file")
        tags = dict(islice(found.tags, len(found.tags)))  # Their end is a slow C++ exception.
        if isinstance(found, osmium.osm.Node):
            at = found.location
            position = (at.lat, at.lon) if at.valid() else None
            self._nodes[found.id] = Element("node", found.id, tags, position)
        elif isinstance(found, osmium.osm.Way):
            self._ways[found.id] = tags
            self._follow(found)
        elif isinstance(found, osmium.osm.Relation):
            members = [(member.type, member.ref, member.role) for member in found.members]
            ways = [ref for kind, ref, role in members if kind == "w" and role in OUTLINE_ROLES]
            ways = ways or [ref for kind, ref, _ in members if kind == "w"]
            nodes = [ref for kind, ref, _ in members if kind == "n"]
            self._relations[found.id] = tags, ways, nodes
            self._awaited_ways.update(w for w in ways if w > 0 and w not in self._nodes_of_way)
            self._awaited_nodes += nodes
        else:
            return
        self.last_edit = max(self.last_edit, found.timestamp)

    def _follow(self, way: osmium.osm.Way) -> None:
        self._nodes_of_way[way.id] = nodes = [node.ref for node in way.nodes]
        self._awaited_ways.discard(way.id)
        self._awaited_nodes += nodes

    def _line(self, way: int) -> Line:
        return [self._positions.get(node) for node in self._nodes_of_way.get(way, [0])]


def _middle(lines: list[Line]) -> Position | None:
    points = [point for line in lines for point in line if point]
    if not points:
        return None
    latitudes, longitudes = zip(*points, strict=True)
    return (
        round((min(latitudes) + max(latitudes)) / 2, 7),
        round((min(longitudes) + max(longitudes)) / 2, 7),
    )
