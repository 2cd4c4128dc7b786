"""A postal address: its parts, when two spellings mean the same, and other ways to write it."""

import hashlib
import re
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from placescout_common.folding import fold, words_of
from placescout_common.storage.table import Model

LOGIC_VERSION = 1
"""Raise it with any change that could find an address that was missed. All are then due again."""

_REMARK = re.compile(r"\([^)]*\)?")
_ONE_NUMBER = r"\d{1,5}(?: ?[a-z](?![\w.]))?"
_NUMBER = rf"{_ONE_NUMBER}(?: ?[-–/+] ?(?:{_ONE_NUMBER}|[a-z]\b))*"
# Neither the 17 of "Straße des 17. Juni 135" nor the 70 of "Straße 70 Nr. 5" is the house number.
_NUMBER_LAST = re.compile(
    rf"(.*?[^\W\d].*?)(?: ?\bNr\.? ?| |(?<=\.)|(?<=[^\W\d]{{3}}))({_NUMBER})"
    r"(?!\w|\. ?\w| Nr\b| \d+ ?[a-z]?$)",
    re.IGNORECASE,
)
_NUMBER_FIRST = re.compile(rf"({_NUMBER}) (.*[^\W\d].*)", re.IGNORECASE)
_UNIT = re.compile(
    r"(units?|flat|suite|shop|stall|kiosk|block|room|floor|haus|gebäude|halle|raum|laden) "
    rf"[a-z]?{_NUMBER}\b ?",
    re.IGNORECASE,
)
_POSTCODE_FIRST = re.compile(r"\d{5} ")
_SHORT_STREET = re.compile(r"(s)tr\b\.?", re.IGNORECASE)
_LONG_STREET = re.compile(r"(s)tra(?:ß|ss)e\b", re.IGNORECASE)
_SHORT_SQUARE = re.compile(r"(p)l\.", re.IGNORECASE)
_SHORT_FORMS = {
    "sankt": "st",
    "saint": "st",
    "street": "st",
    "road": "rd",
    "avenue": "ave",
    "boulevard": "blvd",
    "doktor": "dr",
    "professor": "prof",
    "burgermeister": "bgm",
}
_DISTRICT = re.compile(r" (?:OT|Ortsteil) .*| ?[,/(].*| [-–] .*")


class Street(NamedTuple):
    name: str
    number: str | None = None
    number_first: bool = False

    def __str__(self) -> str:
        parts = (self.number, self.name) if self.number_first else (self.name, self.number)
        return " ".join(filter(None, parts))


class Postal(Model, frozen=True):
    street: str | None = None
    """With the house number."""
    postcode: str | None = None
    city: str | None = None

    def __str__(self) -> str:
        town = " ".join(filter(None, (self.postcode, self.city)))
        return ", ".join(filter(None, (self.street, town)))

    @property
    def has_town(self) -> bool:
        return bool(self.postcode or self.city)

    @property
    def key(self) -> str:
        essence = essence_of(self.street, self.postcode, self.city)
        return hashlib.sha256(essence.encode()).hexdigest()[:24]

    def is_meant_by(self, text: str) -> bool:
        """Whether someone who types `text` means this address. The town may be left out."""
        street, _, town = text.partition(",")
        return squeeze(text) == squeeze(str(self)) or (
            squeeze(street) == squeeze(self.street or "")
            and set(words_of(town)) <= set(words_of(f"{self.postcode or ''} {self.city or ''}"))
        )


def essence_of(*parts: str | None) -> str:
    """The same for every spelling of a street, a postcode and a town."""
    return "|".join([squeeze(part or "") for part in parts])


@lru_cache(10_000)  # A list names the same few towns and postcodes over and over.
def squeeze(text: str) -> str:
    """`Karl-Marx-Str. 12 a` and `Karl Marx Straße 12A` give the same."""
    words = (_SHORT_FORMS.get(word, word) for word in words_of(_written_out(text)))
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def split_street(text: str) -> Street:
    """Leaves out remarks, such as a floor or the name of a building."""
    parts = [" ".join(part.split()) for part in _REMARK.sub(" ", text).split(",")]
    without_units = (part[unit.end() :] if (unit := _UNIT.match(part)) else part for part in parts)
    parts = list(filter(None, without_units)) or parts
    for part in parts:
        if found := _NUMBER_LAST.match(part):
            # Some registers pad the number, so that it sorts.
            return Street(found[1].strip(), re.sub(r"\b0+(?=\d)", "", found[2]))
        is_town = part != parts[0] and _POSTCODE_FIRST.match(part)
        if not is_town and (found := _NUMBER_FIRST.fullmatch(part)):
            return Street(found[2], found[1], number_first=True)
    for name, number in permutations(parts[:2], 2):
        if re.fullmatch(_NUMBER, number, re.IGNORECASE):
            return Street(name, number, number_first=number == parts[0])
    return Street(parts[0])


def bare_number(number: str) -> str:
    """12 for 12a, 12-14 and 12/1."""
    return re.split(r"\D", number, maxsplit=1)[0]


def spellings(address: Postal) -> list[str]:
    """What to ask a geocoder, the likeliest first."""
    street = split_street(address.street or "")
    written_out = street._replace(name=_written_out(street.name))
    plain = written_out._replace(number=street.number and bare_number(street.number))
    short = plain._replace(name=_LONG_STREET.sub(r"\1tr.", plain.name))
    town = address.city and _DISTRICT.sub("", address.city)
    # A hyphen may lead to a district or belong to the town's name, so both are tried.
    shortest = town and town.partition("-")[0]
    asked = [
        (street, address.city),
        (written_out, town),
        (plain, town),
        (written_out, shortest),
        (plain, shortest),
        (short, town),
    ]
    texts = (str(Postal(street=str(s), postcode=address.postcode, city=c)) for s, c in asked)
    return list({fold(text): text for text in texts}.values())


def _written_out(text: str) -> str:
    return _SHORT_SQUARE.sub(r"\1latz ", _SHORT_STREET.sub(r"\1traße ", text)).strip()
