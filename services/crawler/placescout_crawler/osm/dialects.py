"""Rewrites the XML of editors and of Overpass, which osmium would misread or refuse."""

import re

from placescout_crawler.osm.elements import FIRST_DRAFT

_DELETED = re.compile(
    rb"<(node|way|relation)\s(?=[^<>]*action=.delete)[^<>]*?(?:/>|>(?:[^<]++|<(?!/?\1\b))*+</\1>)"
)
_NEGATIVE_ID = re.compile(rb"(\s(?:id|ref)=[\"'])-(\d+)")
_WITH_MIDDLE = re.compile(rb"(<(way|relation)\s[^<>]*>)\s*<(?:center|bounds)\s([^<>]*)/>")
_POINT_OF_MEMBER = re.compile(rb"<nd lat=[^<>]*/>")


def as_plain_xml(content: bytes) -> bytes:
    """Raises `ValueError` for a saved reply of Overpass that is unfinished or damaged."""
    if b"delete" in content:
        content = _DELETED.sub(b"", content)
    if b"d='-" in content or b'd="-' in content:
        content = _NEGATIVE_ID.sub(lambda m: b"%b%d" % (m[1], FIRST_DRAFT + int(m[2])), content)
    if b"Overpass" not in content[:1000]:  # It names itself as the generator.
        return content
    if b"<remark>" in content:
        raise ValueError("it ends in a remark from Overpass, so it is incomplete")
    return _with_middles_as_nodes(_POINT_OF_MEMBER.sub(b"", content))


def _with_middles_as_nodes(content: bytes) -> bytes:
    """`out center` and `out geom` give the middle or the bounds of an outline, not its nodes."""
    nodes: list[bytes] = []

    def refer(found: re.Match[bytes]) -> bytes:
        number = 2 * FIRST_DRAFT + len(nodes)
        edges = [re.findall(axis + rb'=["\']([^"\']+)', found[3]) for axis in (b"lat", b"lon")]
        if not all(edges):
            raise ValueError("it has a `center` or `bounds` without a latitude or a longitude")
        lat, lon = ((float(each[0]) + float(each[-1])) / 2 for each in edges)
        nodes.append(b'<node id="%d" lat="%.7f" lon="%.7f"/>' % (number, lat, lon))
        part = b'<nd ref="%d"/>' if found[2] == b"way" else b'<member type="node" ref="%d"/>'
        return found[1] + part % number

    return _WITH_MIDDLE.sub(refer, content).replace(b"</osm>", b"".join(nodes) + b"</osm>", 1)
