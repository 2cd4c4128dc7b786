"""One cell of a list, as coordinates and as an address."""

import math
import re

from fuzz.promises import text_of
from fuzz.rows import LIST_WORDS
from placescout_addresses.reading.address import split_address
from placescout_addresses.reading.cells import clean
from placescout_addresses.reading.coordinates import read_number, read_pair

SEEDS = [
    *("48.7758, 9.1829", "48°46'33\"N 9°10'58\"E", "48.775.846", "geo:48,77;9,18"),
    *("SRID=4326;POLYGON ((9 48, 9.1 48, 9 48.1, 9 48))", "MULTIPOINT (9 48, 9.1 48)"),
    *("Königstraße 1, D-70173 Stuttgart, Deutschland", "70173 Stuttgart, Weg 1-3"),
    *("12 Main St, Boston, MA 02108 (42.35, -71.06)", "1 High Street, Ely, Cambridgeshire CB7 4JU"),
]
WORDS = LIST_WORDS


def check(data: bytes) -> None:
    text = clean(text_of(data))
    numbers = [read_number(text) or 0, *(read_pair(text) or ())]
    assert all(map(math.isfinite, numbers)), numbers
    for ends_with_town in (False, True):
        address = split_address(text, ends_with_town=ends_with_town)
        assert address.postcode in text
        assert all(word in text for word in re.findall(r"\w+", " ".join(address)[:300]))
