"""What the words of a menu mean: sizes, codes, descriptions, and what is no dish."""

import re


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE | re.IGNORECASE)


MEASURE = r"""(?: (?:ca\.\ ?)? [ø⌀∅]?\ ?\d{1,4}(?:[,.]\d{1,3})?(?:\ ?(?:cm)?\ ?[x×/]\ ?\d{1,3})?\ ?
                  (?:cm|ml|cl|dl|ltr|liter|l|kg|gr|g|oz|")(?![^\W\d]|-)\.?(?:\ ?[ø⌀∅])?
                | [ø⌀∅]\ ?\d\d | 0[,.]\d\d?(?![\d,]) )"""
SIZE_WORD = r"""(?: klein(?:e[rs]?)? | mittel | normal(?:e[rs]?)? | gro(?:ß|ss)(?:e[rs]?)?
    | kl\.? | gr\.?
    | norm\. | mini | midi | maxi | jumbo | mega | x{1,3}l | familien?(?:-?pizza)? | family
    | party(?:-?pizza|blech)? | single | standard | small | medium | large | regular | big | grande
    | pequeñ[oa] | median[oa] | piccol[ao] | (?:als\ |im\ )?menü | einzeln
    | küçük | büyük | orta )"""
VESSEL = r"""(?: glass? | flasche | fl\. | dose | tasse | kännchen | karaffe | becher | pott
    | portion | \d{1,2}\ ?(?:stück|stk\.?|st\.|er|pcs\.?|uds\.?) | stück | stk\.? )"""
ONE_SIZE = rf"(?:{MEASURE}|(?:{SIZE_WORD}|{VESSEL})(?![^\W\d]))"
SIZE = _pattern(rf"(?:\(?{ONE_SIZE}\)?[ ,:–-]{{0,3}}){{1,3}}|(?-i:[SML])")
MAY_BE_SIZES = _pattern(rf"\(?(?:{ONE_SIZE}|[sml]\b|preis|price|€)")
NEXT_SIZE = _pattern(rf"(?<![\w,.])(?:{SIZE_WORD}(?![^\W\d])(?:\ \(?{MEASURE}\)?)?|{MEASURE})")
LAST_SIZE = _pattern(rf"(?<=[ ,:(])(?:\(?{ONE_SIZE}\)?\ ?){{1,2}}$")
LAST_SIZES = _pattern(rf"\ \(?{ONE_SIZE}(?:\ ?[/|]\ ?{ONE_SIZE}){{1,4}}\)?$")
LAST_MEASURE = _pattern(rf"(?<![\d,.])(?<!/)\(?{MEASURE}\)?$")
FIRST_MEASURE = _pattern(rf"{MEASURE}(?=\ )")

CODE = r"(?:[1-9]\d?[a-k]?|[a-z]\d?)"
CODES = _pattern(rf"[(\[]?\ ?{CODE}(?:[ ,.+*/;)]{{1,3}}{CODE}){{0,20}}[ ,.)\]]{{0,2}}")
CLOCK = re.compile(r"[012]?\d\.[0-5]\d")
CODES_IN_NAME = _pattern(
    rf"""\ ?[(\[]\ ?{CODE}(?:[ ,.+/;]{{1,3}}{CODE}){{0,20}}[ ,]?[)\]]
    | (?:(?<=[^\W\d]{{3}})\ ?(?=\d)|\ ){CODE}(?:\ ?,\ ?{CODE}){{1,20}}(?=$|\ (?!l\b|cl\b|cm\b|%))
    | (?<=[^\W\d]{{3}})\d\d?\)?(?=$|\ ) | \*[\d+*,]* | [⁰¹²³⁴-⁹ᵃ-ᶻ⁽][⁰¹²³⁴-⁹ᵃ-ᶻ⁾˒,]*"""
)
NUMBER = re.compile(
    r"(?:(?:Nr\.?|No\.|#) ?)?[A-Z]?\d{1,3} ?(?:[a-z]\b)?(?:[.):](?!\d)| ?[-–|·] |(?= )|$) ?"
    r"|[a-h]\) "
)
COUNTED = _pattern(r"stück|stk|st\.|x\ |(?-i:[a-zäöü])|(?:kugeln?|pizzen|jahreszeiten|käse)\b")
EDGES = " .…·•|:;,/\\_=~>→-–—"
LEADERS = re.compile(r"(?:[.…·_-] ?){3,}|…")
ORNAMENTS = re.compile("[\u2190-\u21ff\u2500-\u2bff\ue000-\uf8ff\ufe0f\u200d\U0001f000-\U0001faff]")
ONLY_WORDS = re.compile(r"(?:[A-Za-zÀ-ÿ]{2,}+[ ,.&/-]{0,3}+)*+")
LETTERS = re.compile(r"[^\W\d_]{2}")

