"""Tells the plain meat döner in bread from the many dishes that are named much like it."""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum
from itertools import filterfalse

from placescout_common.folding import words_of
from placescout_websites.reading.parsed import Item
from placescout_websites.reading.sections import SEPARATOR


class Fit(IntEnum):
    """How sure it is that an item is the dish. Only the best fit on a menu counts."""

    PLAIN = 0
    LIKELY = 1


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


# The patterns are for folded words: lower case, and "o" for both "ö" and "oe".
DOENER = _any_of(r"donn?er(?!stag) ke[bp]a[bp]+s? drehspiess(?:es)? dreh?spies+ fleischspiess")
BREAD = _any_of(
    r"""(?:fladen|pide|pita|taschen)?brot(?:chen)? fladen (?:brot|teig|fladenbrot)?taschen?
    sandwich(?:es|s)? bread pitt?a pan ekmek arasi"""
)
MEAT = _any_of(
    r"""(?:kalbs?|hahnchen|huhn(?:er|chen)?|puten?|rind(?:er|s)?|lamm|geflugel|truthahn|hack)(?:fleisch)?
    fleisch chicken beef veal lamb meat tavuk et dana kuzu pollo poulet ternera gemischt(?:er)?
    mix(?:ed|to)?"""
)
CLASSIC = _any_of(
    r"""normal(?:er|e)? norm klassi(?:sch(?:er|e)?|k(?:er)?) classico? clasico standard original
    regular einfach(?:er)? mittel medium komplett"""
)
EMPTY = _any_of(
    r"""im in vom von der das die unsere? oder o und u nach art wahl de en the or s ca g gr \d+g?
    gerichte speisen abholung"""
)
OTHER_DISH = _any_of(
    r"""durum yufka wrap roll lahma pizz calzone ^pide[ns]?$ teller platte plate plato box tute pomm
    frit fries chips reis$ bulgur nudel pasta spaghetti auflauf uberback gratin pfanne burger
    baguette toast bowl suppe ^salate?$ iskender adana urfa beyti ^s[ih]+sh?$ kofte sucuk wurst
    schnitzel nugget gyros s[c]?hawarma portion beilage borek gozleme kumpir taco ^grill
    spiesse$ snackbox becher schale topf sosse sauce dip lavas sarma ^seelen?$ schnecke
    croqu croissant panini omelett kartoffel potato crepe ^dog$ hotdog sushi pilav tabak porsiyon
    sofra ^kg$ gutschein"""
)
VARIANT = _any_of(
    r"""^vegg?[aeiy] falafel hall?o?umi seitan tofu soja fleischlos planted sebze kase cheese
    queso feta gouda mozzarella peynir menu kombi combo getrank cola ayran drink extra doppel
    double ^mehr$ ^nur$ ^ohne$ ^pur$ ^solo$ spe[zc]ial de?luxe hawaii ananas mexi ^ei$
    liefer zutat topping"""
)
SMALL = _any_of(
    r"^kl$ ^klein mini kinder kid child schuler student junior baby halbe small kucuk"
    r" peque ^s$ bambin yarim cocuk ogrenci happen"
)
LARGE = _any_of(
    r"^gr$ ^gross ^x*l$ jumbo mega maxi ^big super king riese gigant monster large"
    r" grande buyuk famil party"
)
OFFER = _any_of(
    r"""angebot aktion offer ^deal spar mittag happy eroffnung catering tages mittwoch rabatt
    ^(?!tag$)\w*tags?$"""
)
PIZZAS = _any_of(
    r"""marg[h]?[ae]rit salami fungh?i hawaii tonno prosciutto schinken quattro diavol spinaci
    capricciosa vegetaria$ napoli thunfisch$ spinat$ sucuk$ mista frutti"""
)
SAYS_NOTHING = _any_of(
    r"spe[zc]ial(?:it|s$) ^grill ^(?:haupt)?menu$ ^mehr$ getrank drink ^s$ lieferkarte"
)
"""In a heading, these are no reason to doubt a döner below it."""
WITH = re.compile(r"\b(?:mit|with|con|inkl|plus|dazu)\b|\bm\.|[+(,:]| [-–] ")
ALTERNATIVES = re.compile(r"/|\boder\b")
SEVERAL = re.compile(r"[2-9]\d? ?(?:x|er)?\b(?!')")
SHOP = re.compile(r"haus\b|house\b|imbiss\b|restaurant|bistro|willkommen")
TRIMMINGS = re.compile(r"\w*(?:salat|sosse|sauce|gemuse)\w*|dips?")
COOKED = re.compile(r"(?:frisch )?vom (?:grill|spiess)\b")
PARTS = re.compile(r"&|,|/|·|\||\+|\bund\b|\band\b|\by\b")
LOWEST, HIGHEST = 2.5, 20
"""Outside these euros it is a misreading, or a plate."""
HIGHEST_KEBAB = 11


def is_doener(dish: str) -> bool:
    return all(DOENER.fullmatch(word) for word in words_of(dish))


