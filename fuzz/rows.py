"""The words of lists, and what must hold for the rows of any file."""

from dataclasses import astuple

from fuzz.promises import assert_on_earth, assert_plain, may_refuse
from placescout_addresses.reading import read_list
from placescout_common.box import Box
from placescout_common.errors import BadInput

LIST_WORDS = """Name|Straße|Nr.|Adresse|Address 2|PLZ|Ort|lat|lon|X|Y|Koordinaten|Betreiber
|Status|Telefon|Weg @|High Street|70173|1067|EH1 1TB|Stuttgart|48.7758|9,1829|48.775.846
|48°46'33"N|POINT (|POLYGON ((|LINESTRING (|MULTI| EMPTY|nan|inf|1e99|Summe|k.A.|01. Mrz|;|,|\t|"
|=|(|)|-| |0|²|٣|\x1b"""


def check_list(data: bytes, filename: str) -> None:
    near = Box(9, 48.6, 9.4, 48.9) if len(data) % 2 else None
    with may_refuse(BadInput):
        reading = read_list(data, filename, near=near)
        assert_plain(*reading.findings, *(bad.reason for bad in reading.bad_rows))
        for row in reading.rows:
            texts = [part for part in astuple(row) if isinstance(part, str)]
            assert all(texts)
            assert_plain(*texts)
            assert row.line not in [bad.line for bad in reading.bad_rows[:20]]
            if row.latitude is None or row.longitude is None:
                assert row.latitude is row.longitude
                assert row.street or (row.name and (row.postcode or row.city)), row
            else:
                assert_on_earth(row.latitude, row.longitude)
