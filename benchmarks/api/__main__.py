"""Runs `placescout serve` and Datasette in turn, and then `placescout export`. Linux only."""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp

from benchmarks.api.questions import KINDS, questions, write_peer_database
from benchmarks.samples import Table
from placescout.listening import listen
from placescout_catalog.public import public_json
from placescout_common.directory import Directory
from placescout_common.storage.embedded import open_embedded
from placescout_crawler.definition import Wish
from placescout_crawler.records import Records
from tests.places import make_place, varied_places
from tests.rig import STUTTGART

REQUESTS = 300
CLIENTS = 8
PLACESCOUT = sys.executable, "-m", "placescout"
ENV = {"PLACESCOUT_LOG_LEVEL": "error", "PLACESCOUT_METRICS_PORT": "0"}
PEAK_OF = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)"""


@asynccontextmanager
async def stored(folder, places):
    async with open_embedded(folder) as backend:
        records = await Records.open(await Directory.open(backend))
        await records.define(Wish("google", STUTTGART))
        await records.directory.places.add(places)
        yield records.directory


@asynccontextmanager
async def server(*command, ready):
    with listen("127.0.0.1", 0, 0, "") as free:
        port = free.getsockname()[1]
    process = await asyncio.create_subprocess_exec(
        *map(str, (*command, "--port", port)),
        env=ENV,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    # Datasette compresses nothing, so neither is asked to.
    headers = {"Accept-Encoding": "identity"}
    try:
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers=headers) as http:
            while process.returncode is None:
                try:
                    await fetch(http, ready)
                    break
                except aiohttp.ClientConnectionError:
                    await asyncio.sleep(0.1)
            yield http
    finally:
        process.terminate()
        await process.wait()


async def fetch(http, path):
    start = time.perf_counter()
    async with http.get(path, raise_for_status=True) as response:
        await response.read()
    return time.perf_counter() - start


async def measure(http, paths):
    """The p95 in milliseconds for one client, and then requests a second for several."""
    seconds = [await fetch(http, path) for path in paths[:REQUESTS]]
    rest, start = iter(paths[REQUESTS:]), time.perf_counter()

    async def client():
        for path in rest:
            await fetch(http, path)

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return 1000 * statistics.quantiles(seconds, n=20)[-1], REQUESTS / (time.perf_counter() - start)


async def seconds_until_visible(http, directory, number):
    await directory.places.add([make_place(f"new{number}", f"Neu{number}")])
    start = time.perf_counter()
    while True:
        async with http.get(f"/api/places/new{number}") as response:
            if response.ok:
                return time.perf_counter() - start
        await asyncio.sleep(0.02)


def export(folder, form):
    """Seconds and peak megabytes. A small process starts it, as a child inherits the peak."""
    command = *PLACESCOUT, "export", "--data-dir", folder, "--format", form, "--output", os.devnull
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", PEAK_OF, *command], env=ENV)
    return time.perf_counter() - start, float(peak)


def exports(folder):
    return {form: export(folder, form) for form in ("jsonl", "geojson", "csv", "xlsx")}


def serving(folder):
    return server(*PLACESCOUT, "serve", "--data-dir", folder, ready="/api/places")


async def main(options, folder):
    places = list(varied_places(options.places, options.seed))
    asked = {kind: questions(kind, places, 2 * REQUESTS, options.seed) for kind in KINDS}
    write_peer_database(folder / "peer.db", places, public_json)
    peer = options.datasette, "-i", folder / "peer.db", "--setting", "sql_time_limit_ms", 60_000
    async with server(*peer, ready="/-/versions.json") as http:
        theirs = {
            kind: await measure(http, [path for _, path in pairs])
            for kind, pairs in asked.items()
            if pairs[0][1]
        }

    table = Table(
        "question", "p95", "requests a second", "Datasette's p95", "its requests", "ratio"
    )
    async with stored(folder / "large", places) as directory:
        large = {"the store": exports(folder / "large")}
        start = time.perf_counter()
        async with serving(folder / "large") as http:
            built = time.perf_counter() - start
            for kind, pairs in asked.items():
                p95, rate = await measure(http, [path for path, _ in pairs])
                beside, met = ("", "", ""), True
                if kind in theirs:
                    their_p95, their_rate = theirs[kind]
                    beside = f"{their_p95:.1f} ms", f"{their_rate:.0f}", f"{rate / their_rate:.1f}"
                    met = p95 < 25 and rate >= 2 * their_rate
                table.row(kind, f"{p95:.1f} ms", f"{rate:.0f}", *beside, met=met)
            delay = max([await seconds_until_visible(http, directory, n) for n in range(5)])

    others = Table("case", "result")
    others.row("the first start, which builds the read model", f"{built:.0f} s", met=True)
    others.row("a change is visible, the worst of five", f"{delay:.1f} s", met=delay < 5)
    large["the read model"] = exports(folder / "large")
    async with stored(folder / "small", places[: len(places) // 10]):
        small = {"the store": exports(folder / "small")}
        async with serving(folder / "small"):
            small["the read model"] = exports(folder / "small")
    for source, forms in large.items():
        for form, (seconds, peak) in forms.items():
            _, tenth = small[source][form]
            result = f"{seconds:.1f} s, {peak:.0f} MB; a tenth of the places: {tenth:.0f} MB"
            others.row(f"`export --format {form}` from {source}", result, met=peak < 1.25 * tenth)
    table.missed += others.missed
    table.exit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasette", required=True, help="the program, in a venv of its own")
    parser.add_argument("--places", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
