"""Pages per CPU-second against Scrapy, a second pass, and the sample sites' reference prices.

Scrapy runs in an environment of its own, which needs placescout installed too.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager
from itertools import cycle, islice
from pathlib import Path

from benchmarks.samples import Table
from benchmarks.websites.sites import generated, real, serving


def measured(command, folder, env):
    """Its output, and the CPU-seconds and megabytes that it took with its children."""
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


@asynccontextmanager
async def directory_of(served, websites):
    """Gives the folder of a directory of these websites, and a function that runs a command."""
    with tempfile.TemporaryDirectory() as folder:
        env = {
            "PLACESCOUT_ALLOW_HOSTS": ",".join(served.sites),
            "PLACESCOUT_WEBSITES_DELAY_SECONDS": "0",
            "PLACESCOUT_LOG_LEVEL": "error",
            "PLACESCOUT_LEDGER_DIR": folder,
            "PLACESCOUT_MODEL_DIR": folder,  # Scrapy embeds nothing either.
        }

        async def placescout(*arguments):
            command = [sys.executable, "-m", "placescout", *arguments]
            return await asyncio.to_thread(measured, command, folder, env)

        rows = (f"Shop {n},{48 + n / 1000},9,{url}\n" for n, url in enumerate(websites))
        await asyncio.to_thread(
            Path(folder, "shops.csv").write_text, "name,lat,lon,website\n" + "".join(rows)
        )
        await placescout("import", "shops.csv")
        yield Path(folder), placescout


async def speed(table, name, sites, scrapy_python):
    async with serving(sites) as served, directory_of(served, served.urls) as (folder, placescout):
        _, seconds, megabytes = await placescout("websites", "--json")
        pages, served.pages = served.pages, 0
        result = f"{pages:,} pages, {pages / seconds:.0f} a CPU-second, {megabytes:.0f} MB"
        is_met = False
        if scrapy_python:
            (folder / "urls.txt").write_text("\n".join(served.urls))
            command = [scrapy_python, Path(__file__).with_name("spider.py"), "urls.txt"]
            _, its_seconds, _ = await asyncio.to_thread(measured, command, folder, None)
            ratio = pages / seconds / (served.pages / its_seconds)
            result += f"; Scrapy {served.pages:,} pages, {served.pages / its_seconds:.0f}"
            result, is_met = f"{result}: {ratio:.2f} times", ratio >= 2
        table.row(f"{len(sites):,} {name}", result, met=is_met)

        output, seconds, _ = await placescout("websites", "--all", "--json")
        again = json.loads(output)
        result = (
            f"{again['parsed']} parsed, {again['embedded']} embedded, {seconds:.1f} CPU-seconds"
        )
        is_idle = again["sites"] == len(sites) and not again["parsed"] + again["embedded"]
        table.row("the same again", result, met=is_idle)


async def accuracy(table):
    sites = real()
    labels = [json.loads((folder / "labels.json").read_text("utf-8")) for folder in sites]
    async with serving(sites.values()) as served:
        starts = [url + label["start"] for url, label in zip(served.urls, labels, strict=True)]
        async with directory_of(served, starts) as (_, placescout):
            await placescout("websites")
            places = map(json.loads, (await placescout("export"))[0].splitlines())
    by_website = {place["website"]: place for place in places}
    right = wrong = 0
    for folder, label, start in zip(sites, labels, starts, strict=True):
        place, expected = by_website[start], label["standard_doener_eur"]
        found = (place["referencePrice"] or {}).get("amount")
        right += found is not None and found == expected
        wrong += found is not None and found != expected
        if found != expected:
            print(
                f"{folder.name}: {found or place['noPriceReason']}, not {expected}", file=sys.stderr
            )
    priced = sum(label["standard_doener_eur"] is not None for label in labels)
    result = f"{right} of {priced} right, {wrong} of {len(labels)} wrong"
    is_met = right >= 0.9 * priced and wrong <= 0.05 * len(labels)
    table.row("reference prices of the sample sites", result, met=is_met)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scrapy", metavar="PYTHON", help="the interpreter that has Scrapy")
    parser.add_argument("--sites", type=int, default=1000)
    options, table = parser.parse_args(), Table("case", "result")
    await accuracy(table)
    await speed(table, "generated sites", generated(options.sites), options.scrapy)
    whole = (files for files in real({".html"}).values() if "/index.html" in files)
    copies = list(islice(cycle(whole), options.sites))
    await speed(table, "copies of the sample sites' HTML", copies, options.scrapy)
    table.exit()


asyncio.run(main())
