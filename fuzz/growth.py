"""Repeats a piece of a seed, and ten times as often, to find time that outgrows the input.

A fuzzer's inputs are too short for quadratic time to show.
"""

import random
import sys
import time

from fuzz import targets
from fuzz.targets import Target

SHORT, LONG = 4_000, 40_000
"""Bytes of repetition."""
MOST_GROWTH = 30
"""Linear time grows tenfold, and quadratic time a hundredfold."""
NOTICEABLE_SECONDS = 0.2


def repeated(piece: bytes, length: int) -> bytes:
    """A `@` counts up, since repeats that are equal are often dropped early."""
    numbers = range(1000, 1000 + length // len(piece))
    return b"".join(piece.replace(b"@", b"%d" % number) for number in numbers)


def seconds_for(target: Target, data: bytes) -> float:
    start = time.process_time()
    target.check(data)
    return time.process_time() - start


def search(name: str, seconds: str) -> bool:
    """Whether anything was found."""
    target, dice = targets.load(name), random.Random()
    end, tries, found = time.monotonic() + int(seconds), 0, False
    while time.monotonic() < end:
        seed = dice.choice(target.seeds)
        at = dice.randrange(len(seed))
        own = seed[at : at + dice.choice((1, 2, 8, 30, 100))]
        piece = dice.choice([own, b"".join(dice.choices(target.words, k=dice.randint(1, 3)))])
        short, long = (seed[:at] + repeated(piece, size) + seed[at:] for size in (SHORT, LONG))
        tries += 1
        slow = seconds_for(target, long)
        if slow > NOTICEABLE_SECONDS and slow > MOST_GROWTH * (quick := seconds_for(target, short)):
            print(f"{quick:.3f} s, then {slow:.3f} s, for {piece!r} after {seed[:at][-60:]!r}")
            found = True
    print(f"{tries:,} repetitions tried")
    return found


if __name__ == "__main__":
    sys.exit(search(*sys.argv[1:]))
