"""Matches real points against altered copies, and times the reading and matching of long lists.

An argument sets the seed of the copies.
"""

import csv
import io
import math
import random
import sys
import time
import unicodedata
from collections import defaultdict

import xlsxwriter

from benchmarks.samples import PAIRS, Table, points_file
from placescout_addresses.matching import Spot, match
from placescout_addresses.reading import read_list
from placescout_common.box import METRES_PER_DEGREE

SEED = sys.argv[1] if len(sys.argv) > 1 else "1"
MISSING = 0.1
ROWS = 100_000
# The words that a second source adds to a name, or leaves out.
TRADE_WORDS = {
    "kebab": ["Döner", "Kebap", "Imbiss", "Grill", "Kebaphaus", "Pizza & Döner"],
    "hanoi": ["Nhà Hàng", "Quán", "Cafe", "Cà Phê", "Restaurant"],
    "melbourne": ["Store", "Shop", "Australia", "Melbourne", "Centre"],
    "": ["Restaurant", "Café", "Bistro", "Bar", "Kitchen"],
}
LEGAL_FORMS = ["GmbH", "e.K.", "UG (haftungsbeschränkt)", "& Co. KG", "Ltd.", "Pty Ltd", "Inc."]
SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa"})


def typo(name, dice):
    at = dice.randrange(len(name))
    letter = dice.choice("aeinrstlk")
    start, here, after, end = name[:at], name[at], name[at + 1 : at + 2], name[at + 2 :]
    changes = [after, here + here + after, letter + after, after + here]
    return start + dice.choice(changes) + end if len(name) > 4 else name


def respelled(name, trade_words, dice):
    """One to three of the ways in which two sources differ."""
    generic = {word.lower() for phrase in trade_words for word in phrase.split()}
    changes = [
        lambda: name.translate(SPELT_OUT),
        lambda: "".join(
            c for c in unicodedata.normalize("NFD", name) if not "\u0300" <= c <= "\u036f"
        ),
        lambda: dice.choice([str.upper, str.lower, str.title])(name),
        lambda: typo(name, dice),
        lambda: " ".join(dice.sample(name.split(), len(name.split()))),
        lambda: " ".join(dice.sample([name, dice.choice(trade_words)], 2)),
        lambda: " ".join(word for word in name.split() if word.lower() not in generic) or name,
        lambda: f"{name} {dice.choice(LEGAL_FORMS)}",
        lambda: name.replace("&", "und").replace("'", "").replace(" ", dice.choice(["", "-"]), 1),
    ]
    for change in dice.sample(changes, dice.randint(1, 3)) if name else ():
        name = change() or name
    return name


def moved(spot, metres, dice):
    """Any distance up to `metres` is as likely as any other."""
    degrees, angle = dice.uniform(0, metres) / METRES_PER_DEGREE, dice.uniform(0, math.tau)
    east = degrees * math.cos(angle) / math.cos(math.radians(spot.latitude))
    longitude = (spot.longitude + east + 180) % 360 - 180
    return spot._replace(latitude=spot.latitude + degrees * math.sin(angle), longitude=longitude)


def copy_of(spot, metres, trade_words, dice):
    return moved(spot, metres, dice)._replace(name=respelled(spot.name, trade_words, dice))


def accuracy(spots, metres, trade_words, dice):
    """Precision and recall over all places, and then over those with a name."""
    ours, theirs = ([n for n in range(len(spots)) if dice.random() > MISSING] for _ in range(2))
    dice.shuffle(theirs)
    copies = [copy_of(spots[n], metres, trade_words, dice) for n in theirs]
    pairs = [(ours[i], theirs[j]) for i, j in match([spots[n] for n in ours], copies)]
    figures = []
    for counts in (lambda _: True, lambda n: spots[n].name):
        found = [a == b for a, b in pairs if counts(a) or counts(b)]
        shared = sum(bool(counts(n)) for n in set(ours) & set(theirs))
        figures += sum(found) / len(found), sum(found) / shared
    return figures


