"""Runs one target under atheris, which mutates its seeds towards code that has not run yet."""

import json
import random
import sys
from pathlib import Path
from typing import Any

import atheris  # type: ignore[import-untyped, import-not-found, unused-ignore]

from fuzz import targets

SECONDS_AN_INPUT = 5
MEGABYTES = 1024
LONGEST_INPUT = 4096
ODD_VALUES: list[Any] = [
    *(None, True, 0, -1, 0.5, 180, 2**63, 10**400, 1e308, float("inf"), float("nan")),
    *("", " ", "0", "\0", "\x1b[2J", "\ud83d", "x" * 300, [], [[]], {}),
]


def mutate_json(data: bytes, longest: int, seed: int) -> bytes:
    """Changed bytes are seldom JSON still, so every other time a whole value is swapped."""
    dice = random.Random(seed)
    try:
        root = [json.loads(data)]
    except (ValueError, RecursionError):
        root = []
    if not root or dice.random() < 0.5:
        return bytes(atheris.Mutate(data, longest))
    slots: list[tuple[Any, Any]] = [(root, 0)]
    for parent, key in slots:
        if isinstance(node := parent[key], dict | list):
            slots += [(node, k) for k in (node if isinstance(node, dict) else range(len(node)))]
    (parent, key), (donor, other) = dice.choice(slots), dice.choice(slots)
    parent[key] = json.loads(json.dumps(dice.choice([dice.choice(ODD_VALUES), donor[other]])))
    return json.dumps(root[0]).encode()[:longest]


def fuzz(name: str, seconds: str) -> None:
    packages = [path.name for path in Path(__file__).parents[1].glob("*/*/placescout_*")]
    with atheris.instrument_imports(include=packages, enable_loader_override=False):
        target = targets.load(name)
    folder = targets.FINDINGS / name
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in target.words)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    options = {
        "dict": folder / "words",
        "artifact_prefix": f"{folder}/",
        "max_total_time": seconds,
        "timeout": SECONDS_AN_INPUT,
        "rss_limit_mb": MEGABYTES,
        "max_len": LONGEST_INPUT,
        "verbosity": 0,
        "print_final_stats": 1,
    }
    arguments = [name, str(corpus), *(f"-{key}={value}" for key, value in options.items())]
    atheris.Setup(arguments, target.check, custom_mutator=mutate_json)
    atheris.Fuzz()


if __name__ == "__main__":
    fuzz(*sys.argv[1:])
