"""Damaged XML from editors and from Overpass."""

import pytest

from placescout_crawler.osm.dialects import as_plain_xml


def test_a_deleted_object_that_is_not_closed_takes_no_other_with_it():
    xml = b"<osm><node id='1' action='delete'><node id='2'><tag k='a' v='b'/></node></osm>"
    assert as_plain_xml(xml) == xml


def test_a_middle_without_a_latitude_is_named():
    with pytest.raises(ValueError, match="without a latitude"):
        as_plain_xml(b'<osm generator="Overpass"><way id="1"><center lon="9"/></way></osm>')
