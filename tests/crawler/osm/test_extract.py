"""Reading extracts, whole and in pieces."""

import osmium
import pytest

from placescout_common.errors import BadInput
from placescout_crawler.osm.extract import extract_bounds, read_extract
from placescout_crawler.osm.pieces import pieces_from_the_end
from placescout_crawler.osm.selection import Selection
from tests.crawler.osm.maps import at, node, relation, way, write_extract

DOENER = Selection.of(["Döner"])
SHOPS = [node(5, "A"), node(12 * 10**9, "B", 100), way(5, "C", 200), relation(5, "D", 300)]


@pytest.fixture
def tiny_pieces(monkeypatch):
    monkeypatch.setattr("placescout_crawler.osm.pieces.PIECE_BYTES", 1)


async def assert_holds_the_shops(path):
    found = {e.tags["name"]: e.position for e in (await read_extract(path, DOENER)).elements}
    assert found == {name: pytest.approx(at(100 * n), abs=2e-7) for n, name in enumerate("ABCD")}


@pytest.mark.parametrize("name", ["map.osm.pbf", "map.osm", "map.osm.bz2"])
async def test_nodes_ways_and_relations_get_their_position(tmp_path, name):
    await assert_holds_the_shops(write_extract(tmp_path / name, SHOPS))


@pytest.mark.usefixtures("tiny_pieces")
async def test_parts_are_found_in_other_pieces(tmp_path):
    path = write_extract(tmp_path / "map.osm.pbf", SHOPS, filler=9000)
    assert len(list(pieces_from_the_end(path))) == 5
    await assert_holds_the_shops(path)


def reversed_copy(path, target):
    with osmium.SimpleWriter(target) as file:
        for kind in (osmium.osm.RELATION, osmium.osm.WAY, osmium.osm.NODE):
            for found in osmium.FileProcessor(path, kind):
                file.add(found)
    return target


@pytest.mark.usefixtures("tiny_pieces")
async def test_xml_may_come_in_any_order_but_a_large_pbf_may_not(tmp_path):
    path = write_extract(tmp_path / "map.osm.pbf", SHOPS)
    await assert_holds_the_shops(reversed_copy(path, tmp_path / "unsorted.osm"))
    with pytest.raises(BadInput, match="osmium sort"):
        await read_extract(reversed_copy(path, tmp_path / "unsorted.osm.pbf"), DOENER)


async def test_a_shop_whose_nodes_are_missing_is_reported_and_not_closed(osm, tmp_path):
    path = write_extract(tmp_path / "map.osm", SHOPS)
    await osm.define(osm_file=str(path))
    await osm.tick()
    path.write_text(path.read_text().replace('<nd ref="', '<nd ref="7'))
    report = await osm.tick()
    assert (report.malformed, report.closed) == (2, 0)


async def test_the_header_gives_the_date_and_the_bounds_or_else_the_nodes_do(tmp_path):
    path, box = tmp_path / "map.osm.pbf", (9, 48, 10, 49)
    write_extract(path, SHOPS, box=box, dated="2026-05-04T00:00:00Z")
    assert (extract_bounds(path), (await read_extract(path, DOENER)).dated.month) == (box, 5)
    bounds = extract_bounds(write_extract(path, SHOPS))
    assert (bounds.contains(*at(300)), bounds.contains(*at(3000))) == (True, False)


@pytest.mark.parametrize("name", ["map.osm.pbf", "map.osm"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-20],
        lambda content: content[:-60] + bytes(60),
        lambda content: b"<html>Not found</html>",
    ],
)
async def test_a_damaged_file_is_refused_by_name(tmp_path, name, damage):
    path = write_extract(tmp_path / name, SHOPS)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BadInput, match=f"Cannot read the extract .*{name}"):
        await read_extract(path, DOENER)
