"""Reduces text to what people mean by it, however they type its letters."""

import re
import unicodedata

_WITHOUT_DECOMPOSITION = str.maketrans(
    {"ı": "i", "ø": "o", "æ": "a", "œ": "o", "đ": "d", "ð": "d", "ł": "l", "þ": "th"}
    | dict.fromkeys("'’`´", "")
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASCII_WORD = re.compile("[a-z0-9]+")
_SPELT_UMLAUT = re.compile("(?<=[aou])e+")


def words_of(text: str) -> list[str]:
    """Döner, Doener and DONER all give `doner`; Şişli gives `sisli`; Straße gives `strasse`."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("´", "")))
    text = _SPELT_UMLAUT.sub("", text.casefold().translate(_WITHOUT_DECOMPOSITION))
    if text.isascii():
        return _ASCII_WORD.findall(text)
    # The vowel signs of Indic scripts and Thai are marks, and belong to their word.
    return "".join(
        char if char.isalnum() or unicodedata.category(char)[0] == "M" else " " for char in text
    ).split()


def fold(text: str) -> str:
    return " ".join(words_of(text))
