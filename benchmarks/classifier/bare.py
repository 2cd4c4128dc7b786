"""Decodes and labels pictures with nothing around the model, on a thread a core; prints JSON."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from placescout_classifier import siglip
from placescout_classifier.classes import read_classes
from placescout_classifier.cores import usable_cores
from placescout_classifier.pictures import decode


def main(paths):
    cues = read_classes(None, "prompts").cues
    model = siglip.load(siglip.default_folder(), siglip.Prompts.of(cues.classes))

    def label(path):
        return cues.verdict(model.odds(decode(Path(path).read_bytes()).image)).category

    label(paths[0])
    cpu, start = time.process_time(), time.monotonic()
    with ThreadPoolExecutor(usable_cores()) as threads:
        labels = list(threads.map(label, paths))
    rate, cpu = len(paths) / (time.monotonic() - start), (time.process_time() - cpu) / len(paths)
    json.dump({"labels": labels, "cpu": cpu, "rate": rate}, sys.stdout)


main(json.load(sys.stdin))
