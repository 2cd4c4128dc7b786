"""The usual local way, run by an interpreter that has torch and transformers; prints JSON."""

import json
import os
import sys
import time

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from transformers import pipeline

LABELS = {
    "food": "food",
    "a restaurant": "place",
    "a menu": "menu",
    "something else": "discard",
}


def main(paths):
    classify = pipeline("zero-shot-image-classification", "google/siglip-base-patch16-224")

    def label(path):
        return LABELS[classify(path, candidate_labels=list(LABELS))[0]["label"]]

    label(paths[0])
    start = time.process_time()
    labels = [label(path) for path in paths]
    json.dump({"labels": labels, "cpu": (time.process_time() - start) / len(paths)}, sys.stdout)


main(json.load(sys.stdin))
