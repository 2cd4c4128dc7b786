"""How well the search finds passages of real sites, and how fast among very many. Linux only.

The queries are model-labelled: a passage answers one if its pattern occurs in the passage.
"""

import argparse
import asyncio
import gc
import mimetypes
import random
import re
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from benchmarks.samples import Table
from placescout_catalog.passages.matching import Meaning
from placescout_catalog.passages.search import find_passages
from placescout_catalog.passages.writing import write_page
from placescout_catalog.read_model.readers import MAPPED_BYTES
from placescout_catalog.read_model.writing import write_place
from placescout_catalog.selection import Selection
from placescout_common.embedding import encoder
from placescout_common.embedding.model import TextModel
from placescout_common.embedding.vectors import pieces_of, read_vectors
from placescout_websites.delta import chunks_of
from placescout_websites.reading import Unreadable, open_reader
from tests.pages import TEXT_MODEL_FOLDER, make_page, new_index
from tests.places import FIRST_SEEN, make_place, varied_places
from tests.rig import SAMPLE_DATA

QUERIES = {
    "German words": {
        "Falafel": "falafel",
        "Döner": "d(ö|oe?)ner",
        "lahmacun": "lac?hmacun",
        "Maultaschen": "maultasche",
        "suppe": "suppe",
        "Schnitzel mit Pommes": "(?s)schnitzel.*pommes|pommes.*schnitzel",
        "vegane Gerichte": "vegan",
        "halal": "h[ae]lal",
        "Kuchen": "kuchen|torte",
        "Wer verkauft Ayran?": "ayran",
    },
    "German, in other words": {
        "fleischlos essen": "veg[ae]t?[an]|fleischlos",
        "Nachtisch": "dessert|nachtisch|nachspeise|baklava|tiramisu|süßes|sticky rice|postre",
        "Partyservice": "catering|buffet-service|partyservice",
        "draußen sitzen": "im freien|außen|terrasse|garten",
        "Meeresfrüchte": "meeresfr|garnele|scampi|krabben|shrimp|frutti di mare|calamar|muschel",
        "Saal für eine Hochzeit": "hochzeit|räumlichkeit|raum mieten|nebenzimmer",
        "mit EC-Karte bezahlen": "kartenzahlung|ec-karte|kreditkarte|girocard",
        "Ermäßigung für Studenten": "schüler|student",
    },
    "English": {
        "chickpeas": "kichererbs|hummus|falafel",
        "lentil soup": "linsensuppe|mercimek",
        "breakfast": "frühst[üu]ck",
        "tuna pizza": "(?s)pizza.*(thunfisch|tonno)|tonno",
        "opening hours": "öffnungszeit|geöffnet",
        "homemade bread": (
            "brot.*(gebacken|hausgemacht|rezeptur)|(backen|eigenes|hausgemacht).*brot"
        ),
        "red wine": "rotwein|merlot|trollinger|chianti|primitivo|lambrusco|burgunder",
        "french fries": "pommes|patatas|fries",
        "family business": "familienbetrieb|familientradition|familiär",
        "where can I get spicy noodles": "nudel.*(scharf|chili)|(scharf|chili).*nudel|arrabb?iata",
    },
}
NONSENSE = [
    "qwrtzp",
    "xkcd vbnm",
    "zzzzzz",
    "lorem ipsum dolor",
    "Zahnarzt",
    "Winterreifen wechseln",
    "mortgage rates",
    "quantum field theory",
    "Steuererklärung",
    "bicycle repair",
]
WAYS = "full text", "embeddings", "both"
SHOWN = 5
PASSAGES_A_SHOP = 20
MOST_MILLISECONDS = {100_000: 100, 1_000_000: 500}


async def real_passages():
    sites = {}
    async with open_reader() as reader:
        for path in sorted((SAMPLE_DATA / "sites").glob("*/**/*")):
            if path.suffix in (".html", ".pdf"):
                site, kind = path.relative_to(SAMPLE_DATA).parts[1], mimetypes.guess_type(path)[0]
                try:
                    parsed = await reader.read(path.read_bytes(), kind, f"http://{site}.test/")
                except Unreadable:
                    continue
                sites.setdefault(site, []).extend(chunks_of(parsed.blocks))
    return sites


def store(db, place, texts, vectors):
    page = make_page(
        place.id, *texts, place_id=place.id, vectors=vectors, profile=TextModel.profile
    )
    document, start = page.model_dump(mode="json"), time.process_time()
    write_page(db, page.id, document)
    return time.process_time() - start


