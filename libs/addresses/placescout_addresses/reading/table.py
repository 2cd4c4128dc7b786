"""Finds the table in a sheet: its header, if it has one, and the records below it."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median

from placescout_addresses.reading.address import (
    BRITISH_POSTCODE,
    POSTCODE_AND_TOWN,
    names_a_street,
    split_address,
)
from placescout_addresses.reading.cells import clean, on_lines, quoted
from placescout_addresses.reading.coordinates import is_wkt
from placescout_addresses.reading.headers import (
    PARTLY,
    fields_named,
    is_about_the_owner,
    is_postal,
    meanings,
    squashed,
)
from placescout_addresses.reading.limits import (
    HEADER_WITHIN,
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_TEXT_LENGTH,
    check_size,
)
from placescout_addresses.reading.sheet import Record, Sheet

_SAMPLE_SIZE = 300
_DATA = re.compile(
    rf"(?<![\d.])\d+[.,]\d{{3}}|^(\d{{5}}|{BRITISH_POSTCODE.pattern})$|^https?://|\d ?°"
)


@dataclass
class Column:
    index: int
    label: str
    group: str
    """What stands above the label in a header of two lines."""
    values: list[str]
    """A sample from all over the table, cleaned, without the empty cells."""
    fill: float

    @property
    def title(self) -> str:
        return f"{self.group} {self.label}".strip()

    def __str__(self) -> str:
        return quoted(self.title) if self.title else f"column {self.index + 1}"

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(value)) for value in self.values) / max(1, len(self.values))


@dataclass
class Table:
    columns: list[Column]
    records: list[Record]
    width: int
    """A record with more cells than this has a separator too many."""
    findings: list[str]

    @property
    def labels(self) -> list[str]:
        return [column.label for column in self.columns]


def find_table(sheet: Sheet, chosen: Collection[str]) -> Table:
    """`chosen` are the headers that the user named."""
    records, findings = sheet.records, []
    labels: list[str] = sheet.header or []
    groups: list[str] = []
    if sheet.header is None:
        check_size(max(len(record.cells) for record in records), MAX_COLUMNS, "columns")
        start, end = _header_span(records[: 2 * HEADER_WITHIN], chosen)
        header = records[start:end]
        if header:
            findings.append(f"The header is on {on_lines([record.line for record in header])}.")
            groups, labels = _merged(header)
        else:
            findings.append("There is no header, so the columns are told by their contents.")
        if start:
            skipped = on_lines([record.line for record in records[:start]])
            findings.append(f"Skipped as text above the table: {skipped}.")
        if end < len(records) and header and not any(map(clean, records[end].cells)):
            end += 1  # A line of dashes below the header.
        repeats = [record.cells for record in header]
        records = [record for record in records[end:] if record.cells not in repeats]
    check_size(len(records), MAX_ROWS, "rows")
    sample = records[:: len(records) // _SAMPLE_SIZE + 1]
    width = max(len(labels), _widest_common(sample))
    columns = []
    labels, groups = (texts + [""] * (width - len(texts)) for texts in (labels, groups))
    for index, (label, group) in enumerate(zip(labels, groups, strict=True)):
        cells = (clean(record.cell(index), ", ") for record in sample)
        values = [cell if is_wkt(cell) else cell[:MAX_TEXT_LENGTH] for cell in cells if cell]
        fill = len(values) / max(1, len(sample))
        columns.append(Column(index, label, group, values, fill))
    return Table(columns, records, width, findings)


def _widest_common(sample: list[Record]) -> int:
    """Some programs leave out the empty cells at the end of a line."""
    widths = sorted(len(record.cells) for record in sample)
    return widths[(len(widths) - 1) * 3 // 4] if widths else 0


def _header_span(records: list[Record], chosen: Collection[str]) -> tuple[int, int]:
    """Where the header starts and ends. With no header, both are where the data starts."""
    usual = median(len(record.filled) for record in records)
    wanted = {squashed(header) for header in chosen if len(header) > 2 and not header.isdigit()}

    def merit(record: Record) -> float:
        cells = record.filled
        named = sum(squashed(cell) in wanted for cell in cells) if wanted else 0
        whole = sum(map(_is_known, cells))
        figures = sum(bool(_DATA.search(cell[:MAX_TEXT_LENGTH])) for cell in cells)
        if _holds_data(record) and whole + named <= max(1, figures):
            return 0
        fields = fields_named(cells)
        if not named and ((not whole and fields < 2) or (fields < 2 and len(cells) <= usual / 2)):
            return 0
        return fields + named + whole / 100

    merits = [merit(record) for record in records[:HEADER_WITHIN]]
    if not any(merits):
        full = [n for n, record in enumerate(records) if len(record.filled) > usual / 2]
        first_data = next((n for n in full if _holds_data(records[n])), 0)
        # A header in words that are not known still differs from the data below it.
        words = records[first_data - 1].filled if first_data else []
        if len(words) >= usual and not any(map(names_a_street, words)):
            return first_data - 1, first_data
        return full[0], full[0]
    best = merits.index(max(merits))
    below, above = records[best + 1 : best + 2], records[max(0, best - 1) : best]
    if below and _is_second_line(below[0], records[best]):
        return best, best + 2
    if above and above[0].line + 1 == records[best].line and _is_first_line(above[0]):
        return best - 1, best + 1
    return best, best + 1


def _is_known(cell: str) -> bool:
    return max(meanings(cell).values(), default=0) > PARTLY


def _holds_data(record: Record) -> bool:
    cells = [cell.strip()[:MAX_TEXT_LENGTH] for cell in record.filled]
    return any(
        _DATA.search(cell)
        or POSTCODE_AND_TOWN.fullmatch(cell)
        or split_address(cell).postcode
        or (names_a_street(cell) and re.search(r"\d", cell) and not _is_known(cell))
        for cell in cells
    )


def _is_second_line(record: Record, header: Record) -> bool:
    """It names columns that the line above leaves open, or completes a word begun there."""
    if record.line != header.line + 1 or _holds_data(record):
        return False
    pairs = zip_longest(header.cells, record.cells, fillvalue="")
    return any(
        _is_known(f"{upper}{lower}") if upper.endswith("-") else _is_known(lower) and not upper
        for upper, lower in pairs
        if lower
    ) or (sum(map(_is_known, record.cells)) > max(1, len(record.filled) / 2))


def _is_first_line(record: Record) -> bool:
    """It groups the columns, as "Betreiber" and "Standort" do, and is not a title."""
    cells = record.filled
    return (
        not _holds_data(record)
        and (len(cells) > 1 or not record.cells[0].strip())
        and not any(cell.rstrip().endswith(":") for cell in cells)
        and any(_is_known(cell) or is_about_the_owner(cell) or is_postal(cell) for cell in cells)
    )


def _merged(header: list[Record]) -> tuple[list[str], list[str]]:
    """The groups and the labels. A group reaches to the right as far as the next one."""
    lines = [[clean(cell) for cell in record.cells] for record in header]
    if len(lines) == 1:
        return [], lines[0]
    groups, labels, group = [], [], ""
    for upper, lower in zip_longest(*lines, fillvalue=""):
        alone = upper and (lower in ("", upper) or upper.endswith("-"))
        group = "" if alone else upper or group
        groups.append(group)
        labels.append(upper[:-1] + lower if upper.endswith("-") else lower or upper)
    return groups, labels
