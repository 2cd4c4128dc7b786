"""`placescout demo`: the whole pipeline against the simulator, in a folder of its own."""

import asyncio
import sys
from collections import Counter
from pathlib import Path

from placescout.commands import classify
from placescout.commands.crawl import print_summary, status_of, tick_in_turn
from placescout.crawling import open_crawler
from placescout.display import counted
from placescout.process import run_command
from placescout.settings import Settings, load_settings
from placescout.settings.crawl import STUTTGART
from placescout.wiring import wire
from placescout_common.box import Box
from placescout_common.directory import Directory
from placescout_common.errors import Failure
from placescout_common.place import PhotoState
from placescout_common.sources import SIMULATOR
from placescout_crawler.definition import Wish
from placescout_crawler.region import Region

SHOPS_SHOWN = 5


def demo(folder: Path) -> None:
    # Of the user's settings only these apply, so the demo cannot reach real data or a real key.
    own = load_settings()
    settings = Settings.model_construct(
        data_dir=folder,
        model_dir=own.model_dir,
        log_level=own.log_level or "warning",
        log_format=own.log_format,
    )
    wish = Wish(source=SIMULATOR, default_region=Region.of_boxes(Box(*STUTTGART)))

    async def command(stop: asyncio.Event) -> None:
        print("Every shop and photo here is simulated. Google is not called.\n", flush=True)
        async with wire(settings) as wiring:
            crawler, definition = await open_crawler(wiring, wish, attended=True)
            if (report := await tick_in_turn(crawler, stop)) is None:
                return
            print_summary(report, await status_of(crawler, definition))
            if report.problem:
                raise report.problem
            sys.stdout.flush()
            directory = crawler.records.directory
            try:
                classify.require_extra()
                await classify.drain(wiring, directory, crawler.google, stop)
            except Failure as failure:
                print(f"placescout: {failure}", file=sys.stderr)
            await _print_shops(directory)
        print(f"\nThe photos are in {folder / 'photos'}. Next:")
        for command in ("status", "export"):
            print(f"  placescout {command} --data-dir {folder}")

    run_command(settings, command)


async def _print_shops(directory: Directory) -> None:
    print()
    for place in await directory.places.first(limit=SHOPS_SHOWN):
        categories = Counter(photo.category for photo in place.photos_in(PhotoState.DONE))
        photos = counted(((n, name) for name, n in categories.most_common()), "no photos")
        street = place.address.street_address if place.address else None
        print(f"  {place.name or '':<38}{street or '':<28}{photos}")
    print("  …")
