"""Takes a file from bytes to rows."""

import csv
import io
from collections.abc import Sequence

from placescout_addresses.reading.rows import BadRow, Reading, Row
from placescout_common.box import Box
from placescout_common.errors import BadInput

MAX_BYTES = 100_000_000


def read_list(
    data: bytes, filename: str, columns: Sequence[str] = (), near: Box | None = None
) -> Reading:
    """`columns` are the user's FIELD=HEADER choices; `near` is where the places are expected."""
    records = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    headers = dict(choice.split("=", 1) for choice in columns)
    fields = ("name", "street", "postcode", "city", "latitude", "longitude")
    rows, bad_rows = [], []
    for record in records:
        name, street, postcode, city, *point = (record.get(headers.get(f, f)) for f in fields)
        latitude, longitude = (float(part) if part else None for part in point)
        if street or latitude:
            texts = (name or None, street or None, postcode or None, city or None)
            rows.append(Row(records.line_num, *texts, latitude, longitude))
        else:
            bad_rows.append(BadRow(records.line_num, "it has no address and no coordinates"))
    if not rows:
        raise BadInput(f"{filename} has no addresses. Name the column: --column street=HEADER")
    return Reading(rows, bad_rows, ["The header is on line 1."])
