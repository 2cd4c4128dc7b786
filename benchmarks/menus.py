"""Scores the reading of menus against the model-labelled sample sites, or the ones named."""

import asyncio
import json
import re
import sys

from benchmarks.samples import Table
from placescout_common.folding import words_of
from placescout_websites.reading import Item, Unreadable, open_reader, reference_item
from tests.rig import SAMPLE_DATA

DOCUMENTS = re.compile(r"\.(?:html?|pdf)")


def is_found(label, items):
    """An item has the label's price, and the label's words in its name and size, with few more."""
    wanted = set(words_of(label["name"]))
    return any(
        item.price == label["price_eur"]
        and wanted <= set(words_of(f"{item.name} {item.size or ''}"))
        and len(words_of(item.name)) <= len(wanted) + 6
        for item in items
    )


async def read_folder(reader, folder):
    items = {}
    for path in sorted(path for path in folder.rglob("*") if DOCUMENTS.fullmatch(path.suffix)):
        name = path.relative_to(folder).as_posix()
        try:
            items[name] = (
                await reader.read(path.read_bytes(), None, f"http://shop.test/{name}")
            ).items
        except Unreadable as error:
            print(f"{path}: {error}", file=sys.stderr)
    return items


async def score(folders):
    found = labelled = right = priced = wrong = 0
    async with open_reader() as reader:
        for folder in folders:
            labels = json.loads((folder / "labels.json").read_text("utf-8"))
            pages = await read_folder(reader, folder)
            missed = [x for x in labels["items"] if not is_found(x, pages.get(labels["page"], []))]
            labelled += len(labels["items"])
            found += len(labels["items"]) - len(missed)
            reference = reference_item([item for page in pages.values() for item in page], "Döner")
            price = reference.price if isinstance(reference, Item) else None
            expected = labels["standard_doener_eur"]
            priced += expected is not None
            right += expected is not None and price == expected
            wrong += price is not None and price != expected
            for label in missed:
                print(f"{folder.name}: missed {label}", file=sys.stderr)
            if price != expected:
                print(f"{folder.name}: {reference!r} for {expected}", file=sys.stderr)
    table = Table("measure", "result")
    table.row(
        "labelled items with the right price", f"{found} of {labelled}", met=found >= 0.9 * labelled
    )
    table.row("right reference prices", f"{right} of {priced}", met=right >= 0.9 * priced)
    table.row(
        "wrong reference prices", f"{wrong} in {len(folders)} shops", met=wrong <= 0.05 * priced
    )
    return table


if __name__ == "__main__":
    sites = sorted(path.parent for path in (SAMPLE_DATA / "sites").glob("*/labels.json"))
    if not sites:
        sys.exit(f"There is no sample data in {SAMPLE_DATA}. Set PLACESCOUT_SAMPLE_DATA.")
    asyncio.run(score([site for site in sites if site.name in sys.argv[1:]] or sites)).exit()
