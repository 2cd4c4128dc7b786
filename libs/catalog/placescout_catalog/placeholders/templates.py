"""Checks a prompt's template, and fills it in. A template holds text and `{{key}}`, and no code."""

import json
import re
import unicodedata
from collections.abc import Mapping

from rapidfuzz import fuzz

from placescout_catalog.placeholders.phrasing import Phrasing
from placescout_catalog.placeholders.registry import PLACEHOLDERS, Value
from placescout_common.errors import BadInput
from placescout_common.printable import printable

MAX_LENGTH = 8000
MAX_VALUE_LENGTH = 200
MAX_PLACEHOLDERS = 100
UNKNOWN = "null"
# A value brings its own quotes. With another pair round them, it would stand outside both.
_SLOT = re.compile(r'(")?\{\{([^{}\n]*)\}\}(?(1)")')
# Chat formats mark their turns with these, as in <|im_start|> and [INST].
_MARKERS = str.maketrans("<>[]{}", "‹›()()")

_GERMAN = """\
Stelle diesen Laden für ein Verzeichnis vor, sachlich und ohne Werbesprache.
Schreibe zwei oder drei Sätze und nenne bis zu vier kurze Besonderheiten.

Name: {{shop_name}}
Adresse: {{address}}
Stadtteil: {{district}}
Bewertung: {{rating}}
Öffnungszeiten: {{opening_hours}}
Speisekarte: {{menu}}
Preis: {{price}}
Preis im Stadtteil: {{price_vs_district}}
Angebot: {{services}}
Ernährung: {{diets}}
Zahlung: {{payment}}"""
_ENGLISH = """\
Introduce this shop for a directory, plainly and without advertising.
Write two or three sentences, and name up to four short highlights.

Name: {{shop_name}}
Address: {{address}}
District: {{district}}
Rating: {{rating}}
Opening hours: {{opening_hours}}
Menu: {{menu}}
Price: {{price}}
Price for the district: {{price_vs_district}}
Services: {{services}}
Diets: {{diets}}
Payment: {{payment}}"""


def built_in(language: str) -> str:
    return Phrasing.of(language)(_GERMAN, _ENGLISH)


def keys_of(template: str) -> list[str]:
    return sorted({slot[2].strip() for slot in _SLOT.finditer(template)})


def checked(typed: str) -> str:
    """The template as it is stored, or `BadInput`."""
    template = typed.replace("\r\n", "\n").strip()
    if len(template) > MAX_LENGTH or template.count("{{") > MAX_PLACEHOLDERS:
        raise BadInput(
            f"A prompt may have {MAX_LENGTH:,} characters and {MAX_PLACEHOLDERS} placeholders."
        )
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in set(template) - set("\n\t")):
        raise BadInput("The prompt holds a control character. Paste it as plain text.")
    keys = keys_of(template)
    if unknown := [key for key in keys if key not in PLACEHOLDERS]:
        raise BadInput(" ".join(map(_suggestion, unknown[:5])))
    for number, line in enumerate(_SLOT.sub("", template).split("\n"), 1):
        if "{{" in line or "}}" in line:
            raise BadInput(f"Line {number} has a placeholder that is not of the form {{{{key}}}}.")
    if not keys:
        raise BadInput(
            "The prompt has no placeholder, so the model would learn nothing of the shop. "
            "Start with {{shop_name}}."
        )
    return template


def fill(template: str, values: Mapping[str, Value]) -> str:
    """In one pass, so that nothing in a value is read as a placeholder."""
    return _SLOT.sub(lambda slot: quoted(values.get(slot[2].strip())), template)


def quoted(value: Value | None) -> str:
    """As JSON on one line, which no value can break out of."""
    if value is None:
        return UNKNOWN
    words = value.words
    tame = _tame(words) if isinstance(words, str) else [_tame(each) for each in words]
    return json.dumps(tame, ensure_ascii=False)


def _tame(text: str) -> str:
    if len(text) > MAX_VALUE_LENGTH:  # A dish's price stands at the end.
        text = f"{text[: MAX_VALUE_LENGTH - 31]}…{text[-30:]}"
    return printable(text).translate(_MARKERS)


def _suggestion(key: str) -> str:
    typed = key[:60].lower()
    nearest = max(PLACEHOLDERS, key=lambda k: fuzz.ratio(typed, k) + fuzz.partial_ratio(typed, k))
    return f"There is no placeholder {{{{{printable(key[:60])}}}}}. Did you mean {{{{{nearest}}}}}?"
