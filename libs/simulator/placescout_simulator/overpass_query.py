"""Reads the part of Overpass QL that placescout sends, and refuses the rest."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

KINDS = {
    "node": {"node"},
    "way": {"way"},
    "rel": {"relation"},
    "relation": {"relation"},
    "nwr": {"node", "way", "relation"},
}
OUT_WORDS = frozenset({"body", "tags", "center", "geom"})
_TOKEN = re.compile(r'\s*("(?:[^"\\\n]|\\.)*"|-?\d+(?:\.\d+)?|[A-Za-z_]\w*|[][();:,=~])', re.ASCII)


class BadQuery(Exception):
    """Overpass answers this with 400."""


@dataclass
class Search:
    """One statement, such as `nwr["amenity"="cafe"](48,9,49,10)`."""

    kinds: set[str]
    tests: list[tuple[str, str | re.Pattern[bytes] | None]] = field(default_factory=list)
    box: list[float] | None = None
    """South, west, north, east."""
    id: int | None = None

    def takes(self, tags: Mapping[str, str]) -> bool:
        return all(key in tags and _passes(tags[key], test) for key, test in self.tests)

    def covers(self, latitude: float, longitude: float) -> bool:
        if self.box is None:
            return True
        south, west, north, east = self.box
        is_between = west <= longitude <= east if west <= east else not east < longitude < west
        return south <= latitude <= north and is_between


@dataclass
class Query:
    settings: dict[str, str]
    searches: list[Search]
    out: set[str]


def read_query(text: str) -> Query:
    tokens, settings = _Tokens(text), {}
    while tokens.skip("["):
        name, _, settings[name], _ = (
            tokens.take(),
            tokens.take(":"),
            tokens.take(),
            tokens.take("]"),
        )
        if name not in ("out", "timeout", "maxsize"):
            raise BadQuery(f'static error: Unknown attribute "{name}" in element "osm-script".')
    if settings:
        tokens.take(";")
    searches = []
    if tokens.skip("("):
        while not tokens.skip(")"):
            searches.append(_search(tokens))
        tokens.take(";")
    else:
        searches.append(_search(tokens))
    tokens.take("out")
    out = set(iter(tokens.take, ";"))
    if tokens.rest or not out <= OUT_WORDS:
        raise BadQuery("parse error: Invalid parameter for print, or a statement after it.")
    return Query(settings, searches, out)


def _passes(value: str, test: str | re.Pattern[bytes] | None) -> bool:
    return (
        bool(test.search(value.encode())) if isinstance(test, re.Pattern) else test in (None, value)
    )


class _Tokens:
    def __init__(self, text: str) -> None:
        self.rest: list[str] = []
        position, text = 0, text.rstrip()
        while position < len(text):
            if not (token := _TOKEN.match(text, position)):
                raise BadQuery(f"parse error: Unexpected input at character {position}.")
            self.rest.insert(0, token[1])
            position = token.end()

    def skip(self, token: str) -> bool:
        return self.rest[-1:] == [token] and bool(self.rest.pop())

    def take(self, expected: str | None = None) -> str:
        if not self.rest:
            raise BadQuery("parse error: Unexpected end of input.")
        if expected not in (None, token := self.rest.pop()):
            raise BadQuery(f"parse error: '{expected}' expected - '{token}' found.")
        return token

    def text(self) -> str:
        token = self.take()
        try:
            return str(json.loads(token)) if token.startswith('"') else token
        except ValueError:
            raise BadQuery(f"parse error: Invalid escape in {token}.") from None


def _search(tokens: _Tokens) -> Search:
    if (kind := tokens.take()) not in KINDS:
        raise BadQuery(f'parse error: Unknown type "{kind}".')
    search = Search(KINDS[kind])
    while not tokens.skip(";"):
        if tokens.skip("["):
            search.tests.append((tokens.text(), _test(tokens)))
            tokens.take("]")
            continue
        tokens.take("(")
        try:
            numbers = [float(n) for n in "".join(iter(tokens.take, ")")).split(",")]
        except ValueError:
            numbers = []
        if len(numbers) == 1:
            search.id = int(numbers[0])
        else:
            search.box = _box(numbers)
    return search


def _test(tokens: _Tokens) -> str | re.Pattern[bytes] | None:
    """Patterns see bytes, as on a server without a locale: `,i` does not make ö match Ö."""
    if tokens.skip("="):
        return tokens.text()
    if not tokens.skip("~"):
        return None
    pattern = tokens.text()
    ignores_case = tokens.skip(",") and tokens.take("i")
    try:
        if re.search(r"(?<!\\)\(\?", pattern):
            raise re.error("not POSIX")
        return re.compile(pattern.encode(), re.IGNORECASE if ignores_case else 0)
    except re.error:
        raise BadQuery(f'static error: Invalid regular expression: "{pattern}"') from None


def _box(numbers: list[float]) -> list[float]:
    if len(numbers) != 4:
        raise BadQuery("parse error: A bounding box is four numbers.")
    south, west, north, east = numbers
    if not (-90 <= south <= north <= 90 and abs(west) <= 180 and abs(east) <= 180):
        raise BadQuery("static error: The bounding box is not south, west, north, east.")
    return numbers
