"""A region: as a GeoJSON file, and as what is typed after `--region`."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.promises import assert_on_earth, may_refuse, text_of
from placescout_common.errors import BadInput
from placescout_crawler.region import Region
from placescout_crawler.region_input import is_name, read_region

SEEDS = [
    *("9.038,48.692,9.315,48.866", "[9,0; 48,6; 9,3; 48,8]", "177 -19 -178 -16"),
    """{"features": [{"geometry": {"type": "Polygon", "coordinates": [[[9, 48], [10, 48], [10, 49],
    [9, 49], [9, 48]], [[9.2, 48.2], [9.4, 48.2], [9.3, 48.4]]]}},
    {"geometry": {"type": "Point"}}]}""",
    """{"geometries": [{"type": "MultiPolygon", "coordinates": [[[[0, 0], [1, 1], [1, 0], [0, 1]]],
    [[[179, 0], [180, 0], [180, 1]]]]}]}""",
]
WORDS = '[|]|{"geometry":|}|,|;| |-|.|0000|180|90|1e-300|NaN|[9.@, 48.@],|[10, 48.@], [9, 48.@],'


def check(data: bytes) -> None:
    text = text_of(data)
    with TemporaryDirectory() as folder, may_refuse(BadInput):
        if text.startswith(("{", "[[")):
            Path(folder, "region.json").write_bytes(data)
            text = f"{folder}/region.json"
        elif is_name(text) or "/" in text or not text.isprintable() or len(text) > 255:
            return  # It is a name to look up, or no name of a file in this folder.
        region = read_region(text)
        assert region.geometry.is_valid
        assert 0 < region.square_kilometres < math.inf
        assert_on_earth(*region.inner_point)
        assert region.clip(region.bounds)
        assert Region.from_bytes(region.to_bytes()).same_as(region)
