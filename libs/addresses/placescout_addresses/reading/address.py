"""Recognises, splits and joins the parts of an address."""

import re
from typing import NamedTuple

from placescout_addresses.reading.coordinates import TRAILING_PAIR

_GERMAN_STREET = re.compile(
    r"(stra(ß|ss)e|str\b|weg|platz|allee|gasse|damm|ring|ufer|chaussee|markt|graben|steig|pfad)\b"
    r"|^(am|an der|auf de[mr]|im|in der) \w[^\d,]+ \d",
    re.IGNORECASE,
)
_NUMBER_FIRST_STREET = re.compile(
    r"\w (street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|place|pl|square|boulevard|blvd|court"
    r"|ct|close|crescent|terrace|parade|highway|hwy|row|walk|gardens|parkway|pkwy)\b"
    r"|\b(broadway|rue)\b",
    re.IGNORECASE,
)
_NUMBER = r"\d{1,5} ?[a-zA-Z]?(?: ?[-–/+,] ?\d{0,5} ?[a-zA-Z]?){0,3}"
HOUSE_NUMBER = re.compile(rf"{_NUMBER}(\.0)?")
_NUMBERED = re.compile(rf"[^\W\d][^\d]{{3,}}[ .]{_NUMBER}|{_NUMBER},? [^\W\d][^\d]{{3,}}")
_ENDS_WITH_NUMBER = re.compile(r"(?<=[ .])\d+ ?[a-zA-Z]?$")
_SUFFIX = re.compile(r"[a-zA-Z]( ?[-/] ?[a-zA-Z])?|[-/] ?\d+[a-zA-Z]?|\d/\d|½")
# Excel takes the house numbers "1-3" and "10/14" for dates, and may save those as day counts.
_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d.*|\d\d?[./]\d\d?[./](19|20)\d\d|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[-. ]+{_MONTH}.*|{_MONTH}[-. ]+\d+",
    re.IGNORECASE,
)
_DAY_COUNT = re.compile(r"[2-5]\d{4}")

BRITISH_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}")
_LETTERED = rf"{BRITISH_POSTCODE.pattern}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
POSTCODE = re.compile(
    rf"(?:[A-Z]{{1,2}}[- ])?\d{{4,5}}(?:-\d{{4}}|[.,]0+| ?[A-Z]{{2}})?|{_LETTERED}"
)
_TOWN = r"(?P<city>[^\W\d][^\d]+)"
POSTCODE_AND_TOWN = re.compile(rf"(?:[A-Z]{{1,2}}[- ])?(?P<postcode>\d{{4,5}}),? {_TOWN}")
_COUNTRY = re.compile(
    r", ?(deutschland|germany|de|österreich|austria|schweiz|switzerland|uk|united kingdom"
    r"|england|scotland|wales|usa?|united states|australia|canada)$",
    re.IGNORECASE,
)
_COUNTY = re.compile(rf"(, ?[^\d,]+), ?[A-Za-z ]+shire(?=,? {BRITISH_POSTCODE.pattern})")
_CODE = r"(?:(?:DE?|AT?|CH)[- ])?(?P<postcode>\d{4,5})"
_WHOLE_ADDRESSES = [
    re.compile(pattern)
    for pattern in (
        # 12 Main St, Boston, MA 02108
        r"(?P<street>.+), ?(?P<city>[^\d,]+?),? [A-Z]{2,3},? (?P<postcode>\d{4,5}(-\d{4})?|"
        rf"{_LETTERED})",
        # 12 High Street, Edinburgh EH1 1TB
        rf"(?P<street>.+?)(, ?(?P<city>[^\d,]+?))?,? (?P<postcode>{_LETTERED})",
        # Königstraße 1, 70173 Stuttgart
        rf"(?P<street>.+?) ?[,;|] ?{_CODE},? {_TOWN}",
        rf"(?P<street>.+?)( in| -)? (D-)?(?P<postcode>\d{{5}}) {_TOWN}",
        rf"(?P<street>.+?\d ?[a-z]?) {_CODE} {_TOWN}",
        # Königstraße 1, Stuttgart, 70173
        rf"(?P<street>.+?)(, ?(?P<city>[^\d,]+?))?, ?{_CODE}",
    )
]
# 70173 Stuttgart, Königstraße 1
_TOWN_FIRST = re.compile(rf"{_CODE} (?P<city>[^\W\d][^\d,]+), ?(?P<street>.+)")
_MAY_HOLD_POSTCODE = re.compile(rf"\d{{4}}|{_LETTERED}")
_REMARK = r"(?i:hinterh|eingang|erdgesch|eg\b|im |in |am |an |ecke|ggü|rear|\w+ floor|corner)"
STREET_AND_TOWN = re.compile(rf"(?P<street>\D*\d.*), ?(?!{_REMARK})(?P<city>[^\W\d][^\d,()]+)")
_DISTRICT = re.compile(r" [-–] |,? (?:OT|Ortsteil) ")
_MAX_SPLIT_LENGTH = 250


