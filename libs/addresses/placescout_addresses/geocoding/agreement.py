"""Decides whether a geocoder's answer is the address that was asked for.

Geocoders answer nearly everything with something, and a wrong point is worse than none.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from placescout_addresses.geocoding.address import Postal, bare_number, split_street, squeeze
from placescout_addresses.ground import Area, Point, metres_between
from placescout_addresses.reading.address import BRITISH_POSTCODE
from placescout_common.folding import words_of

SAME_SITE_METRES = 300
"""The buildings of one address, such as a school's, lie within this."""
LONGEST_LINK_WORD = 3
"""Words such as `am`, `an der` and `Bad` tell no towns apart."""


class Candidate(NamedTuple):
    point: Point
    street: str | None = None
    number: str | None = None
    postcode: str | None = None
    towns: tuple[str, ...] = ()
    """The town, and then the districts that it lies in."""

    def __str__(self) -> str:
        street = " ".join(filter(None, (self.street, self.number)))
        return str(Postal(street=street, postcode=self.postcode, city=next(iter(self.towns), None)))


class Miss(NamedTuple):
    reason: str
    is_ambiguous: bool = False
    """A looser spelling could only hide one of the places that fit."""


NOTHING = Miss("The geocoder does not know this address.")


def obstacle(address: Postal, area: Area | None) -> str | None:
    """Why no answer could be trusted, so that none is asked for."""
    if not squeeze(split_street(address.street or "").name):
        return "It has no street."
    if not address.has_town and area is None:
        return "It has no postcode and no town, and the directory has no region to look in."
    return None


def choose(address: Postal, candidates: Sequence[Candidate], area: Area | None) -> Point | Miss:
    street = split_street(address.street or "")
    on_street = [
        candidate
        for candidate in candidates
        if squeeze(candidate.street or "") == squeeze(street.name)
        and _is_in_town(address, candidate, area, is_alone=len(candidates) == 1)
    ]
    fitting = _at_number(street.number, on_street)
    if not fitting:
        if not candidates:
            return NOTHING
        closest = (on_street or candidates)[0]
        kind = "another address" if closest.number else "a street" if closest.street else "an area"
        return Miss(f"The geocoder found only {kind}: {str(closest)[:200] or 'unnamed'}.")
    if area and not _is_one_site(fitting):
        fitting = [candidate for candidate in fitting if area.contains(*candidate.point)] or fitting
    if not _is_one_site(fitting):
        lacking = "postcode" if street.number else "house number"
        hint = "" if street.number and address.postcode else f" Add the {lacking}."
        return Miss(f"It fits several places that lie far apart.{hint}", is_ambiguous=True)
    return fitting[0].point


def _at_number(number: str | None, candidates: list[Candidate]) -> list[Candidate]:
    """The very number or, failing that, its house: 12 or 12-14 stands for 12a, and 12b does not."""
    if number is None:
        return [candidate for candidate in candidates if not candidate.number]
    exact = [c for c in candidates if squeeze(c.number or "") == squeeze(number)]
    wanted = {squeeze(number), bare_number(number)}
    return exact or [
        candidate
        for candidate in candidates
        if wanted & set(map(squeeze, re.split("[-–;,+]", candidate.number or "")))
    ]


def _is_in_town(
    address: Postal, candidate: Candidate, area: Area | None, *, is_alone: bool
) -> bool:
    """One of postcode and town must agree, and neither may differ.

    A city has several streets of one name, and so have the villages that share a postcode.
    """
    if not address.has_town:
        return area is not None and area.contains(*candidate.point)
    verdicts = []
    if address.postcode and candidate.postcode:
        asked = squeeze(re.sub(r"^[A-Z]{1,2}-", "", address.postcode))
        verdicts.append(asked in map(squeeze, re.split("[;,]", candidate.postcode)))
        # It has a few houses, while a list's post town or county is often not the map's town.
        if verdicts[0] and BRITISH_POSTCODE.fullmatch(address.postcode.upper()):
            return True
    if address.city and candidate.towns:
        verdicts.append(_is_town(address.city, candidate.towns, has_postcode=any(verdicts)))
    if verdicts:
        return all(verdicts)
    # The town was in the question, and the only answer has nothing to hold against it.
    return is_alone and (area is None or area.contains(*candidate.point))


def _is_town(city: str, towns: Sequence[str], *, has_postcode: bool) -> bool:
    asked, known = _telling_words(city), [_telling_words(town) for town in towns]
    if has_postcode:
        return any(set(asked) & set(words) for words in known)
    if len(known) == 1 and asked[: len(known[0])] == known[0]:
        return True  # The list names a district, and the answer names none.
    # Frankfurt may be Frankfurt am Main, but Frankfurt (Oder) is not.
    everything = {word for words in known for word in words}
    return set(asked) <= everything and any(words[:1] == asked[:1] for words in known)


def _telling_words(town: str) -> list[str]:
    words = words_of(re.sub(r"\bOrtsteil\b|, [^,]*[Ss]tadt$", "", town))
    return [word for word in words if len(word) > LONGEST_LINK_WORD] or words


def _is_one_site(candidates: Sequence[Candidate]) -> bool:
    first = candidates[0].point
    return all(metres_between(first, other.point) <= SAME_SITE_METRES for other in candidates)
