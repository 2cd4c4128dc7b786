"""The XML that editors and Overpass save."""

from contextlib import suppress

from placescout_crawler.osm.dialects import as_plain_xml

SEEDS = [
    """<osm generator='JOSM'><node id='-1' lat='48' lon='9'/><node id='2' action='delete' lat='48'
    lon='9'><tag k='a' v='b'/></node><way id='-3'><nd ref='-1'/></way></osm>""",
    """<osm generator="Overpass API"><way id="1"><center lat="48.1" lon="9.1"/></way>
    <relation id="2">
    <bounds minlat="48" minlon="9" maxlat="49" maxlon="10"/><member><nd lat="48" lon="9"/></member>
    </relation></osm>""",
]
WORDS = """<node |<way |</way>|</osm>|>|/>| action='delete'|<way action='delete'>|<nd lat=
|<center | id='-|<remark>|9| """


def check(data: bytes) -> None:
    with suppress(ValueError):
        plain = as_plain_xml(data)
        assert len(plain) <= 10 * len(data)
        if b"delete" not in data:
            assert plain.count(b"<tag ") <= data.count(b"<tag ")
