"""`placescout menu`: the dishes and the reference price of a file, a folder or a site."""

import asyncio
import json
import mimetypes
import sys
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from placescout.display import print_rows
from placescout.process import run_command
from placescout.settings import Settings
from placescout_common.errors import BadInput
from placescout_common.place import NoPrice
from placescout_common.printable import printable
from placescout_websites.reading import Item, Reader, Unreadable, open_reader, reference_item
from placescout_websites.reading.documents import MOST_BYTES

SUFFIXES = {".html", ".htm", ".xhtml", ".txt", ".pdf", ".jpg", ".jpeg", ".png", ".webp"}
WIDEST_NAME = 60
REASONS = {
    NoPrice.NO_MENU: "no dish with a price was found",
    NoPrice.NEEDS_OCR: "there are pictures or scans, which need the extra `ocr`",
    NoPrice.NO_REFERENCE_DISH: "the menu has no plain {dish} of normal size",
    NoPrice.AMBIGUOUS: "{dish} has several prices, and none is clearly the normal one",
}


class Found:
    def __init__(self) -> None:
        self.sources: dict[Item, str] = {}
        self.needs_ocr = False

    def add(self, source: str, items: list[Item]) -> None:
        for item in items:
            self.sources.setdefault(item, source)


def menu(settings: Settings, source: str, *, as_json: bool) -> None:
    async def command(_: asyncio.Event) -> None:
        found = Found()
        if "://" in source:
            from placescout.wiring.sites import read_site

            for url, parsed in await read_site(settings, source):
                found.add(url, parsed.items)
        else:
            await _read_files(Path(source), found)
        dish = settings.reference_dish
        reference = reference_item(list(found.sources), dish)
        if reference is NoPrice.NO_MENU and found.needs_ocr:
            reference = NoPrice.NEEDS_OCR
        (_print_json if as_json else _print_table)(found.sources, reference, dish)

    run_command(settings, command)


async def _read_files(path: Path, found: Found) -> None:
    """In a folder, a document that cannot be read costs only itself."""
    is_folder, paths = _documents(path)
    async with open_reader() as reader:
        for file in paths:
            try:
                found.add(str(file), await _items(reader, file))
            except (Unreadable, OSError) as error:
                cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
                if isinstance(error, Unreadable) and error.cause == "needs_ocr":
                    found.needs_ocr = True
                    cause += ' In a clone: pip install ".[ocr]"'
                if isinstance(error, FileNotFoundError):
                    cause += " A site's address starts with https://."
                message = printable(f"Cannot read {file}. {cause}")
                if not is_folder:
                    raise BadInput(message) from None
                print(message, file=sys.stderr)


def _documents(path: Path) -> tuple[bool, list[Path]]:
    if not path.is_dir():
        return False, [path]
    paths = sorted(p for p in path.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
    if not paths:
        raise BadInput(printable(f"There is no page, text, PDF or picture in {path}."))
    return True, paths


async def _items(reader: Reader, path: Path) -> list[Item]:
    with path.open("rb") as file:
        data = file.read(max(MOST_BYTES.values()) + 1)
    # A saved page may be called `menu.php`, or anything else. Then its bytes say what it is.
    media_type = mimetypes.guess_type(path)[0] if path.suffix.lower() in SUFFIXES else None
    parsed = await reader.read(data, media_type, "")
    if parsed.scanned_pages:
        note = f"{path}: {parsed.scanned_pages} scanned pages need the extra `ocr`."
        print(printable(note), file=sys.stderr)
    return parsed.items


def _print_json(sources: dict[Item, str], reference: Item | NoPrice, dish: str) -> None:
    rows = {item: asdict(item) | {"source": source} for item, source in sources.items()}
    item = reference if isinstance(reference, Item) else None
    result = {
        "items": list(rows.values()),
        "reference_dish": dish,
        "reference_price": item and item.price,
        "reference_item": item and rows[item],
        "no_price": None if item else reference,
    }
    print(json.dumps(result))


def _print_table(sources: dict[Item, str], reference: Item | NoPrice, dish: str) -> None:
    name_width = min(WIDEST_NAME, max((len(item.name) for item in sources), default=0))
    size_width = max((len(item.size or "") for item in sources), default=0)
    for section, items in groupby(sources, key=lambda item: item.section):
        if section:
            print(printable(section))
        for item in items:
            size = f"{item.size or '':<{size_width}}"
            print(
                printable(f"  {item.name:<{name_width}}  {size} {item.price:7.2f} {item.currency}")
            )
        print()
    if isinstance(reference, Item):
        name = " ".join(filter(None, (reference.name, reference.size)))
        verdict = f"{reference.price:.2f} {reference.currency} ({name})"
    else:
        verdict = f"none: {REASONS[reference].format(dish=dish)}"
    print_rows([("Items", f"{len(sources):,}"), ("Reference", verdict)])