def search(db, way, query, meanings, limit=20, **filters):
    selection = Selection(q=None if way == "embeddings" else query, **filters)
    meaning = None if way == "full text" else meanings[query]
    return find_passages(db, selection, meaning, FIRST_SEEN, limit).items


async def quality(db, sites, model, meanings):
    """Of the five right shops, or fewer, that could be first: how many are, by a right passage."""
    for site, texts in sites.items():
        write_place(db, site, make_place(site).model_dump(mode="json"))
        store(db, make_place(site), texts, await model.embed(texts))

    def judge(way, query, pattern):
        answer = re.compile(pattern, re.IGNORECASE).search
        shown = search(db, way, query, meanings, SHOWN)
        right = [bool(answer(finding.passage)) for finding in shown]
        possible = min(SHOWN, sum(any(map(answer, texts)) for texts in sites.values()))
        return right[:1] == [True], sum(right), possible, len(shown)

    table = Table("queries", "search", "first is right", "recall at 5", "precision at 5")
    for kind, queries in QUERIES.items():
        recalls = {}
        for way in WAYS:
            judged = (judge(way, *labelled) for labelled in queries.items())
            first, right, possible, shown = map(sum, zip(*judged, strict=True))
            recalls[way] = right / possible
            shares = f"{recalls[way]:.0%}", f"{right / max(1, shown):.0%}"
            met = way != "both" or recalls[way] >= max(recalls.values())
            table.row(kind, way, f"{first} of {len(queries)}", *shares, met=met)
    for way in WAYS:
        found = [query for query in NONSENSE if search(db, way, query, meanings)]
        table.row("nonsense", way, f"found something: {found or 'none'}", "", "", met=not found)
    return table


async def scale(sites, model, meanings, size, folder):
    """Passages are real pieces shuffled, each with a made-up name as real sites have their own."""
    texts = [piece for texts in sites.values() for text in texts for piece in pieces_of(text)]
    pieces, dice = list(zip(texts, await model.embed(texts), strict=True)), random.Random(0)
    places, writing = list(varied_places(size // PASSAGES_A_SHOP)), 0
    with new_index(folder / "catalog.sqlite") as db:
        db.execute(f"PRAGMA mmap_size = {MAPPED_BYTES}")
        for number, place in enumerate(places):
            drawn = [zip(*dice.sample(pieces, 3), strict=True) for _ in range(PASSAGES_A_SHOP)]
            passages = [("\n".join((*texts, place.name)), "".join(of)) for texts, of in drawn]
            write_place(db, place.id, place.model_dump(mode="json"))
            writing += store(db, place, *zip(*passages, strict=True))
            if number % 500 == 0:
                db.commit()
        db.commit()
        passages[0] = "Ayran 2,50 €", passages[0][1]
        change = store(db, places[-1], *zip(*passages, strict=True))

        table = Table(f"{size:,} passages", "result")
        table.row("indexing", f"{writing:.0f} CPU-s", met=True)
        table.row("a page with one changed passage", f"{1000 * change:.1f} ms", met=change < 0.05)
        table.row("file", f"{(folder / 'catalog.sqlite').stat().st_size / 1e6:,.0f} MB", met=True)
        gc.freeze()  # as the commands do
        nearby = {"near": f"{places[0].latitude},{places[0].longitude}", "radius": 5000}
        for way, filters in (("full text", {}), ("both", {}), ("both", nearby)):
            times = []
            for query in meanings:
                start = time.process_time()
                search(db, way, query, meanings, **filters)
                times.append(1000 * (time.process_time() - start))
            result = f"median {statistics.median(times):.0f}, slowest {max(times):.0f} CPU-ms"
            case = f"{way}, within 5 km" if filters else way
            table.row(case, result, met=max(times) < MOST_MILLISECONDS[size])
        tracemalloc.start()
        search(db, "both", "Döner", meanings)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        table.row("memory while a broad query runs", f"{peak:.0f} MB", met=peak < 100)
    return table


async def main(size, folder):
    sites, model = await real_passages(), TextModel(encoder.prepare(TEXT_MODEL_FOLDER))
    queries = [*(query for labelled in QUERIES.values() for query in labelled), *NONSENSE]
    meanings = {
        query: Meaning(model.profile, read_vectors(stored)[0])
        for query, stored in zip(queries, await model.embed(queries), strict=True)
    }
    print(f"{sum(map(len, sites.values()))} passages of {len(sites)} sites\n")
    with new_index() as db:
        table = await quality(db, sites, model, meanings)
    if size:
        print()
        table.missed |= (await scale(sites, model, meanings, size, folder)).missed
    table.exit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, choices=[0, *MOST_MILLISECONDS], default=100_000)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args().passages, Path(scratch)))