def fit(item: Item) -> Fit | None:
    """Leaves the size aside, which is judged among the items that fit."""
    if item.currency == "EUR" and not LOWEST <= item.price <= HIGHEST:
        return None
    head, *rest = WITH.split(COOKED.sub("", _folded(item.name)), maxsplit=1)
    head, *others = ALTERNATIVES.split(head)
    if not _has(DOENER, _words(head)) or not all(OTHER_DISH.search(o.strip()) for o in others):
        head = " ".join([head, *others])
    named = [word for word in _words(head) if not is_size(word)]
    added = _words(" ".join([*rest, _folded(item.size or "")]))
    if _has(MEAT, named) and item.size and is_doener(item.size):
        named += added  # A table with a row for each meat and a column for each dish.
    words = named + [word for word in added if not TRIMMINGS.fullmatch(word)]
    if any(map(_rules_out, words)) or SEVERAL.match(head):
        return None
    headings = [_folded(heading) for heading in (item.section or "").split(SEPARATOR)]
    best = _best_below(headings, in_bread=_has(BREAD, words) and _has(DOENER, words))
    if best is None:
        return None
    if any("gemuse" in word for word in added) and not _has(MEAT, words):
        best = Fit.LIKELY  # The vegetables may be there instead of the meat.
    heading = _words(headings[-1])
    if _has(DOENER, named):
        found = _fit_by_name(item, named, words, heading)
    elif _has(DOENER, words + _words(" ".join(headings))):
        found = _fit_by_heading(named, words, heading, is_filled=bool(rest))
    else:
        return None
    return None if found is None else max(found, best)


def _fit_by_name(item: Item, named: list[str], words: list[str], heading: list[str]) -> Fit | None:
    in_bread = _has(BREAD, words)
    unknown = [word for word in named if not _is_plain(word)]
    if "gemuse" in unknown and "doner" in named and not _has(MEAT, words):
        return None  # A "Gemüsekebap" has chicken, a "Gemüsedöner" often none.
    if "fleisch" in named and not in_bread and not _has(BREAD, heading):
        return None
    if "doner" not in named and not in_bread:
        # Kebab is also the name of many a plate from the grill.
        is_from_the_spit = {"doner", "gemuse", "drehspiess"} & {*named, *heading}
        if item.price > HIGHEST_KEBAB or (unknown and not is_from_the_spit):
            return None
    return Fit.LIKELY if unknown else Fit.PLAIN


def _fit_by_heading(
    named: list[str], words: list[str], heading: list[str], *, is_filled: bool
) -> Fit | None:
    only_doener = bool(heading) and all(map(_is_plain, heading))
    if named in (["brot"], ["fladenbrot"], ["tasche"]) and not _has(DOENER, words):
        if is_filled and not _has(MEAT, words):
            return None  # "Fladenbrot mit Salat" has no meat in it.
        if not is_filled and named != ["tasche"]:
            return Fit.LIKELY  # It may be the bread alone.
    if named == ["fleisch"] and not _has(BREAD, words + heading):
        return None
    if all(map(_is_plain, named)) and (only_doener or _has(BREAD, words)):
        return Fit.PLAIN
    return Fit.LIKELY if only_doener and _has(CLASSIC, named) else None


def is_a_topping(item: Item, neighbours: Iterable[Item]) -> bool:
    """A "Döner" between "Funghi" and "Hawaii" is a pizza, whatever became of the heading."""
    section = _words(_folded(item.section or ""))
    if _has(BREAD, _words(_folded(item.name))) or (
        _has(DOENER, section) and "pizza" not in section
    ):
        return False
    names = {_folded(other.name) for other in neighbours if other.section == item.section}
    return sum(bool(PIZZAS.match(name)) for name in names) > 1


def is_size(word: str) -> bool:
    return bool(SMALL.search(word) or LARGE.search(word))


def _folded(text: str) -> str:
    """Döner, DOENER and Doner are equal. Unlike `fold`, it keeps the punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return re.sub(r"(?<=[aou])e", "", "".join(c for c in letters if not unicodedata.combining(c)))


def _words(text: str) -> list[str]:
    """Takes compounds such as "Kalbsdönertasche" apart."""
    return re.findall(r"[a-z]+|\d+g?", DOENER.sub(r" \g<0> ", re.sub(r"['’´`]s\b", "", text)))


def _has(kind: re.Pattern[str], words: list[str]) -> bool:
    return any(map(kind.fullmatch, words))


def _is_plain(word: str) -> bool:
    return any(kind.fullmatch(word) for kind in (DOENER, BREAD, MEAT, CLASSIC, EMPTY))


def _rules_out(word: str) -> bool:
    return not _is_plain(word) and any(kind.search(word) for kind in (OTHER_DISH, VARIANT, OFFER))


def _best_below(headings: list[str], *, in_bread: bool) -> Fit | None:
    """ "Döner & Dürüm" may hold it. "Döner-Teller", "Pizza" and "Angebote" do not."""
    if any(OFFER.search(word) for heading in headings for word in _words(heading)):
        return None
    # "Specials" heads the ordinary dishes in one shop and the bargains in the next.
    best = Fit.LIKELY if "specials" in headings[-1] else Fit.PLAIN
    for heading in filterfalse(SHOP.search, reversed(headings)):
        parts = [_words(part) for part in PARTS.split(heading.partition(" mit ")[0])]
        against = [
            [w for w in words if (_rules_out(w) or SMALL.search(w)) and not SAYS_NOTHING.search(w)]
            for words in parts
        ]
        if any(
            (_has(DOENER, words) or _has(BREAD, words)) and not found
            for words, found in zip(parts, against, strict=True)
        ):
            return best
        if found := [word for words in against for word in words]:
            if not all(OTHER_DISH.search(word) for word in found):
                return None
            if in_bread:
                return best
            return None if all(against) else Fit.LIKELY
    return best
