"""Reading extracts, whole and in pieces."""

import asyncio
import os

import osmium
import pytest

from placescout_common.errors import BadInput
from placescout_crawler.osm.extract import extract_bounds, read_extract
from placescout_crawler.osm.pieces import pieces_from_the_end
from placescout_crawler.osm.selection import Selection
from tests.crawler.osm.maps import (
    at,
    node,
    relation,
    way,
    write_extract,
    write_xml,
    xml_node,
    xml_tags,
)

DOENER = Selection.of(["Döner"])
SHOPS = [node(5, "A"), node(12 * 10**9, "B", 100), way(5, "C", 200), relation(5, "D", 300)]


@pytest.fixture
def tiny_pieces(monkeypatch):
    monkeypatch.setattr("placescout_crawler.osm.pieces.PIECE_BLOCKS", 1)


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


@pytest.mark.usefixtures("tiny_pieces")
@pytest.mark.parametrize("form", ["pbf", "pbf,pbf_dense_nodes=false,pbf_compression=none"])
def test_each_piece_knows_its_first_object(tmp_path, form):
    path = tmp_path / "copy.osm.pbf"
    with osmium.SimpleWriter(osmium.io.File(path, form)) as file:
        osmium.apply(write_extract(tmp_path / "map.osm.pbf", SHOPS, filler=8000), file)
    *later, _ = pieces_from_the_end(path)
    assert [piece.first[0] for piece in later] == [2, 1, 1, 0]
    for piece in later:
        assert piece.first[1] == next(iter(osmium.FileProcessor(piece.content))).id


def point(north, prefix=""):
    return '{0}lat="{1}" {0}lon="{2}"'.format(prefix, *at(north))


async def test_an_editors_drafts_are_read_and_what_it_deleted_is_not(tmp_path):
    path = write_xml(
        tmp_path / "map.osm",
        f"<node id='3' action='delete' {point(0)}/>",
        xml_node(-1, "A"),
        xml_node(4, "Deleted", more="action='delete' visible='true'"),
        xml_node(5, "B", 100, "action='modify'"),
        xml_node(6, "Hidden", more="visible='false'"),
        f"<node id='-2' {point(200)}/><node id='-3' {point(300)}/>",
        f"<way id='-1'><nd ref='-2'/>{xml_tags('C')}</way><way id='-2'><nd ref='-3'/></way>",
        f"<relation id='-1'><member type='way' ref='-2' role='outer'/>{xml_tags('D')}</relation>",
    )
    await assert_holds_the_shops(path)


async def test_xml_saved_from_overpass_is_read_unless_it_is_incomplete(tmp_path):
    objects = (
        xml_node(1, "A"),
        f"<way id='1'> <center {point(100)}/><nd ref='9'/>{xml_tags('B')}</way>",
        f"<relation id='1'><center {point(200)}/>{xml_tags('C')}</relation>",
        f"<relation id='2'><bounds {point(290, 'min')} {point(310, 'max')}/>"
        f"<member type='way' ref='9' role=''><nd {point(290)}/></member>{xml_tags('D')}</relation>",
    )
    path = write_xml(tmp_path / "map.osm", *objects, generator="Overpass API")
    await assert_holds_the_shops(path)
    assert extract_bounds(path).contains(*at(300))
    write_xml(path, *objects, "<remark>runtime error</remark>", generator="Overpass API")
    with pytest.raises(BadInput, match="incomplete"):
        await read_extract(path, DOENER)


async def test_the_limit_on_xml_holds_for_its_unpacked_size(tmp_path, monkeypatch):
    path = write_extract(tmp_path / "map.osm.gz", SHOPS)
    monkeypatch.setattr("placescout_crawler.osm.pieces.MAX_XML_BYTES", path.stat().st_size)
    with pytest.raises(BadInput, match="is XML of over"):
        await read_extract(path, DOENER)


async def test_a_file_that_changes_while_it_is_read_is_refused(tmp_path):
    path = write_extract(tmp_path / "map.osm.pbf", SHOPS)
    asyncio.get_running_loop().call_soon(os.utime, path, (0, 0))
    with pytest.raises(BadInput, match="still being written"):
        await read_extract(path, DOENER)


async def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(BadInput, match=r"nowhere\.osm\.pbf: No such file"):
        await read_extract(tmp_path / "nowhere.osm.pbf", DOENER)


async def test_drafts_in_a_pbf_are_refused_rather_than_dropped(tmp_path):
    with pytest.raises(BadInput, match="negative ids"):
        await read_extract(write_extract(tmp_path / "map.osm.pbf", [node(-1, "A")]), DOENER)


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


@pytest.mark.parametrize("name", ["map.osm.pbf", "map.osm", "map.osm.gz"])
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
