"""Makes the spellings of a word equal: Döner, DOENER and Doner."""

import re
import unicodedata


def folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return re.sub(r"(?<=[aou])e", "", "".join(c for c in letters if not unicodedata.combining(c)))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))
