"""Runs all services through weeks of kills, outages, a full disk and a wrong clock. Linux only."""

import argparse
import asyncio
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.samples import Table
from tests.soak.plan import SHORT, Plan
from tests.soak.promises import PROMISES
from tests.soak.soak import soak

SHOWN_FAULTS = 5

parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
for name in ("seed", "days", "kills"):
    parser.add_argument(f"--{name}", type=int, help=f"default: {getattr(Plan, name)}")
parser.add_argument("--short", action="store_true", help="start from the test suite's plan")
parser.add_argument("--tmpfs", action="store_true", help="fill a real disk; try `unshare -rm`")
parser.add_argument("--keep", type=Path, help="a new folder to leave the data and the log in")
options = parser.parse_args()
sizes = {name: getattr(options, name) for name in ("seed", "days", "kills")}
plan = replace(
    SHORT if options.short else Plan(), **{name: n for name, n in sizes.items() if n is not None}
)


def tell(text):
    print(text, file=sys.stderr, flush=True)


with tempfile.TemporaryDirectory() as scratch:
    folder = (options.keep or Path(scratch)).resolve()
    folder.mkdir(exist_ok=True)
    outcome = asyncio.run(soak(plan, folder, on_tmpfs=options.tmpfs, tell=tell))
    (folder / "log.jsonl").write_text("\n".join(outcome.log), "utf-8")

table = Table("promise", "measured")
for text, check in PROMISES.items():
    measured, faults = check(outcome)
    table.row(text, measured, met=not faults)
    for fault in faults[:SHOWN_FAULTS]:
        tell(f"  one of {len(faults)}: {fault[-500:]}")
table.exit()
