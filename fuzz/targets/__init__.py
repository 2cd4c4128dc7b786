"""A module for each parser: `SEEDS`, `WORDS` parted by bars, and `check(data)`, which asserts."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]
FINDINGS = Path(__file__).parents[2] / ".fuzz"


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: list[bytes]
    words: list[bytes]


def load(name: str) -> Target:
    module = import_module(f"{__name__}.{name}")
    words = [*filter(None, module.WORDS.replace("\n", "").split("|")), "\n", "|"]
    return Target(module.check, [s.encode() for s in module.SEEDS], [w.encode() for w in words])
