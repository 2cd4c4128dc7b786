"""Builds a directory at two sizes, and compares what everything costs in them. Linux only."""

import argparse
import asyncio
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.commands.bench import open_bench
from benchmarks.commands.command_lines import forgotten_commands, time_commands
from benchmarks.commands.costs import FACTOR, Cost, outgrown
from benchmarks.commands.processes import run
from benchmarks.commands.routes import time_routes
from benchmarks.commands.services import time_idling, time_starts
from benchmarks.samples import Table
from tests.azure import processes as stand_ins
from tests.azure.fixtures import Services

HELP_SECONDS = 0.3
PROCESS_NOISE = Cost(seconds=0.3, megabytes=20, requests=10)
ROUTE_NOISE = Cost(seconds=0.01, megabytes=20, requests=10)


def report(table, small, large, noise, on_azure):
    if failure := small.failure or large.failure:
        table.row(small.name, failure, *[""] * (3 + on_azure), met=False)
        return
    (before, small_peak, few), (after, large_peak, many) = small.cost, large.cost
    cells = [
        f"{before:.3f}, {after:.3f}",
        f"{after / before:.1f}",
        f"{small_peak:.0f}, {large_peak:.0f}",
        *[f"{few:,}, {many:,}"] * on_azure,
    ]
    table.row(small.name, *cells, small.growth, met=not outgrown(small, large, noise))


async def main(size, folder, services):
    on_azure = services is not None
    sizes = f"{size:,} and {FACTOR * size:,} shops"
    table = Table(sizes, "CPU-s", "ratio", "MB", *["store requests"] * on_azure, "may grow")
    empty = [""] * (3 + on_azure)
    seconds, _ = min([await run(["--help"], {}) for _ in range(3)])
    table.row("`--help`", f"{seconds:.3f}", *empty, met=seconds <= HELP_SECONDS)
    for name in forgotten_commands():
        table.row(f"`{name}`", "it has no step in command_lines.py", *empty, met=False)

    async with (
        open_bench(size, folder / "small", services) as small,
        open_bench(FACTOR * size, folder / "large", services) as large,
    ):

        async def in_turns(timings, noise):
            """Both sizes of a case run back to back, and so on an equally busy machine."""
            of_large = timings(large)
            async for timing in timings(small):
                report(table, timing, await anext(of_large), noise, on_azure)
            await anext(of_large, None)

        await in_turns(time_commands, PROCESS_NOISE)
        await in_turns(time_starts, PROCESS_NOISE)
        for pair in zip(*await asyncio.gather(*map(time_idling, (small, large))), strict=True):
            report(table, *pair, PROCESS_NOISE, on_azure)
        await in_turns(time_routes, ROUTE_NOISE)
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shops", type=int, help="the smaller size: 500, or 50 with --azure")
    parser.add_argument("--azure", action="store_true", help="on the stand-ins of tests/azure")
    options = parser.parse_args()
    if options.azure and (missing := stand_ins.what_is_missing()):
        sys.exit(f"--azure needs {missing}.")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        azure = Services(stand_ins, stack) if options.azure else None
        shops = options.shops or (50 if azure else 500)
        asyncio.run(main(shops, Path(scratch), azure)).exit()
