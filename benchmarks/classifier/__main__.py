"""Prints the classifier's figures, and ends with 1 if a target is missed or not measured."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import mean

from benchmarks.classifier.service import LATENCY, classify, on_cores
from benchmarks.classifier.unseen import unseen_pictures
from benchmarks.samples import Table
from tests.rig import SAMPLE_DATA

HERE = Path(__file__).parent
FLAT_MEGABYTES = 50

parser = argparse.ArgumentParser(prog="python -m benchmarks.classifier", description=__doc__)
parser.add_argument("--peer", help="a Python with torch, transformers, pillow and sentencepiece")
parser.add_argument("--unseen", type=Path, help="your own pictures, in one folder a class")
parser.add_argument("--photos", type=int, default=10_000, help="for the long run of the service")
parser.add_argument("--every", type=int, default=1, help="take every nth picture, for a trial")
options = parser.parse_args()
cores = sorted(os.sched_getaffinity(0))[:2]
if len(cores) < 2:
    sys.exit("This benchmark needs two cores.")


def pictures_in(folder):
    if not (paths := sorted(folder.glob("*/*"))[:: options.every]):
        sys.exit(f"There are no pictures in {folder}. See --help and PLACESCOUT_SAMPLE_DATA.")
    return paths


def run(python, script, paths):
    done = subprocess.run(
        [python, "-P", HERE / script],
        input=json.dumps(list(map(str, paths))).encode(),
        stdout=subprocess.PIPE,
        check=True,
        **on_cores(cores),
    )
    return json.loads(done.stdout)


def quality(paths, labels):
    """Accuracy and macro-F1, and both as text."""
    truth = [path.parent.name for path in paths]
    right = [true for true, label in zip(truth, labels, strict=True) if true == label]
    accuracy = len(right) / len(truth)
    f1 = mean(2 * right.count(c) / (truth.count(c) + labels.count(c)) for c in set(truth))
    return accuracy, f1, f"{accuracy:.1%}, macro-F1 {f1:.3f}"


def compare(name, folder):
    """Prints the row for a set of pictures, and returns the product's and the peer's run."""
    paths = pictures_in(folder)
    ours = run(sys.executable, "bare.py", paths)
    peer = run(options.peer, "peer.py", paths) if options.peer else None
    accuracy, f1, text = quality(paths, ours["labels"])
    theirs = quality(paths, peer["labels"])[2] if peer else ""
    table.row(f"{len(paths)} {name}", text, theirs, met=accuracy >= 0.95 and f1 >= 0.94)
    return ours, peer


table = Table("case", "placescout", "transformers pipeline")
tuned = SAMPLE_DATA / "photos"
ours, peer = compare("photos that the prompts were tuned on", tuned)
compare("other pictures", options.unseen or unseen_pictures())
times = peer["cpu"] / ours["cpu"] if peer else 0
theirs = f"{peer['cpu']:.2f}, {times:.1f} times as much" if peer else "not measured without --peer"
table.row("CPU-seconds a photo", f"{ours['cpu']:.3f}", theirs, met=times >= 12)

# The machine's speed drifts, so the bare model runs before and after.
before = run(sys.executable, "bare.py", pictures_in(tuned))["rate"]
service = classify(tuned, options.photos, [cores])
bare = mean([before, run(sys.executable, "bare.py", pictures_in(tuned))["rate"]])
table.row(
    f"{service.photos:,} photos from queue to stored result, {LATENCY * 1000:.0f} ms latency",
    f"{service.rate:.1f} a second, {service.rate / bare:.0%} of the bare model's {bare:.1f}",
    "",
    met=service.rate >= 0.8 * bare,
)
table.row(
    "memory in that run",
    f"at most {service.peak_megabytes:.0f} MB, {service.growth_megabytes:+.0f} MB over the run",
    "",
    met=service.peak_megabytes < 700 and service.growth_megabytes < FLAT_MEGABYTES,
)

short = min(options.photos, 1000)
one = classify(tuned, short, [cores[:1]]).rate
two = classify(tuned, short, [cores[:1], cores[1:]]).rate
table.row(
    "two replicas on a core each",
    f"{two:.1f} a second, {two / one:.2f} times one's {one:.1f}",
    "",
    met=two >= 1.8 * one,
)
table.exit()
