"""Runs heavy work on one thread a usable core, so that the event loop stays free."""

import asyncio
import math
import os
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))
"""Where cgroups 2 and 1 state a container's CPU time and the period that it is for."""
LEAST_AT_ONCE = 5

T = TypeVar("T")
R = TypeVar("R")


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """A container sees all cores of its host, and is throttled if it runs a thread on each."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # There is no such file, or it says `max`.
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
            if quota > 0:
                return min(cores or 1, math.ceil(quota / period))
    return cores or 1


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores(), thread_name_prefix="pictures")


async def on_a_core(work: Callable[[T], R], argument: T) -> R:
    return await asyncio.get_running_loop().run_in_executor(_threads(), work, argument)


async def in_order(
    work: Callable[[T], Coroutine[None, None, R]], items: AsyncIterable[T]
) -> AsyncIterator[R]:
    """The results of working on enough items at once to keep the cores busy, and no more."""
    at_once = max(LEAST_AT_ONCE, 2 * usable_cores())
    pending: deque[asyncio.Task[R]] = deque()
    try:
        async for item in items:
            pending.append(asyncio.create_task(work(item)))
            if len(pending) >= at_once:
                yield await pending.popleft()
        while pending:
            yield await pending.popleft()
    except Exception:
        # The others may have been paid for.
        await asyncio.gather(*pending, return_exceptions=True)
        raise
    finally:
        for task in pending:
            task.cancel()