FILLER = _pattern(
    r"""(?: (?:einzel)?preise?(?:\ in)? | prices? | nur | je | jetzt(?:\ nur)? | für
    | neu | new | top
    | tipp | hit | beliebt | bestseller | top.?seller | empfehlung | scharf | pikant | halal | oder
    | (?:jetzt\ |online\ )?bestellen | (?:in\ den|zum)\ warenkorb.* | hinzufügen | (?:aus)?wählen
    | .{0,30}\ (?:entdecken|ansehen|anzeigen)
    | add\ to\ cart | order(?:\ now)? | details | mehr(?:\ erfahren)? | (?:produkt)?infos? | euro?
    | (?:inkl|zzgl)\.?\ .{0,12}(?:mwst|pfand).* | (?:allergene|zusatzstoffe|enthält)\b.*
    | ca | (?:ca\.\ ?)?[\d,.]*\ ?(?:vol\.?\ ?%|%\ ?(?:vol\.?)?|kcal) )!?"""
)
OLD_PRICE = re.compile(r"statt (?:€ ?)?[\d,.-]+ ?€? ?")
LEAD_IN = _pattern(r"für|nur|je|jetzt|preis|zum|schon|only|for|à|neu|new|beliebt|bestseller")
STARTING_PRICE = frozenset({"ab", "from", "desde"})
GOES_ON = _pattern(
    r"(?:mit|m\.|im|in|als|ohne|und|dazu|auf|an|vom|wahlweise|with|con)(?:\ |(?<=\.))"
)
FILLING = _pattern(
    r"(?:hähnchen|huhn|hühner|chicken|kalbs?|lamm|puten?|rind|schweine?|ente|tofu)(?:fleisch)?"
)
SERVING = _pattern(r"döner|keba[bp]|dürüm|yufka|tasche|teller|box")
PICKED_UP = _pattern(r"abholung|abholpreis|vor\ ort")
FOR_ALL = _pattern(r"\b(?:je|jeweils|alle|jede[rs]?)\b")
FROM_OR_EACH = _pattern(rf"{FOR_ALL.pattern}|\bab\b")
JOINS = _pattern(r"\b(?:und|mit|oder|and|with|con|y)\b")
PRICE_HEADER = _pattern(r"\(?(?:\bin\ )?(?:€|\beuro?\b)\)?|\b(?:\w*preise?|prices?|betrag)\b")

DAY = r"(?:montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag|feiertag)[se]?"
CONDITION = _pattern(
    rf"""(?:nur\ )?für\ (?:schüler|studenten|kinder)\w*
    | (?:(?:jeden|nur|immer)\ (?:am\ )?)?{DAY}$ | ohne\ fleisch
    | (?:mit|inkl\.?)\ (?:[^,.]{{0,24}}\ )?(?:getränk|softdrink)$"""
)
"""How a note begins that makes a dish another than its name says, or its price not the usual."""
NO_DISH = _pattern(
    rf"""mindest | bestellwert | liefer(?:ung|kost|geb|pausch|zone|zuschl|preis|service) | versand
    | anfahrt | \bumkreis | \d\ ?km\b | \b\d{{5}}\b | gebühr | ^\w{{0,9}}pfand | aufpreis | zuschlag
    | aufschlag | summe\b | ^gesamt(?:preis|betrag)?$ | \b(?:sub)?total$ | warenkorb | gutschein
    | rabatt | trinkgeld | öffnungszeit | geöffnet | ^tel(?:efon)?\b | ^fax\b | bewertung
    | \bsterne\b | \brating | \bmwst | stammkapital | kostenlos | frei\ haus
    | (?<!vor)bestellung | kartenzahl | (?:inner|au(?:ß|ss)er)orts | \?$
    | ^preis(?:klasse|spanne|niveau|\ pro\ person)
    | (?:einzel|doppel|bett)zimmer | übernachtung | eintritt | stundenlohn | verpackung
    | \bdelivery\b | minimum\ order | ^(?:{DAY}|mo|di|mi|do|fr|sa|so|täglich|bis|und|[\W\d])+$"""
)
PROSE = _pattern(
    r"""\b(?:wir|sie|du|ihr|ich|kostet|kosten|beträgt|ist|sind|gibt|erhalten|we|you)\b(?!'|’)
    | \buhr$"""
)
DELIVERY = _pattern(r"liefer[^›]*$")
NO_DISHES_BELOW = _pattern(
    r"(?:mindestbestell|liefer(?:geb|kost|zone)|gutschein|zimmerpreis)[^›]*$"
)
COLUMN_LABEL = _pattern(
    r"item|name|artikel|gerichte?|bezeichnung|beschreibung|zutaten|nr|größe|\D*€\D*"
)
NO_SECTION = _pattern(
    r"(?:unsere?\ |die\ |our\ )?(?:speise(?:karte|n)|men[uü](?:karte)?|karte|preisliste|gerichte?)"
    r"|unser\ (?:speisen?)?angebot"
)


def tidy(text: str) -> str:
    """Without codes for additives, dot leaders, emoji and stray punctuation."""
    if not ONLY_WORDS.fullmatch(text):
        text = LEADERS.sub(" ", ORNAMENTS.sub("", CODES_IN_NAME.sub("", text)))
    text = " ".join(text.split()).lstrip(f"{EDGES})]").rstrip(f"{EDGES}([")
    return text[1:-1] if text[:1] + text[-1:] == "()" and text.count("(") == 1 else text


def without_number(text: str) -> tuple[str, bool]:
    """Takes the 12 off "12. Döner", but not off "12 Nuggets" if it says that it counts them."""
    number = NUMBER.match(text)
    if number is None or FIRST_MEASURE.match(text):
        return text, False
    if number[0].strip().isdigit() and COUNTED.match(text, number.end()):
        return text, False
    return text[number.end() :], True


def without_lead_in(text: str) -> tuple[str, str | None]:
    """Takes "jetzt nur" or "statt 9 €" off the end. Also gives the "ab" of a starting price."""
    words, starting = OLD_PRICE.sub("", text).split(), None
    while words:
        if (last := words[-1].lower().rstrip(":")) in STARTING_PRICE:
            starting = last
        elif not LEAD_IN.fullmatch(last):
            break
        words.pop()
    return " ".join(words).rstrip(EDGES), starting


def sizes_in(text: str) -> list[str]:
    """The sizes of a text that names nothing else, such as "klein / groß"."""
    sizes = NEXT_SIZE.findall(text)
    if len(sizes) > 1 and not LETTERS.search(NEXT_SIZE.sub("", text)):
        return sizes
    return [text] if SIZE.fullmatch(text) else []
