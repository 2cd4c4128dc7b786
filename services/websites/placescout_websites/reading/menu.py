"""Makes items and blocks of text from a document's runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from placescout_websites.reading import wording
from placescout_websites.reading.entries import (
    MOST_FIGURES,
    MOST_SIZES,
    Entry,
    Styles,
    find_entries,
)
from placescout_websites.reading.parsed import Item
from placescout_websites.reading.prices import may_have_prices
from placescout_websites.reading.runs import Run
from placescout_websites.reading.sections import Sections
from placescout_websites.reading.sizes import Columns, sizes_of
from placescout_websites.reading.tokens import LONGEST_NAME, Kind, Token, tokenize

DEFAULT_CURRENCY = "EUR"
LONGEST_QUALIFIER = 16
LONGEST_ADDITION = 32
LONGEST_SENTENCE = 70
WORDS_OF_A_KIND = 6
LINES_BELOW = 2


@dataclass(slots=True)
class Dish:
    items: list[Item]
    description: str
    first_line: int
    last_line: int


def read_menu(runs: Sequence[Run]) -> tuple[list[str], list[Item]]:
    """The blocks and the items."""
    lines = {
        line: " ".join([run.text for run in group])
        for line, group in groupby(runs, key=lambda run: run.line)
    }
    if not may_have_prices("\n".join(lines.values())) and not any(r.look.is_price for r in runs):
        return list(lines.values()), []
    dishes = list(_dishes(tokenize(runs)))
    items = _told_apart(dishes)
    return _blocks(lines, dishes), items


def _dishes(tokens: list[Token]) -> Iterator[Dish]:
    signs = Counter(token.currency for token in tokens if token.currency)
    currency = max(signs, key=signs.__getitem__, default=DEFAULT_CURRENCY)
    entries, styles = find_entries(tokens)
    sections, columns = Sections(entries, styles.of_sections), Columns()
    base = heading = None
    for entry, following in zip(entries, [*entries[1:], None], strict=False):
        if is_first := sections.advance(entry):
            base = heading = sections.innermost
        if (
            entry.name is None
            or len(entry.figures) > MOST_FIGURES
            or len(entry.prices) > MOST_SIZES
        ):
            continue
        columns.advance(entry, opens_section=is_first)
        name, details = _full_name(entry, entry.name)
        if _is_no_dish(name, entry.name, entry, styles):
            continue
        if listed := _priced_alike(entry, following):
            yield from (_listed_dish(token, entry, name, currency) for token in listed)
            continue
        if heading and (wording.FILLING.fullmatch(name) or wording.PICKED_UP.fullmatch(name)):
            name = base = f"{heading} {name}"
        elif base and name[0].islower() and wording.GOES_ON.match(name):
            name = f"{base} {name}"
        else:
            base, heading = name, None
        name, sizes = sizes_of(entry, name, details, columns)
        section = sections.current
        if section and _states_terms(section, sizes):
            continue
        if (condition := _condition(entry)) and condition not in name:
            sizes = [f"{size} {condition}" if size else condition for size in sizes]
        if not any(token.kind is Kind.WORDS for token in details):
            details += _loose_description(entry, following, sections)
        lines = [token.run.line for token in (entry.name, *entry.figures, *details)]
        items = [
            Item(name, price.amount, price.currency or currency, size, section)
            for price, size in zip(entry.prices, sizes, strict=True)
        ]
        words = (token.text for token in details if token.kind is Kind.WORDS)
        yield Dish(items, next(words, ""), min(lines), max(lines))


def _is_no_dish(text: str, name: Token, entry: Entry, styles: Styles) -> bool:
    """A text that is set like the other dishes is one, even if it reads like a sentence."""
    if len(text) > LONGEST_NAME or wording.NO_DISH.search(text):
        return True
    price = entry.prices[0]
    is_listed = name.run.look.style in styles.of_names and name.run is not price.run
    return not (is_listed and price.currency) and wording.PROSE.search(text) is not None


def _states_terms(section: str, sizes: list[str | None]) -> bool:
    """Below "Lieferung", a price "from" is a minimum order, while others may be dishes."""
    is_minimum = sizes[0] in wording.STARTING_PRICE and wording.DELIVERY.search(section)
    return bool(is_minimum or wording.NO_DISHES_BELOW.search(section))


def _condition(entry: Entry) -> str | None:
    """A note on the card, such as "Nur für Schüler"."""
    for token in (*entry.before, *entry.after):
        is_note = token in entry.card and token is not entry.name
        if is_note and (found := wording.CONDITION.match(token.text)):
            return found[0]
    return None


def _priced_alike(entry: Entry, following: Entry | None) -> list[Token]:
    """The list below "Alle Pizzen 8 €", which has no prices of its own."""
    price, *more = entry.prices
    if more or not wording.FOR_ALL.search(price.run.text, 0, LONGEST_NAME):
        return []
    taken = following.card | {following.name} if following else set()
    listed = list(takewhile(lambda t: t not in taken and _is_list_item(t), entry.following))
    return listed if len(listed) > 1 else []


def _is_list_item(token: Token) -> bool:
    is_short = token.kind is Kind.WORDS and len(token.text) <= LONGEST_ADDITION
    return is_short and token.run.look.style.startswith("li.")


def _listed_dish(name: Token, entry: Entry, section: str, currency: str) -> Dish:
    [price] = entry.prices
    item = Item(name.text, price.amount, price.currency or currency, None, section)
    return Dish([item], "", price.run.line, name.run.line)


def _full_name(entry: Entry, name: Token) -> tuple[str, list[Token]]:
    """A name often goes on in lighter type: "**Döner** im Brot". Also gives what follows it."""
    around = [*entry.before, *entry.after]
    details = around[around.index(name) + 1 :]
    if details and (more := details[0]).kind is Kind.WORDS:
        if more.run.line == name.run.line:
            belongs = (more in entry.before) == (name in entry.before) and _goes_on(name, more)
        else:
            belongs = more in entry.card and _is_wrapped(name, more)
        if belongs:
            return f"{name.text} {more.text}", details[1:]
    return name.text, details


def _is_wrapped(name: Token, more: Token) -> bool:
    look, text = more.run.look, more.text
    is_short = len(text) <= LONGEST_ADDITION and "," not in text
    is_next = more.run.line == name.run.line + 1 and not more.numbered
    return look.style == name.run.look.style and look.emphasis >= 2 and is_next and is_short


def _goes_on(name: Token, more: Token) -> bool:
    text, emphasis = more.text, more.run.look.emphasis
    columns = name.run.column, more.run.column
    in_next_cell = all(isinstance(column, int) for column in columns) and len(set(columns)) > 1
    if emphasis <= -3:
        return False
    if text[0].islower() or wording.GOES_ON.match(text):
        is_one_sentence = emphasis >= 0 and not in_next_cell
        return len(text) <= (LONGEST_SENTENCE if is_one_sentence else LONGEST_ADDITION)
    return not in_next_cell and len(text) <= LONGEST_QUALIFIER and "," not in text


def _loose_description(entry: Entry, following: Entry | None, sections: Sections) -> list[Token]:
    """The lines below a dish that no markup ties to it."""
    next_name = following.name if following else None
    below = entry.below[:LINES_BELOW]
    return list(takewhile(lambda t: t is not next_name and not sections.is_heading(t), below))


def _told_apart(dishes: list[Dish]) -> list[Item]:
    """Dishes of one name and section differ by their descriptions. Repeats are left out."""
    namesakes: defaultdict[tuple[str, str | None], list[Dish]] = defaultdict(list)
    for dish in dishes:
        namesakes[dish.items[0].name, dish.items[0].section].append(dish)
    for group in namesakes.values():
        if len({dish.description for dish in group}) > 1 < len({d.items[0].price for d in group}):
            shared = set.intersection(*(set(dish.description.split()) for dish in group))
            for dish in group:
                dish.items = [_with_kind(item, dish.description, shared) for item in dish.items]
    return list(dict.fromkeys(item for dish in dishes for item in dish.items))


def _with_kind(item: Item, description: str, shared: set[str]) -> Item:
    if wording.GOES_ON.match(description):
        return replace(item, name=f"{item.name} {description}"[:LONGEST_NAME])
    own = [word for word in description.split() if word not in shared][:WORDS_OF_A_KIND]
    return replace(item, size=wording.tidy(" ".join([*own, item.size or ""])) or None)


def _blocks(lines: dict[int, str], dishes: list[Dish]) -> list[str]:
    ends: dict[int, int] = {}
    for dish in dishes:
        ends[dish.first_line] = max(dish.last_line, ends.get(dish.first_line, 0))
    blocks: list[list[str]] = []
    end = -1
    for line, text in lines.items():
        if line > end:
            blocks.append([])
        blocks[-1].append(text)
        end = max(end, ends.get(line, line))
    return [" ".join(block) for block in blocks]
