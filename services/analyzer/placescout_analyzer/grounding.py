"""Holds a write-up against what the model was given."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from pydantic import JsonValue

from placescout_analyzer.prices import numbers_in, price_in_words, prices_in
from placescout_analyzer.replies import Rejected
from placescout_catalog.placeholders import PLACEHOLDERS, Value
from placescout_catalog.placeholders.registry import Change
from placescout_common.analysis import WriteUp

LOOKS = re.compile(
    r"""\b(?:
        [fp]h?oto(?:s|graf\w*|graph\w*)? | pictur\w+ | images? | bild(?:ern?)? | abgebildet
        | look(?:s|ed|ing)(?!\s(?:for|to|at)\b) | look\s(?:good|great|fresh|tasty|like)
        | appearance | visual\w* | appeti[sz]ing\w* | golden | colou?rful\w* | vibrant | plated
        | (?:well|nicely|neatly|beautifully|attractively)[\s-](?:presented|arranged) | garnished
        | d[eé]cor\w* | interior | stylish | co[sz](?:y|ie\w+|iness)
        | aussehe\w+ | aussieht | s(?:ieht|ehen)\b[^.!?]{0,60}\baus(?=\s*(?:[.,!;]|und\b|$))
        | optisch\w* | optik | anblick | appetitlich\w* | goldbraun\w* | farbenfroh\w*
        | angerichtet\w* | garniert\w* | eingerichtet\w* | inneneinrichtung
        | dekor\w* | gemütlich\w*
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
# People rely on these, and a model readily makes them up. Each is a claim and what bears it out.
OFFERS = [
    (re.compile(rf"\b(?:{claim})", re.IGNORECASE), re.compile(f"{claim}|{also or claim}"))
    for claim, also in [
        ("vegan", ""),
        ("vegetari", "vegan|veggie"),
        ("halal|helal", ""),
        ("kosc?her", ""),
        ("gluten", ""),
        ("la[ck]tose", ""),
        ("gluten.?fre", "(?:ohne|without|no) gluten"),  # A menu also says what contains it.
        ("la[ck]tose.?fre", "(?:ohne|without|no) la[ck]tose"),
        ("delivery|liefer(?:ung|dienst|service)", ""),
    ]
]
CONTACT = re.compile(
    r"""(?i:https?://|\bwww\.) | \w\.(?:com|net|org|info|biz|app|shop|io|eu|de|at|ch|uk)\b
    | (?:\+|\b0)\d\d(?:[ /-]?\d){6}""",
    re.VERBOSE,
)
RATING = re.compile(
    r"\b(\d[.,]\d)[\s-]?(?:(?:von|(?:out )?of|/)\s?5\b(?![.,]\d)|sterne?n?\b|stars?\b)",
    re.IGNORECASE,
)
# In "Marktweg 12 and 7,50 €" or "Pizza 7 – 9,00 €", the first number is no range's low end.
NUMBERED = re.compile(
    r"\b([^\W\d]{4,}\.?|n[or]\.) \d+(?=[,:;]\D| (?:[-–—/]|und|and|oder|or) )", re.IGNORECASE
)


def check(write_up: WriteUp, values: Mapping[str, Value], *, has_photos: bool) -> None:
    """Raises `Rejected` for the first claim that the inputs do not hold."""
    text, given = _text(write_up), "\n".join(_lines(values)).casefold()
    _check_prices(text, given)
    for rating in RATING.findall(text):
        if not numbers_in(rating) <= numbers_in(given):
            raise Rejected(f"It names the rating {rating}, which is not among the facts.")
    for claim, proof in OFFERS:
        if (offer := claim.search(text)) and not proof.search(given):
            raise Rejected(f"It speaks of an offer ({offer[0]}…) that is not among the facts.")
    name = str(values["shop_name"].words) if "shop_name" in values else ""
    if CONTACT.search(text.replace(name, "")):
        raise Rejected("It names a web address or a phone number.")
    if has_photos:
        return
    # A shop may be called Golden Grill.
    for found in LOOKS.finditer(text):
        if not re.search(rf"\b{re.escape(found[0].casefold())}\b", given):
            raise Rejected(f"It speaks of looks ({found[0].split()[0]}), and was given no photo.")


def _check_prices(text: str, given: str) -> None:
    known, numbered = prices_in(given), {found[0] for found in NUMBERED.finditer(f"{given}\n")}
    text = NUMBERED.sub(
        lambda found: found[1] if found[0].casefold() in numbered else found[0], text
    )
    for price in prices_in(text):
        digits = str(price.amount)
        clock = digits.zfill(5).replace(".", ":")  # 10.30 for the facts' 10:30
        is_time = not price.currency and "." in digits and digits in text and clock in given
        if not (is_time or any(map(price.matches, known))):
            named = f"{digits} {price.currency or ''}".strip()
            raise Rejected(f"It names the price {named}, which is not among the facts.")
    if (words := price_in_words(text)) and words.casefold() not in given:
        raise Rejected(f"It spells a price out ({words}), where only digits can be checked.")


def relied_on(write_up: WriteUp, values: Mapping[str, Value]) -> dict[str, JsonValue]:
    """The values that move by themselves, and whose moving would make this text wrong."""
    text = _text(write_up).casefold()
    numbers = numbers_in(text)

    def is_quoted(data: JsonValue) -> bool:
        if isinstance(data, dict):
            data = list(data.values())
        if isinstance(data, list):
            return any(map(is_quoted, data))
        if isinstance(data, str):
            return not data.isupper() and data.casefold() in text  # Not a currency.
        return data is not None and Decimal(str(data)) in numbers

    return {
        key: data
        for key, (data, _) in values.items()
        if (change := PLACEHOLDERS[key].change) == Change.OVERTURNS
        or (change == Change.DRIFTS and is_quoted(data))
    }


def _text(write_up: WriteUp) -> str:
    """A mark parts the pieces, so that no price is made up of two."""
    return ";\n".join([write_up.summary, *write_up.highlights, write_up.photo_description or ""])


def _lines(values: Mapping[str, Value]) -> Iterator[str]:
    for _, words in values.values():
        yield from (f"{line};" for line in ([words] if isinstance(words, str) else words))