class Address(NamedTuple):
    street: str = ""
    postcode: str = ""
    city: str = ""


def names_a_street(text: str) -> bool:
    return bool(_GERMAN_STREET.search(text) or _NUMBER_FIRST_STREET.search(text))


def is_german_street(text: str) -> bool:
    return bool(_GERMAN_STREET.search(text)) and not _NUMBER_FIRST_STREET.search(text)


def looks_like_street(text: str) -> bool:
    return names_a_street(text) or bool(_NUMBERED.fullmatch(split_address(text).street))


def split_address(text: str, *, ends_with_town: bool = False) -> Address:
    """Whatever is not clearly a postcode or a town stays in the street."""
    if len(text) > _MAX_SPLIT_LENGTH:
        return Address(text)
    text = _COUNTY.sub(r"\1", TRAILING_PAIR.sub("", text))
    town = split_town(text)
    if len(town.postcode) == 5 and "," not in text and not names_a_street(town.city):
        return town
    forms = []
    if _MAY_HOLD_POSTCODE.search(text):
        forms += _WHOLE_ADDRESSES
        # "10250 Santa Monica Blvd, Suite 4" starts with a house number.
        if not _NUMBER_FIRST_STREET.search(text):
            forms.append(_TOWN_FIRST)
    if ends_with_town:
        forms.append(STREET_AND_TOWN)
    without_country = _COUNTRY.sub("", text) if forms else text
    for form in forms:
        if match := form.fullmatch(without_country):
            street, postcode, city = (match.groupdict().get(f) or "" for f in Address._fields)
            # Nor is the 1200 of "Shop 2, 1200 High Street" a postcode.
            if _NUMBER_FIRST_STREET.search(city) and f"{postcode} {city}" in text:
                continue
            return Address(street.strip(" ,"), postcode, city.split(",")[0].strip())
    return Address(text)


def split_town(text: str) -> Address:
    match = POSTCODE_AND_TOWN.fullmatch(text)
    if match and not POSTCODE.fullmatch(text):
        return Address("", match["postcode"], match["city"])
    return Address()


def split_district(city: str) -> tuple[str, str]:
    """The towns "Münster - Geist" and "Jena OT Lobeda" name a district; "Baden-Baden" does not."""
    town, *district = _DISTRICT.split(city, maxsplit=1)
    return town, "".join(district)


def plain_postcode(text: str) -> str:
    """Without a "D-" before it and the decimals that it had as a number. Empty if it is none."""
    text = re.sub(r"^DE?[- ]?(?=\d{5}$)|[.,]0{1,2}$", "", text)
    text = re.sub(r"^(\d\d?)[.,'’](\d{3})$", r"\1\2", text)
    return text if len(text) <= 10 and re.search("[1-9]", text) else ""


def became_a_date(number: str, street: str) -> bool:
    if _DAY_COUNT.fullmatch(number):
        return not _NUMBER_FIRST_STREET.search(street)
    return bool(_DATE.fullmatch(number))


def join_street(street: str, number: str, suffix: str, postcode: str) -> str:
    """A number that the street already has wins; a suffix that is a remark is left out."""
    number = re.sub(r"[.,]0+$", "", number)
    if not street or number in ("", "0") or street.startswith(f"{number} "):
        return street
    if _SUFFIX.fullmatch(suffix) and not number.endswith(suffix):
        number += f" {suffix}" if suffix[0].isdigit() else suffix
    is_english = _NUMBER_FIRST_STREET.search(street) and not _GERMAN_STREET.search(street)
    if is_english or BRITISH_POSTCODE.fullmatch(postcode):
        return f"{number} {street}"
    if street.endswith(f" {number}") or (_ENDS_WITH_NUMBER.search(street) and not _is_code(street)):
        return street
    return f"{street} {number}"


def _is_code(street: str) -> bool:
    """Berlin's "Straße 42", the road "B 27" and Mannheim's square "Q 7" are whole names."""
    return bool(re.fullmatch(r"(?i)(stra(ß|ss)e|str\.|weg|platz|[a-z]) ?\d+", street))
