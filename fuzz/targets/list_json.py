"""A list as GeoJSON, JSON Lines or ArcGIS features."""

from fuzz.rows import LIST_WORDS, check_list

SEEDS = [
    """{"features": [{"properties": {"name": "Efes", "addr": {"street": "Weg 1", "plz": [70173]}},
    "geometry": {"type": "Point", "coordinates": [9.18, 48.77]}}, {"properties": {"name": "Saray"},
    "geometry": {"type": "Polygon", "coordinates": [[[9, 48], [9.1, 48], [9, 48.1], [9, 48]]]}},
    {"geometry": {"type": "GeometryCollection", "geometries": [{"type": "LineString",
    "coordinates": [[9, 48], [9.1, 48]]}]}}]}""",
    '{"name": "A", "latitude": 48.7, "longitude": 9.1}\n{"name": "B", "address": "Weg 1, Ulm"}\n',
    '[{"attributes": {"NAME": "A"}, "geometry": {"x": 9.18, "y": 48.77}}, 7]',
]
WORDS = f'{LIST_WORDS}|[|]|{{"a":|}}|"k@": 1,|{{"k@": 1}},|null|\\ud83d|"MultiPolygon"|"MultiPoint"'


def check(data: bytes) -> None:
    check_list(data, "list.json")