def spots_of(data):
    return [Spot(row.name, row.latitude, row.longitude) for row in read_list(data, "list").rows]


def metres_apart(a, b):
    east = (a.longitude - b.longitude) * math.cos(math.radians(a.latitude))
    return math.hypot(a.latitude - b.latitude, east) * METRES_PER_DEGREE


def listed_once(spots):
    """The files hold some shops twice, and to pair one entry with the other is no mistake."""
    kept, by_name = [], defaultdict(list)
    for spot in spots:
        namesakes = by_name[spot.name] if spot.name else []
        if all(metres_apart(spot, other) > 25 for other in namesakes):
            namesakes.append(spot)
            kept.append(spot)
    return kept


def as_file(spots, form):
    rows = [("Name", "Straße", "Nr.", "PLZ", "Ort", "Breitengrad", "Längengrad")]
    rows += [
        (name, "Hauptstraße", n % 99, 70173, "Ulm", *at) for n, (name, *at) in enumerate(spots)
    ]
    if form == "CSV":
        csv.writer(text := io.StringIO(), delimiter=";").writerows(rows)
        return text.getvalue().encode()
    with xlsxwriter.Workbook(data := io.BytesIO(), {"strings_to_formulas": False}) as workbook:
        sheet = workbook.add_worksheet()
        for n, row in enumerate(rows):
            sheet.write_row(n, 0, row)
    return data.getvalue()


def long_lists(count, dice):
    """Each list, and the form of the file that holds its copy."""
    world = spots_of(points_file("World veggie").read_bytes())
    real = [*world, *(spot._replace(latitude=spot.latitude + 1) for spot in world)][:count]
    names = [spot.name for spot in real]
    side = math.sqrt(count) * 30 / METRES_PER_DEGREE

    def town(name, longitude):
        east = (longitude + dice.uniform(-side, side) / 2 + 180) % 360 - 180
        return Spot(name, dice.uniform(-17, -17 + side), east)

    yield "real points", real, "CSV"
    yield "real points", real, "XLSX"
    yield "a place every 30 m, across the antimeridian", [town(n, 180) for n in names], "CSV"
    yield "all with one name", [town("Efes Döner", 9) for _ in names], "CSV"
    yield "all on one point", [Spot(name, 48.7758, 9.1829) for name in names], "CSV"
    yield "one name on one point", [Spot("Efes Döner", 48.7758, 9.1829)] * count, "CSV"


def timings(count):
    dice = random.Random(SEED)
    for case, spots, form in long_lists(count, dice):
        data = as_file([copy_of(spot, 20, TRADE_WORDS[""], dice) for spot in spots], form)
        start = time.process_time()
        pairs = match(spots, spots_of(data))
        yield f"{case}, {form}", time.process_time() - start, len(pairs) / count


def main():
    header = ("points", "moved up to", "precision", "recall", "named: precision", "named: recall")
    matching = Table(*header)
    for file, name in {file: name for name, (file, _) in PAIRS.items()}.items():
        spots = listed_once(spots_of(points_file(name).read_bytes()))
        trade_words = next(words for trade, words in TRADE_WORDS.items() if trade in file)
        for metres in (20, 50, 100):
            figures = accuracy(spots, metres, trade_words, random.Random(f"{SEED} {file} {metres}"))
            met = figures[0] >= 0.98 and figures[1] >= 0.95
            matching.row(file, f"{metres} m", *(f"{figure:.1%}" for figure in figures), met=met)
    print()
    speed = Table("read and matched", f"{ROWS // 10:,} rows", f"{ROWS:,} rows", "paired")
    for (case, tenth, _), (_, seconds, share) in zip(
        timings(ROWS // 10), timings(ROWS), strict=True
    ):
        met = seconds <= 30 and seconds <= 20 * tenth
        speed.row(case, f"{tenth:.1f} s", f"{seconds:.1f} s", f"{share:.0%}", met=met)
    speed.missed |= matching.missed
    speed.exit()


if __name__ == "__main__":
    main()
