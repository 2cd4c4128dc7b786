"""Runs `placescout classify` on given cores against the simulator, and watches it. Linux only."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

LATENCY = 0.02
PLACESCOUT = [sys.executable, "-m", "placescout"]
PHOTOS_PER_SHOP = 6
"""A little under what the simulator's shops have."""


class Run(NamedTuple):
    photos: int
    rate: float
    """Photos a second, from the first stored picture to the end of the last process."""
    peak_megabytes: float
    growth_megabytes: float
    """Of the resident memory, from the second tenth of the run to the last."""


def on_cores(cores):
    return {"preexec_fn": lambda: os.sched_setaffinity(0, cores)}


@contextmanager
def queued_directory(pictures, photos):
    """A folder with about so many photos queued, and the environment to work in it."""
    options = ["--shops", str(photos // PHOTOS_PER_SHOP + 1), "--latency", str(LATENCY)]
    simulator = [sys.executable, "-m", "placescout_simulator", "--photos", pictures, *options]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(simulator, stdout=subprocess.PIPE, text=True) as sim,
    ):
        env = {name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME") if name in os.environ}
        env |= {
            "GOOGLE_PLACES_BASE_URL": sim.stdout.readline().strip(),
            "GOOGLE_PLACES_API_KEY": "simulator-key",
            "GOOGLE_PLACES_QPM": "1000000",
            "PLACESCOUT_LEDGER_DIR": folder,
            "PLACESCOUT_MONTHLY_BUDGET_USD": "100000",
            "PLACESCOUT_LOG_LEVEL": "error",
        }
        try:
            subprocess.run(
                [*PLACESCOUT, "crawl"], cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL
            )
            yield Path(folder), env
        finally:
            sim.terminate()


def classify(pictures, photos, replicas):
    """`replicas` holds the cores of each process."""
    with queued_directory(pictures, photos) as (folder, env):
        command = [*PLACESCOUT, "classify", "--json"]
        processes = [
            subprocess.Popen(
                command, cwd=folder, env=env, stdout=subprocess.PIPE, **on_cores(cores)
            )
            for cores in replicas
        ]
        blobs, resident, peak = folder / "placescout-data" / "photos", [], 0
        while not blobs.exists() and processes[0].poll() is None:
            time.sleep(0.01)
        start = time.monotonic()
        while running := [process for process in processes if process.poll() is None]:
            if memory := _memory(running[0].pid):
                resident.append(memory["VmRSS"])
                peak = max(peak, memory["VmHWM"])
            time.sleep(0.05)
        seconds = time.monotonic() - start
        outcomes = [json.load(process.stdout) for process in processes]
    if any(process.returncode for process in processes) or any("failed" in o for o in outcomes):
        sys.exit(f"`placescout classify` did not get through: {outcomes}")
    done, tenth = sum(sum(each.values()) for each in outcomes), len(resident) // 10
    growth = median(resident[-tenth:]) - median(resident[tenth : 2 * tenth])
    return Run(done, done / seconds, peak, growth)


def _memory(pid):
    """In megabytes; empty for a process that has ended."""
    lines = map(str.split, Path(f"/proc/{pid}/status").read_text().splitlines())
    return {line[0][:-1]: int(line[1]) * 1024 / 1e6 for line in lines if line[0].startswith("Vm")}
