"""Tells the words that single a place out from those that only say what kind of place it is."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz.distance import OSA

from placescout_common.folding import fold, words_of

# Left out altogether: legal forms and joining words.
_FILLERS = frozenset(
    words_of(
        """gmbh mbh ug haftungsbeschränkt kg ohg gbr ag ek ev co ltd limited llc inc plc pty
        aps sarl srl bv tnhh the and und der die das"""
    )
)
_KINDS = frozenset(
    words_of(
        """döner kebab kebap kebabs pizza pizzeria grill imbiss bistro restaurant ristorante
        trattoria gaststätte gasthaus gasthof wirtshaus cafe caffe coffee bar pub kitchen takeaway
        snack food bäckerei bakery metzgerei apotheke pharmacy chemist kiosk supermarkt supermarket
        haus house shop store laden filiale"""
    )
)
_OWNER = ("inh", "inhaber", "inhaberin")
_NO_NAME = frozenset(map(fold, ("unknown", "unnamed", "no name", "unbekannt", "ohne Namen", "n/a")))
# A word is generic in a trade if it is in this many different names, and this share of them.
_GENERIC_COUNT, _GENERIC_SHARE = 8, 0.03
_CHAIN_SHARE = 0.1
_GENERIC_WEIGHT = 0.1
_TYPO = 0.75
_MAX_WORDS, _MAX_LENGTH = 16, 200


class Name(NamedTuple):
    words: tuple[str, ...]
    """Folded, and with compounds such as "Löwenapotheke" taken apart."""
    core: tuple[str, ...]
    """The words that are not generic."""


class Vocabulary:
    """What is generic, from a short list and from the names at hand. A chain counts once."""

    def __init__(self, names: Iterable[str | None]) -> None:
        borne = Counter(names)
        spelt = {name: _words(name or "") for name in borne}
        different = set(spelt.values()) - {()}
        counts = Counter(word for words in different for word in set(words))
        often = max(_GENERIC_COUNT, _GENERIC_SHARE * len(different))
        # In a list of one chain's branches, its name is everywhere and is still a name.
        chain = max(_GENERIC_COUNT, _CHAIN_SHARE * borne.total())
        for word in (word for name in borne if borne[name] >= chain for word in spelt[name]):
            counts[word] = 1
        self._generic = _KINDS | {word for word, count in counts.items() if count >= often}
        self._counts = counts
        self._endings = tuple(
            sorted((w for w in self._generic if len(w) > 3), key=lambda w: (-len(w), w))
        )
        parts = {word: self._parts(word) for word in counts}
        self._rarest = math.log(max(len(different), 1000))
        self.names = {
            name: self._name([part for word in words for part in parts[word]])
            for name, words in spelt.items()
        }

    def _name(self, words: list[str]) -> Name:
        return Name(tuple(words), tuple(word for word in words if word not in self._generic))

    def _parts(self, word: str) -> tuple[str, ...]:
        if word not in self._generic and word.endswith(self._endings):
            ending = next(ending for ending in self._endings if word.endswith(ending))
            if len(word) - len(ending) > 2:
                return *self._parts(word.removesuffix(ending)), ending
        return (word,)

    def _weight(self, word: str) -> float:
        """1 for a word that few names have, less for a common one or a short one."""
        if word in self._generic:
            return _GENERIC_WEIGHT
        rarity = 1 - math.log(max(1, self._counts[word] / 4)) / self._rarest
        return rarity * (1 if len(word) > 2 or word.isdigit() or not word.isascii() else 0.5)

    def likeness(self, a: Name, b: Name) -> float:
        """1 for the same words, 0 for names that cannot be one place's."""
        if a.words == b.words:
            return 1
        a, b = self._unglued(a, b), self._unglued(b, a)
        spellings = [("".join(order(a.words)), "".join(order(b.words))) for order in (list, sorted)]
        edits = min(OSA.distance(*pair) for pair in spellings)
        if not edits:
            return 1
        if _numbers_differ(a, b):
            return 0
        shared, only_a, only_b = self._align(a.words, b.words)
        own_a, own_b = (sum(w not in self._generic for w in only) for only in (only_a, only_b))
        one_typo = _TYPO * (edits == 1 and len(spellings[0][0]) > 7)
        if not a.core or not b.core:
            # "Döner" is not "Efes Döner", but "Dönre Haus" is "Döner Haus".
            if own_a or own_b:
                return one_typo
            return _TYPO * bool(shared and not (only_a and only_b))
        cores = _spelt_alike("".join(a.core), "".join(b.core))
        if cores == 1:
            return 0.85 if only_a and only_b else 0.95
        if own_a == len(a.core) or own_b == len(b.core):
            return max(0.95 * cores, one_typo)
        # Words that one name merely adds cost little; words that contradict each other cost much.
        less, more = sorted(sum(map(self._weight, only)) for only in (only_a, only_b))
        return max(0.95 * cores, 0.95 * shared / (shared + 2 * less + 0.3 * (more - less)))

    def _unglued(self, name: Name, other: Name) -> Name:
        """The word "TheHarbour" beside "Harbour" is two; "Sunshine" beside "Sun" is one."""
        words: list[str] = []
        for word in name.words:
            cuts = (
                (known, rest)
                for known in other.words
                if len(known) > 1 and known in word and word not in other.words
                for rest in (word.removeprefix(known), word.removesuffix(known))
                if rest in other.words or rest in self._generic or rest in _FILLERS
            )
            words += next(cuts, [word])
        if len(words) == len(name.words):
            return name
        return self._name([word for word in words if word not in _FILLERS])

    def _align(self, a: tuple[str, ...], b: tuple[str, ...]) -> tuple[float, list[str], list[str]]:
        """The weight of the words that both have, allowing for typos, and what is left of each."""
        only_a, only_b = [w for w in a if w not in b], [w for w in b if w not in a]
        shared = sum(self._weight(word) for word in a if word in b)
        for word in only_a[:]:
            for other in only_b:
                if alike := _spelt_alike(word, other):
                    shared += alike * min(self._weight(word), self._weight(other))
                    only_a.remove(word)
                    only_b.remove(other)
                    break
        return shared, only_a, only_b


def _words(name: str) -> tuple[str, ...]:
    words = words_of(name[:_MAX_LENGTH].replace("e.K", "eK").replace("e.V", "eV"))[:_MAX_WORDS]
    if " ".join(words) in _NO_NAME:
        return ()
    # Registers add the owner: "Efes Döner Inh. Ali Kaya".
    words = words[:1] + list(takewhile(lambda word: word not in _OWNER, words[1:]))
    return tuple([word for word in words if word not in _FILLERS] or words)


def _numbers_differ(a: Name, b: Name) -> bool:
    """The shops "Saray 1" and "Saray 2" are two, though they differ by no more than a typo."""
    ours, theirs = ({word for word in name.words if word.isdigit()} for name in (a, b))
    return bool(ours - theirs and theirs - ours)


def _spelt_alike(a: str, b: str) -> float:
    """The share of letters that agree, or 0 if more differ than typos explain."""
    if a == b:
        return 1
    length = max(len(a), len(b))
    allowed = 0 if length < 4 else 1 if length < 9 else 2
    edits = OSA.distance(a, b, score_cutoff=allowed)
    return 1 - edits / length if edits <= allowed else 0
