"""Regions by name."""

from dataclasses import replace

import pytest

from placescout_common.errors import BadInput
from placescout_crawler.osm.boundary import find_boundary
from placescout_crawler.region_input import is_name
from tests.crawler.osm.maps import at, boundary, square, write_extract

HOLED = boundary(4, 'Bad "Loch"', 8, 4000)
BOUNDARIES = [
    boundary(1, "Stuttgart", 6, 2000),
    boundary(2, "Stuttgart", 5, 20_000),
    replace(boundary(3, "Cut", 8, 2000), lines=[square(0, 0)[:3], square(900, 0)]),
    replace(HOLED, lines=[*HOLED.lines, square(0, 0, 1000), square(9000, 0, 1000)]),
]


@pytest.fixture(params=["overpass", "extract"])
def source(request, osm, tmp_path):
    osm.sim.objects = BOUNDARIES
    if request.param == "overpass":
        return osm.overpass()
    return write_extract(tmp_path / "map.osm.pbf", BOUNDARIES)


async def test_a_name_gives_its_outline_with_holes_and_exclaves(source):
    region, found = await find_boundary('bad  "loch"', source)
    assert found.id == 4
    assert [region.contains(*at(north)) for north in (0, 1500, 3000, 9000)] == [0, 1, 0, 1]


async def test_namesakes_are_listed_with_the_way_to_pick_one(source):
    with pytest.raises(BadInput, match=r"(?s)relation/2 .*level 5.*--region relation/1 .*level 6"):
        await find_boundary("Stuttgart", source)
    region, _ = await find_boundary("relation/1", source)
    assert region.square_kilometres == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Cut", "not closed"), ('x"];out;', "neither a file nor"), ("relation/9", "neither a file")],
)
async def test_a_broken_or_unknown_boundary_is_refused(source, name, cause):
    with pytest.raises(BadInput, match=cause):
        await find_boundary(name, source)


def test_what_looks_like_a_file_or_corners_is_not_looked_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "regions").mkdir()
    (tmp_path / "outline").touch()
    assert all(map(is_name, ["Stuttgart", "St. Gallen", "Biel/Bienne", "Praha 1", "relation/5"]))
    others = ["stutgart.geojsn", "regions/x", "./x", "~/x", "C:\\x", "outline", "9.1,48.7,x,49", ""]
    assert not any(map(is_name, others))
