"""Finds the columns with the coordinates, and reads them in the right order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from placescout_addresses.reading import coordinates, orientation
from placescout_addresses.reading.cells import clean, on_lines
from placescout_addresses.reading.columns import Fields, scores
from placescout_addresses.reading.coordinates import Pair, in_degrees
from placescout_addresses.reading.headers import is_about_the_owner, is_something_else, spaced
from placescout_addresses.reading.sheet import Record
from placescout_addresses.reading.table import Column, Table
from placescout_common.box import Box
from placescout_common.errors import BadInput

POSITION_FIELDS = {"latitude", "longitude", "latlon", "lonlat"}
_EARTH = Box(-180, -90, 180, 90)
_PRECISE = re.compile(r"-?\d{1,3}[.,]\d{3,}|.*\d ?°.*")
_SAMPLE_SIZE = 300


class Source(NamedTuple):
    """One column with both numbers, or two columns, the supposed latitude first."""

    columns: tuple[Column, ...]
    basis: str
    """What the order rests on: `choice`, `header`, `custom` or `nothing`."""
    reversed: bool = False
    """The one column has the other order than usual: WKT has the longitude first, text last."""

    def __str__(self) -> str:
        return " and ".join(map(str, self.columns))

    @property
    def fields(self) -> Fields:
        names = ("latitude", "longitude") if len(self.columns) == 2 else ("point",)
        return dict(zip(names, self.columns, strict=True))

    def read(self, record: Record) -> Pair | str:
        """The numbers, or else the text, which is empty if there is no position at all."""
        texts = [clean(record.cell(column.index)) for column in self.columns]
        if not any(texts) or texts[0].endswith(" EMPTY"):
            return ""
        pair = coordinates.read_two(*texts) if len(texts) == 2 else coordinates.read_pair(*texts)
        if pair is None:
            return " / ".join(texts)
        if pair == (0, 0):
            return ""
        return pair[::-1] if self.reversed else pair


@dataclass
class Positions:
    fields: Fields = field(default_factory=dict)
    points: dict[int, Pair] = field(default_factory=dict)
    """By line."""
    broken: dict[int, str] = field(default_factory=dict)
    """The text of the coordinates that could not be used, by line."""
    findings: list[str] = field(default_factory=list)
    projected: bool = False


def read_positions(table: Table, given: Fields, settled: set[str], near: Box | None) -> Positions:
    found = Positions()
    source = _best_source(table, given, settled)
    if not source:
        return found
    found.fields = source.fields
    pairs: dict[int, Pair] = {}
    for record in table.records:
        if isinstance(value := source.read(record), tuple):
            pairs[record.line] = value
        elif value:
            found.broken[record.line] = value
    texts = [text for column in table.columns for text in (column.title, *column.values[:20])]
    clues = orientation.clues([text for text in texts if not _PRECISE.fullmatch(text)], near)
    degrees = [pair for pair in pairs.values() if in_degrees(pair)]
    swap, clue = _order(source, degrees, clues, found.findings)
    if swap:
        pairs = {line: pair[::-1] for line, pair in pairs.items()}
        degrees = [pair[::-1] for pair in degrees]
        found.fields = source._replace(columns=source.columns[::-1]).fields
    home = orientation.home_of(degrees, clue and clue.box)
    # Under headers such as "X" and "Y", large numbers are metres.
    says_degrees = all(scores(column).keys() & POSITION_FIELDS for column in source.columns)
    lost_in = [home] if home else [clue.box for clue in clues[1:]]
    _place(found, pairs, home, lost_in if says_degrees else [])
    if len(found.points) < len(pairs) / 2 and len(degrees) < len(pairs) / 2:
        example = next(pair for pair in pairs.values() if not in_degrees(pair))
        found.projected = True
        found.findings.append(
            f"The coordinates in {source}, such as {example[0]:.0f} and {example[1]:.0f}, are not "
            "degrees but probably metres (UTM, Gauss-Krüger or another grid), and are not used."
        )
    return found


def _place(found: Positions, pairs: dict[int, Pair], home: Box | None, lost_in: list[Box]) -> None:
    swapped, restored = [], []
    for line, pair in pairs.items():
        point: Pair | None = pair
        if home and not home.contains(*pair) and home.contains(*pair[::-1]):
            point = pair[::-1]
            swapped.append(line)
        elif not in_degrees(pair):
            tries = (coordinates.restore_decimal_points(pair, box) for box in lost_in)
            if point := next(filter(None, tries), None):
                restored.append(line)
        elif home and 0 in pair and not home.contains(*pair):
            point = None
        if point and _EARTH.contains(*point):
            found.points[line] = point
        else:
            found.broken[line] = f"{pair[0]:.12g} / {pair[1]:.12g}"
    if swapped:
        found.findings.append(
            f"Latitude and longitude are swapped on {on_lines(swapped)}, and were put right."
        )
    if restored:
        found.findings.append(
            f"The coordinates on {on_lines(restored)} had lost their decimal point, as happens "
            "in Excel. It was put back."
        )


def _order(
    source: Source, pairs: list[Pair], clues: list[orientation.Clue], findings: list[str]
) -> tuple[bool, orientation.Clue | None]:
    """Whether to swap the whole column, and the clue that the result agrees with."""
    if not pairs:
        return False, None
    swap, clue = orientation.verdict(pairs, clues) or (False, None)
    if source.basis == "nothing" and not clue:
        raise BadInput(
            f"nothing says which of {source} is the latitude. Pass "
            f"{_options(source, swap=False)}, or the other way round."
        )
    if swap and clue and source.basis != "choice":
        if source.basis != "nothing":
            findings.append(
                f"Latitude and longitude are swapped in {source}, and were put right: only then "
                f"do the places lie {clue.place}. To keep them as they are, pass "
                f"{_options(source, swap=False)}."
            )
        return True, clue
    if swap or (not clue and orientation.looks_swapped(pairs)):
        findings.append(
            f"Latitude and longitude may be swapped in {source}: the first place lies at latitude "
            f"{pairs[0][0]:g}, longitude {pairs[0][1]:g}. If so, pass "
            f"{_options(source, swap=True)}."
        )
        return False, None
    if source.basis == "custom" and not clue:
        findings.append(
            f"The latitude is taken to come first in {source}. If it does not, pass "
            f"{_options(source, swap=True)}."
        )
    return False, clue


def _options(source: Source, *, swap: bool) -> str:
    numbers = [column.index + 1 for column in source.columns]
    if len(numbers) == 2:
        latitude, longitude = numbers[::-1] if swap else numbers
        return f"--column latitude={latitude} --column longitude={longitude}"
    longitude_first = source.reversed != _holds_wkt(source.columns[0])
    return f"--column {'lonlat' if longitude_first != swap else 'latlon'}={numbers[0]}"


def _holds_wkt(column: Column) -> bool:
    return column.share(coordinates.is_wkt) > 0.5


def _best_source(table: Table, given: Fields, settled: set[str]) -> Source | None:
    if "latitude" in given and "longitude" in given:
        if given["latitude"] is given["longitude"]:
            raise BadInput("for one column with both coordinates, pass --column latlon=HEADER.")
        return Source((given["latitude"], given["longitude"]), "choice")
    for name in ("latlon", "lonlat"):
        if column := given.get(name):
            return Source((column,), "choice", (name == "lonlat") != _holds_wkt(column))
    if (settled - given.keys()) & POSITION_FIELDS:
        return None
    sample = table.records[:: len(table.records) // _SAMPLE_SIZE + 1]

    def merit(source: Source) -> tuple[bool, float]:
        pairs = [pair for pair in map(source.read, sample) if isinstance(pair, tuple)]
        degrees = sum(map(in_degrees, pairs))
        return degrees > len(pairs) / 2, round(len(pairs) / len(sample), 1)

    taken = {column.index for column in given.values()}
    free = [
        column
        for column in table.columns
        if column.values and column.index not in taken and not is_about_the_owner(column.title)
    ]
    best = max(_named_sources(free, given), key=merit, default=None)
    if given.keys() & POSITION_FIELDS and not best:
        raise BadInput("pass --column for both latitude and longitude.")
    if best and (merit(best)[0] or given.keys() & POSITION_FIELDS):
        return best
    return next(_unnamed_sources(free), best)


def _named_sources(free: list[Column], given: Fields) -> Iterator[Source]:
    def called(name: str) -> list[Column]:
        if name in given:
            return [given[name]]
        named = [column for column in free if name in scores(column)]
        named.sort(key=lambda column: -scores(column)[name])
        return [c for c in named if c.share(lambda t: coordinates.read_number(t) is not None) > 0.3]

    for column in free if not given.keys() & POSITION_FIELDS else ():
        if scores(column) and column.share(coordinates.read_pair) > 0.5:
            words = spaced(column.title)
            order = re.search(r"(?P<lat>lat|breite)|lon|lng|lange|\bx ?y\b", words)
            basis = "header" if order or _holds_wkt(column) else "custom"
            backwards = bool(order and not order["lat"]) and not _holds_wkt(column)
            yield Source((column,), basis, backwards)
    for north, east in (("latitude", "longitude"), ("y", "x")):
        norths = called("latitude" if "latitude" in given else north)
        easts = called("longitude" if "longitude" in given else east)
        for pair in zip(norths, easts, strict=False):
            # "Breite" and "Länge" may be the size of a thing, which has few decimals.
            sizes = {spaced(column.label).partition(" ")[0] for column in pair} == {
                "breite",
                "lange",
            }
            if pair[0] is not pair[1] and not (sizes and pair[0].share(_has_digits) < 0.3):
                yield Source(pair, "header")


def _has_digits(text: str) -> bool:
    return sum(char.isdigit() for char in text) > 4


def _unnamed_sources(free: list[Column]) -> Iterator[Source]:
    open_ = [column for column in free if not is_something_else(column.title)]
    for column in open_:
        if (
            column.share(lambda text: (pair := coordinates.read_pair(text)) and in_degrees(pair))
            > 0.8
        ):
            yield Source((column,), "header" if _holds_wkt(column) else "custom")
    precise = [column for column in open_ if column.share(_PRECISE.fullmatch) >= 0.6]
    for first, second in pairwise(precise):
        if second.index == first.index + 1:
            lettered = first.share(re.compile("[NSEOW]").search) > 0.5
            yield Source((first, second), "header" if lettered else "nothing")
