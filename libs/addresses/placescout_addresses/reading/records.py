"""Turns the records of a table into rows, once it is known which column is what."""

import re

from placescout_addresses.reading import address
from placescout_addresses.reading.cells import clean, on_lines, quoted
from placescout_addresses.reading.columns import Fields, further_lines
from placescout_addresses.reading.limits import MAX_TEXT_LENGTH
from placescout_addresses.reading.positions import POSITION_FIELDS, Positions
from placescout_addresses.reading.rows import BadRow, Reading, Row
from placescout_addresses.reading.sheet import Record
from placescout_addresses.reading.table import Table

_NOTE = re.compile(
    r"[#*©¹²]|\d\)|[^:\d]{1,40}:(\s|$)|(stand|(daten)?quelle|summe|gesamt|insgesamt|anzahl|hinweis"
    r"|erstell\w+|seite|source|total|notes?|page|generated|exported|last updated|copyright)\b",
    re.IGNORECASE,
)
_CLOSED = re.compile(
    r"(permanently |dauerhaft )?(closed|geschlossen)|closed_permanently|obsolete|moved|dissolved"
    r"|aufgelöst|stillgelegt",
    re.IGNORECASE,
)
# What Excel leaves of a long number has lost its last digits.
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


class _RowMaker:
    def __init__(self, table: Table, fields: Fields, positions: Positions) -> None:
        self.width = table.width
        self.positions = positions
        self.columns = {
            field: column.index
            for field, column in fields.items()
            if field not in {*POSITION_FIELDS, "point"}
        }
        more = [*further_lines(table, fields), fields["address"]] if "address" in fields else []
        self.address_lines = sorted(column.index for column in more)
        self.ends_with_town = "city" not in fields and (
            len(more) > 2
            or any(
                column.share(address.STREET_AND_TOWN.fullmatch) > 0.6
                for field, column in fields.items()
                if field in ("street", "address")
            )
        )
        self.dated: list[int] = []

    def make(self, record: Record) -> Row | BadRow:
        line = record.line
        broken = self.positions.broken.get(line)
        if len(record.cells) > self.width and (
            broken or "".join(record.cells[self.width :]).strip()
        ):
            return BadRow(
                line,
                f"it has {len(record.cells)} cells where the table has {self.width}; put text "
                "that contains the separator in quotation marks",
            )
        texts = {
            field: clean(record.cell(index), ", " if field == "street" else " ")
            for field, index in self.columns.items()
        }
        if self.address_lines:
            lines = (clean(record.cell(index), ", ") for index in self.address_lines)
            texts["address"] = ", ".join(filter(None, lines))
        for field, text in texts.items():
            if len(text) > MAX_TEXT_LENGTH:
                return BadRow(line, f"its {field} is longer than {MAX_TEXT_LENGTH:,} characters")
        street, postcode, city, district = self._address(line, texts)
        name, phone, website = (texts.get(field) or None for field in ("name", "phone", "website"))
        point = self.positions.points.get(line)
        if not (point or street or (name and (postcode or city) and not broken)):
            if broken:
                return BadRow(line, f"it has no street, and {quoted(broken)} is no position")
            return BadRow(line, "it has neither a street nor coordinates")
        if phone and _ROUNDED.fullmatch(phone):
            phone = None
        if phone and (area := texts.get("areacode")):
            phone = f"{area} {phone}"
        latitude, longitude = point or (None, None)
        closed = bool(_CLOSED.fullmatch(status)) if (status := texts.get("status")) else None
        extras = district, phone, website, closed
        return Row(line, name, street, postcode, city, latitude, longitude, *extras)

    def _address(self, line: int, texts: dict[str, str]) -> list[str | None]:
        """Street, postcode, city and district. A column of its own beats a part of another."""
        postcode, city, number = (texts.get(f, "") for f in ("postcode", "city", "housenumber"))
        in_postcode, in_city = address.split_town(postcode), address.split_town(city)
        parts = [
            in_city if in_city.city else address.Address(city=city),
            in_postcode,
            *(
                address.split_address(texts[field], ends_with_town=self.ends_with_town)
                for field in ("street", "address")
                if texts.get(field)
            ),
        ]
        street, found, city = (next(filter(None, part), "") for part in zip(*parts, strict=True))
        postcode = in_postcode.postcode or address.plain_postcode(postcode) or found
        if number and street and address.became_a_date(number, street):
            self.dated.append(line)
            number = ""
        street = address.join_street(street, number, texts.get("suffix", ""), postcode)
        city, district = address.split_district(city)
        return [
            part or None for part in (street, postcode, city, texts.get("district") or district)
        ]


def read_records(table: Table, fields: Fields, positions: Positions) -> Reading:
    maker = _RowMaker(table, fields, positions)
    made = [maker.make(record) for record in table.records]
    notes = _notes(table, made)
    rows = [row for row in made if isinstance(row, Row) and row.line not in notes]
    bad_rows = [row for row in made if isinstance(row, BadRow) and row.line not in notes]
    findings = []
    if notes:
        findings.append(f"Skipped as notes: {on_lines(sorted(notes))}.")
    if closed := [row.line for row in rows if row.is_closed]:
        findings.append(f"Closed for good, by their status: {on_lines(closed)}.")
    if maker.dated:
        findings.append(
            f"A spreadsheet turned the house number into a date on {on_lines(maker.dated)}, "
            "so it is left out."
        )
    unplaced = [row.line for row in rows if row.line in positions.broken]
    if unplaced and not positions.projected:
        findings.append(
            f"The coordinates on {on_lines(unplaced)}, such as "
            f"{quoted(positions.broken[unplaced[0]])}, are no position. The address is used."
        )
    return Reading(rows, bad_rows, findings)


def _notes(table: Table, made: list[Row | BadRow]) -> set[int]:
    """The lines of comments, sums and footers, which are neither places nor mistakes."""
    notes = set()
    last_place = 0
    for record, row in zip(table.records, made, strict=True):
        located = isinstance(row, Row) and (
            row.latitude is not None or (row.street and row.postcode)
        )
        if not located and _reads_like_a_note(record, row):
            notes.add(record.line)
        elif located or _has_street(row) or (isinstance(row, Row) and len(record.filled) > 1):
            last_place = record.line
    # Below the table, a lone cell is a note if it is set apart or reads like a sentence.
    apart, previous = False, last_place
    for record in table.records if last_place and table.width > 1 else ():
        if record.line > last_place:
            apart |= record.line > previous + 1 or previous in notes
            previous, filled = record.line, record.filled
            if len(filled) == 1 and (apart or len(record.cells) == 1 or filled[0].count(" ") > 4):
                notes.add(record.line)
    return notes


def _reads_like_a_note(record: Record, row: Row | BadRow) -> bool:
    filled = record.filled
    if not filled or not _NOTE.match(filled[0].strip()):
        return False
    return (
        len(filled) == 1 or isinstance(row, BadRow) or (len(filled) == 2 and not _has_street(row))
    )


def _has_street(row: Row | BadRow) -> bool:
    return isinstance(row, Row) and address.looks_like_street(row.street or "")
