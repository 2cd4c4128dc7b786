"""`python -m fuzz [TARGET…] [--seconds N] [--growth]`: exits 1 if any target has a finding."""

import argparse
import subprocess
import sys

from fuzz import targets


def main() -> int:
    parser = argparse.ArgumentParser("python -m fuzz", epilog=f"Targets: {' '.join(targets.NAMES)}")
    parser.add_argument("names", nargs="*", metavar="TARGET", help="all in turn if none is given")
    parser.add_argument("--seconds", type=int, default=60, help="for each target (60)")
    parser.add_argument("--growth", action="store_true", help="look for more than linear time")
    options = parser.parse_args()
    if unknown := set(options.names) - set(targets.NAMES):
        parser.error(f"there is no target {min(unknown)}; there are {', '.join(targets.NAMES)}")
    # libFuzzer ends the process that it runs in, so each target gets its own.
    search = [sys.executable, "-m", "fuzz.growth" if options.growth else "fuzz.mutation"]
    failed = []
    for name in options.names or targets.NAMES:
        is_clean = subprocess.run([*search, name, str(options.seconds)]).returncode == 0
        print(f"{name}: {'nothing found' if is_clean else 'FAILED'}", flush=True)
        failed += [] if is_clean else [name]
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
