"""Runs every command, in an order in which each leaves the directory as the next needs it."""

import shlex
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

import typer

from benchmarks.commands.bench import KNOWN_STREET, OUTSKIRTS, Bench
from benchmarks.commands.costs import FIXED, LINEAR, Cost, Growth, Timing
from benchmarks.commands.processes import Failed, run
from placescout.main import app

SERVING = {"run", "serve", "demo"}
"""They do not end, and are timed with the services."""


class Step(NamedTuple):
    line: str
    growth: Growth
    note: str = ""
    before: Callable | None = None
    elsewhere: bool = False


STEPS = [
    # The first is the measure of what it takes to start at all.
    Step("pause", FIXED),
    Step("resume", FIXED),
    Step("model prepare", FIXED),
    Step("model classes", FIXED),
    Step("estimate", LINEAR),
    Step("crawl", LINEAR),
    Step("crawl --survey --refresh", LINEAR, "a tenth has changed", Bench.change_the_city),
    Step("classify", LINEAR, "a photo for each 100 shops"),
    Step("websites", LINEAR, "a site for each 20 shops"),
    Step("classify", FIXED, "idle", Bench.copy_photos),
    Step("websites --why {place_id}", FIXED),
    Step("menu menu.txt", LINEAR, "a dish for each 10 shops"),
    Step("import list.csv --dry-run", LINEAR),
    Step("import list.csv", LINEAR, "a row for each shop"),
    Step("import list.csv", LINEAR, "again"),
    Step("geocode clear-all-fail-cache", LINEAR),
    Step("geocode", LINEAR),
    Step("geocode open", LINEAR),
    Step("geocode fail-stats", FIXED),
    Step("geocode cleanup-fail-cache", FIXED),
    Step("geocode force-retry {row_id}", FIXED, before=Bench.choose_open_row),
    Step(f"geocode correct {{row_id}} --street '{KNOWN_STREET} 1' --city Stuttgart", FIXED),
    Step(f"geocode pin {{row_id}} --latitude {OUTSKIRTS[0]} --longitude {OUTSKIRTS[1]}", FIXED),
    Step("coverage", LINEAR, "with OpenStreetMap"),
    Step("coverage missed.csv", LINEAR),
    Step("export --q nothing", LINEAR, "builds the read model"),
    Step("analyze --dry-run", LINEAR),
    Step("analyze", LINEAR),
    Step("crawl", LINEAR, "takes note of those changes"),
    Step("websites", LINEAR, "takes note of those changes"),
    *(Step(command, FIXED, "idle") for command in ("crawl", "websites", "analyze")),
    Step("status", FIXED),
    Step("dead-letters", FIXED),
    Step("export --near 48.7,9.1 --radius 10", FIXED),
    *(Step(f"export --format {form}", LINEAR) for form in ("jsonl", "csv", "geojson")),
    Step("export --format xlsx --output places.xlsx", LINEAR),
    Step("export --changes", LINEAR),
    Step("backup backup.zip", LINEAR),
    Step("restore backup.zip", LINEAR, elsewhere=True),
    Step("import list.csv --undo", LINEAR, elsewhere=True),
    Step("purge --source simulator --yes", LINEAR, elsewhere=True),
]


def forgotten_commands():
    def names(group):
        for name, command in getattr(group, "commands", {}).items():
            inner = [f"{name} {each}" for each in names(command)]
            yield from inner or [name]

    lines = [f"{step.line} " for step in STEPS]
    every = set(names(typer.main.get_command(app))) - SERVING
    return sorted(name for name in every if not any(x.startswith(f"{name} ") for x in lines))


async def time_commands(bench):
    start = None
    for step in STEPS:
        words = takewhile(lambda word: "{" not in word, step.line.split())
        name = ", ".join(filter(None, (f"`{' '.join(words)}`", step.note)))
        if step.before:
            await step.before(bench)
        env, requests = await bench.counted()
        env = env | bench.elsewhere if step.elsewhere else env
        try:
            used = await run(shlex.split(step.line.format_map(bench.names)), env, bench.folder)
        except Failed as failure:
            yield Timing(name, step.growth, failure=str(failure))
        else:
            cost = Cost(*used, requests())
            start = start or cost
            yield Timing(name, step.growth, cost, start)
