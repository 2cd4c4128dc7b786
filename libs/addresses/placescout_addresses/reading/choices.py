"""Understands the user's `--column FIELD=HEADER` options."""

import re
from collections.abc import Sequence

from placescout_addresses.reading.cells import quoted
from placescout_addresses.reading.headers import PARTLY, meanings, squashed
from placescout_common.errors import BadInput

FIELDS = (
    *("name", "street", "housenumber", "suffix", "address", "postcode", "city", "district"),
    *("latitude", "longitude", "latlon", "lonlat", "phone", "website", "status", "sheet"),
)


def read_choices(options: Sequence[str]) -> dict[str, str]:
    """A field may also go by any name that it has in a header, such as `lat` or `plz`."""
    choices: dict[str, str] = {}
    for option in options:
        name, equals, column = option.partition("=")
        fields = [squashed(name), *(f for f, score in meanings(name).items() if score > PARTLY)]
        field = next((field for field in fields if field in FIELDS), None)
        if not equals or not field:
            raise BadInput(
                f"--column {quoted(option)} is not FIELD=HEADER. The fields: {', '.join(FIELDS)}."
            )
        if choices.setdefault(field, column.strip()) != column.strip():
            raise BadInput(f"--column names two columns for {field}. Keep one.")
    return choices


def find_column(choice: str, labels: Sequence[str]) -> int | None:
    """By header, or else by number from 1 or by spreadsheet letter."""
    for spell in (str.strip, squashed):
        spelt = [spell(label) for label in labels]
        if spell(choice) and spell(choice) in spelt:
            return spelt.index(spell(choice))
    if re.fullmatch("[0-9]{1,5}", choice):
        column = int(choice) - 1
    elif re.fullmatch("[A-Za-z]{1,3}", choice):
        column = column_of_letters(choice)
    else:
        return None
    return column if 0 <= column < len(labels) else None


def column_of_letters(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
