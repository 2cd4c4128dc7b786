"""Which objects are wanted: the preset or the operator's tags, the same for Overpass and files."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from placescout_common.errors import BadInput
from placescout_common.folding import fold, words_of
from placescout_crawler.osm.elements import Tags

PRESET = "Döner"
MAX_TAGS = 20
MAX_TAG_LENGTH = 200
MAIN_KEYS = ("amenity", "shop", "craft", "healthcare", "tourism", "leisure", "office")
"""These say what an object is, and hold one value. Other keys may hold a list."""

# Overpass may compare bytes, so a letter beyond ASCII is spelt out in both cases, and never put in
# brackets. The last form keeps "The Londoner" out.
_DOENER = "keba[bp]|döner|dÖner|doener|(^|[^a-z])doner"
_DOENER_WORDS = re.compile(
    "(doner|kebab|kebap)(kebab|kebap)?(s|laden|bude|buden|imbiss|haus|shop|shops|restaurant)?"
)
_KNOWN_TAGS = {
    "amenity=pharmacy": "apotheke apotheken pharmacy",
    "amenity=cafe": "cafe kaffee coffee",
    "amenity=restaurant": "restaurant restaurants",
    "amenity=fast_food": "imbiss fastfood",
    "amenity=ice_cream": "eis eisdiele icecream",
    "shop=bakery": "backer backerei bakery",
    "shop=butcher": "metzger metzgerei butcher",
    "shop=supermarket": "supermarkt supermarket",
    "shop=hairdresser": "friseur hairdresser",
    "cuisine=pizza": "pizza pizzeria",
    "cuisine=sushi": "sushi",
    "cuisine=burger": "burger",
}
_KEY = r"[\w:.-]+"


class Condition(NamedTuple):
    """A key with an exact value, with a match of a pattern, or with neither for any value."""

    key: str
    value: str | None = None
    pattern: str | None = None
    """In the syntax that POSIX and Python share. Case is ignored."""

    @property
    def test(self) -> Callable[[str], object]:
        """True of the values that meet it."""
        if self.pattern is not None:
            return re.compile(self.pattern, re.IGNORECASE).search
        return bool if self.value is None else self.value.__eq__

    def __str__(self) -> str:
        """As a filter of Overpass QL."""
        if self.pattern is not None:
            return f"[{_quoted(self.key)}~{_quoted(self.pattern)},i]"
        value = "" if self.value is None else f"={_quoted(self.value)}"
        return f"[{_quoted(self.key)}{value}]"


@dataclass(frozen=True)
class Selection:
    """An object is wanted if it meets all conditions of any one alternative."""

    alternatives: Sequence[Sequence[Condition]]

    @classmethod
    def of(cls, tags: Iterable[str]) -> "Selection":
        return cls([alternative for tag in tags for alternative in _alternatives(tag)])

    def accepts(self, tags: Tags) -> bool:
        """Plain loops, since this runs for each object that passes an extract's filter."""
        for tests in self._tests:
            for key, test in tests:
                if key not in tags or not test(tags[key]):
                    break
            else:
                return True
        return False

    @cached_property
    def _tests(self) -> list[list[tuple[str, Callable[[str], object]]]]:
        return [[(c.key, c.test) for c in conditions] for conditions in self.alternatives]

    @cached_property
    def keys(self) -> set[str]:
        return {condition.key for conditions in self.alternatives for condition in conditions}

    @property
    def leads(self) -> list[Condition]:
        """The cheapest condition of each alternative. Whatever meets none of them is not wanted."""
        return [min(conditions, key=lambda c: c.value is None) for conditions in self.alternatives]

    def statement(self, kinds: str, within: str = "") -> str:
        """As a union of Overpass QL."""
        filters = ("".join(map(str, conditions)) for conditions in self.alternatives)
        return "(" + "".join(f"{kinds}{each}{within};" for each in filters) + ");"


def checked_tags(typed: Iterable[str]) -> list[str]:
    """The distinct tags in one spelling each, or `BadInput`."""
    tags = list(dict.fromkeys(map(_checked, typed)))
    if len(tags) > MAX_TAGS:
        raise BadInput(f"A directory can have at most {MAX_TAGS} tags.")
    return tags


def tags_for(queries: Iterable[str]) -> list[str]:
    """The preset if every query means döner. No tag follows safely from any other."""
    for query in queries:
        if not _means_doener(query):
            word = fold(query).replace(" ", "")
            known = [tag for tag, words in _KNOWN_TAGS.items() if word in words.split()]
            raise BadInput(
                f"OpenStreetMap is searched by tag, and the query {query[:60]!r} has no preset. "
                f"{'Try' if known else 'Name its tag, as in'} "
                f"--tag {known[0] if known else 'amenity=pharmacy'} "
                "(https://wiki.openstreetmap.org/wiki/Map_features lists them)."
            )
    return [PRESET]


def _means_doener(query: str) -> bool:
    return _DOENER_WORDS.fullmatch("".join(words_of(query))) is not None


def _checked(typed: str) -> str:
    tag = unicodedata.normalize("NFC", typed).strip()
    if "=" not in tag and _means_doener(tag):
        return PRESET
    if len(tag) > MAX_TAG_LENGTH or not tag.isprintable():
        raise BadInput(
            f"The tag {typed[:60]!r} must be one line of at most {MAX_TAG_LENGTH} characters."
        )
    return " and ".join(f"{key}={value}" for key, value in _pairs(tag))


def _pairs(tag: str) -> list[tuple[str, str]]:
    pairs = []
    for part in re.split(rf" +and +(?={_KEY} *=)", tag):
        if not (found := re.fullmatch(rf"({_KEY}) *= *(\S.*)", part)):
            raise BadInput(
                f"The tag {tag[:60]!r} is not of the form key=value, such as amenity=pharmacy, "
                "shop=* or 'amenity=restaurant and cuisine=pizza'."
            )
        pairs.append((found[1], found[2]))
    return pairs


def _alternatives(tag: str) -> list[list[Condition]]:
    if tag == PRESET:
        return [
            [Condition("amenity", amenity), Condition(key, pattern=_DOENER)]
            for amenity in ("fast_food", "restaurant")
            for key in ("cuisine", "name")
        ]
    return [[_condition(key, value) for key, value in _pairs(tag)]]


def _condition(key: str, value: str) -> Condition:
    if value == "*":
        return Condition(key)
    if key in MAIN_KEYS:
        return Condition(key, value)
    literal = re.sub(r"[\\.^$*+?()\[{|]", r"\\\g<0>", value)
    return Condition(key, pattern=f"(^|;) *{literal} *(;|$)")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
