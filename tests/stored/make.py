"""Makes this release's stored directories: `python -m tests.stored.make`. Run it once a release."""

import asyncio
import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import AsyncExitStack, closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import aiohttp

from placescout_simulator import Simulator, generate_city
from placescout_simulator.geocoders import Geocoders, House
from placescout_simulator.overpass import OverpassSimulator
from tests.acceptance.conftest import Cli, harmless_env
from tests.acceptance.forking import launcher
from tests.crawler.osm.maps import town

TOKEN = "a-token-for-making-fixtures"
LIST = """name,street,postcode,city,lat,lon
Efes,Marktstraße 3,70372,Stuttgart,48.805,9.214
Roma,Königstr. 1,70173,Stuttgart,,
Zeytin,Im Wald 3,70173,Stuttgart,,
"""
QUESTIONS = ("export", "export --changes", "dead-letters --json")
"""Their answers do not depend on the day on which they are asked."""


async def simulated(cli):
    """Shops with prices and analyses, and with photos that are done, failed and still queued."""
    shops = [replace(shop, photos=2) for shop in generate_city(5)]
    sim = await cli.stack.enter_async_context(Simulator(shops))
    cli.env["PLACESCOUT_SIMULATOR_URL"] = sim.url
    sim.picture_overrides[shops[0].id, 0] = b"no picture"
    await cli.ok("crawl", PLACESCOUT_PHOTOS_PER_SHOP=1)
    await cli.ok("classify")
    await _ask_as_operator(cli)
    await cli.ok("websites", PLACESCOUT_PHOTOS_PER_SITE=0)
    await cli.ok("analyze")
    sim.close_shop(shops[1].id)
    sim.open_shop()
    for _ in range(2):
        await cli.ok("crawl", "--survey", PLACESCOUT_PHOTOS_PER_SHOP=2)
    await cli.ok("backup", "backup.zip")
    return cli.folder / "placescout-data" / "dry-run"


async def osm(cli):
    """Shops from OpenStreetMap, and a list with a placed, a geocoded and an open row."""
    house = House("Königstraße", "1", "70173", "Stuttgart", 48.78, 9.18)
    overpass = await cli.stack.enter_async_context(OverpassSimulator(town(3)))
    geocoder = await cli.stack.enter_async_context(Geocoders([house]))
    cli.env |= {
        "PLACESCOUT_OVERPASS_URL": overpass.interpreter_url,
        "PLACESCOUT_GEOCODER": "photon",
        "PLACESCOUT_GEOCODER_URL": geocoder.url,
    }
    (cli.folder / "list.csv").write_text(LIST, "utf-8")
    for command in ("crawl", "import list.csv", "coverage list.csv", "backup backup.zip"):
        await cli.ok(*command.split())
    return cli.folder / "placescout-data"


async def _ask_as_operator(cli):
    server = await cli.start("serve", PLACESCOUT_ADMIN_TOKEN=TOKEN)
    url = re.search(r"http://[\d.:]+", (await server.stdout.readline()).decode())[0]
    headers = {"Authorization": f"Bearer {TOKEN}"}
    page = {"origin_url": "https://example.com/karte", "mode": "manual", "fetch": False}
    async with aiohttp.ClientSession(url, headers=headers, raise_for_status=True) as http:
        for path, body in (
            ("/api/admin/prompts", {"template": "Beschreibe {{shop_name}}."}),
            ("/api/crawler/runs", page | {"content": "<p>Falafel 6,50 €</p>"}),
        ):
            await (await http.post(path, json=body)).read()
    server.terminate()
    await cli.finish(server)


async def keep(cli, data, target, questions=QUESTIONS):
    """The folder, its backup, and what the release that made them answers about them."""
    answers = {question: (await cli.ok(*question.split())).lines for question in questions}
    disposable = shutil.ignore_patterns("catalog*", "*.lock", "*-wal", "*-shm")
    for path in data.glob("*.sqlite"):
        with closing(sqlite3.connect(path)) as db:
            db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copytree(data, target / "data", ignore=disposable)
    shutil.copy(cli.folder / "backup.zip", target)
    (target / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", "utf-8")


async def main():
    with launcher() as launch:
        for make in (simulated, osm):
            async with AsyncExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                cli = Cli(folder, stack, harmless_env(folder), launch)
                target = Path(__file__).parent / f"{version('placescout')}-{make.__name__}"
                await keep(cli, await make(cli), target)


if __name__ == "__main__":
    asyncio.run(main())
