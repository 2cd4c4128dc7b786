"""How a passage's words are indexed, and what a query's words match."""

import re
from collections.abc import Set
from dataclasses import dataclass

from placescout_catalog.read_model.terms import LONGEST_WORD, SHORTEST_HEAD
from placescout_common.errors import BadParameter
from placescout_common.folding import words_of

MOST_TERMS = 12
SHORTEST_PART = 3
TAIL = "_"
HALVING_CHARACTERS = 1500
WEIGHT_OF_A_MENU = 1.5
FILLERS = frozenset(
    words_of(
        """a an and any are at buy can do does find for from get has have i in is me near of on
        or sell sells serve serves some the there to what where which who with
        am auf bei bekomme das dem den der die ein eine einem einen einer es finde für gibt hat
        ich im ist kann man mit oder und verkauft vom von was welche welcher wer wo zu zum zur"""
    )
)

_PRICE = re.compile(r"[€$£]|\d[.,]\d\d(?![.,]?\d)")
_ENDING = re.compile(r"(?<=\w{5})(e[mnrs]?|[ns])$")


def tokens_of(text: str) -> set[str]:
    """Each word, and each of its tails, of which one begins with the last part of a compound."""
    words = set(_words(text))
    return words | {
        f"{TAIL}{word[start:]}"
        for word in words
        for start in range(SHORTEST_HEAD, len(word) - SHORTEST_PART + 1)
    }


def weight_of(text: str) -> float:
    """A word counts less in a long text, and more beside prices than in a slogan or a footer."""
    return (WEIGHT_OF_A_MENU if _PRICE.search(text) else 1) / (1 + len(text) / HALVING_CHARACTERS)


@dataclass(frozen=True)
class Term:
    """A folded word holds no quotes, so nothing that a visitor types is FTS5 syntax."""

    word: str

    @property
    def as_a_whole(self) -> str:
        return f'"{self.word}"'

    @property
    def anywhere(self) -> str:
        whole, starts = self._forms()
        return " OR ".join([f'"{whole}"', *(f'"{start}"*' for start in starts)])

    def is_among(self, tokens: Set[str]) -> bool:
        """What `anywhere` finds in the index."""
        whole, starts = self._forms()
        return whole in tokens or any(token.startswith(starts) for token in tokens)

    def _forms(self) -> tuple[str, tuple[str, ...]]:
        """A token that matches, and the starts of others that do."""
        if len(self.word) < SHORTEST_PART or self.word.isdigit() or self.word in FILLERS:
            return self.word, ()
        stem = _ENDING.sub("", self.word)
        # Three letters lie inside too many words: `Eis` is in `Vorspeise`.
        if len(stem) == SHORTEST_PART:
            return f"{TAIL}{stem}", (stem,)
        return self.word, (stem, f"{TAIL}{stem}")


def terms_of(query: str) -> list[Term]:
    """Without the words that only make it a question, unless it has no others."""
    words = list(dict.fromkeys(_words(query)))
    words = [word for word in words if word not in FILLERS] or words
    if len(words) > MOST_TERMS:
        raise BadParameter("q", f"`q` may have at most {MOST_TERMS} different words.")
    return [Term(word) for word in words]


def _words(text: str) -> list[str]:
    """A soft hyphen only says where a word may break."""
    return [word[:LONGEST_WORD] for word in words_of(text.replace("\N{SOFT HYPHEN}", ""))]
