"""Small maps for tests, as objects of the simulated Overpass and as extracts."""

from itertools import count

import osmium
from osmium.osm.mutable import Node, Relation, Way

from placescout_simulator.overpass import MapObject

CENTRE = 48.78, 9.18
KEBAB = {"amenity": "fast_food", "cuisine": "kebab"}


def at(north=0, east=0):
    """So many metres from the centre."""
    return round(CENTRE[0] + north / 111_320, 7), round(CENTRE[1] + east / 73_350, 7)


def tagged(name, tags):
    return KEBAB | ({"name": name} if name else {}) | (tags or {})


def node(number, name, north=0, east=0, tags=None):
    return MapObject.node(number, *at(north, east), tagged(name, tags))


def square(north, east, side=10):
    corners = (-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)
    return [at(north + a * side / 2, east + b * side / 2) for a, b in corners]


def way(number, name, north=0, east=0, tags=None):
    return MapObject("way", number, tagged(name, tags), [square(north, east)])


def relation(number, name, north=0, east=0):
    return MapObject("relation", number, tagged(name, None), [square(north, east)])


def boundary(number, name, level, side):
    """Its outline is two ways, one of which runs backwards."""
    ring = square(0, 0, side)
    tags = {"boundary": "administrative", "name": name, "admin_level": str(level)}
    return MapObject("relation", number, tags, [ring[:3], ring[:1:-1]])


def town(shops):
    """On a grid of ten a row, 200 m apart."""
    return [node(n + 1, f"Shop {n + 1}", n // 10 * 200, n % 10 * 200) for n in range(shops)]


def write_extract(path, objects, *, box=None, dated=None, filler=0):
    """`filler` adds so many untagged nodes, and as many ways, between the others."""
    header, ids = osmium.io.Header(), count(10**6, 2)
    if box:
        header.add_box(osmium.osm.Box(*box))
    if dated:
        header.set("osmosis_replication_timestamp", dated)
    nodes = [Node(id=10**6 + 1 + 2 * n, location=(9, 48)) for n in range(filler)]
    ways = [Way(id=10**6 + 1 + 2 * n, nodes=[10**6 + 1, 10**6 + 3]) for n in range(filler)]
    relations = []

    def add_way(number, line, tags):
        corners = [Node(id=next(ids), location=point[::-1]) for point in line]
        nodes.extend(corners)
        ways.append(Way(id=number, nodes=[corner.id for corner in corners], tags=tags))
        return "w", number, "outer"

    for found in objects:
        if found.kind == "node":
            nodes.append(Node(id=found.id, location=found.points[0][::-1], tags=found.tags))
        elif found.kind == "way":
            add_way(found.id, found.points, found.tags)
        else:
            members = [add_way(next(ids), line, {}) for line in found.lines]
            relations.append(Relation(id=found.id, members=members, tags=found.tags))
    with osmium.SimpleWriter(path, header=header, overwrite=True) as file:
        for group in (nodes, ways, relations):
            for each in sorted(group, key=lambda each: each.id):
                file.add(each)
    return path


def xml_node(number, name, north=0, more=""):
    latitude, longitude = at(north)
    return f"<node id='{number}' {more} lat='{latitude}' lon='{longitude}'>{xml_tags(name)}</node>"


def xml_tags(name):
    return "".join(f"<tag k='{key}' v='{value}'/>" for key, value in tagged(name, None).items())


def write_xml(path, *objects, generator="JOSM"):
    path.write_text(f"<osm version='0.6' generator='{generator}'>{''.join(objects)}</osm>")
    return path
