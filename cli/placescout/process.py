"""Runs a command's coroutine, and gives it time to finish its work when asked to stop."""

import asyncio
import gc
import signal
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from types import FrameType
from typing import Any, TypeVar

from placescout.logs import configure_logs
from placescout.settings import Settings

GRACE_SECONDS = 8
"""Below the ten seconds after which Docker kills. What is unfinished by then is handed back."""
NATIVE_CALL_SECONDS = 3
"""Time for a model to load. A process that ends while a thread is in ONNX Runtime aborts."""
GC_THRESHOLD = 100_000
"""A batch of shops is many short-lived objects. At Python's default, collecting takes most time."""
STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)
]

T = TypeVar("T")


def run_command(
    settings: Settings,
    command: Callable[[asyncio.Event], Awaitable[None]],
    *,
    is_service: bool = False,
) -> None:
    """A service that is asked to stop ends with 0. Any other command is then unfinished."""
    configure_logs(settings, is_service=is_service)
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)
    received: list[int] = []

    async def main() -> None:
        loop, task, stop = asyncio.get_running_loop(), asyncio.current_task(), asyncio.Event()
        assert task is not None

        def ask_to_stop() -> None:
            loop.call_later(0 if stop.is_set() else GRACE_SECONDS, task.cancel)
            stop.set()

        def on_signal(number: int, _: FrameType | None) -> None:
            received.append(number)
            if not loop.is_closed():
                loop.call_soon_threadsafe(ask_to_stop)

        # Unlike the loop's own signal handlers, these exist on Windows too.
        for number in STOP_SIGNALS:
            signal.signal(number, on_signal)
        try:
            await command(stop)
        except asyncio.CancelledError:
            if not received:
                raise

    asyncio.run(main())
    if received and not is_service:
        raise SystemExit(128 + received[0])


async def together(*work: Coroutine[None, None, None]) -> None:
    """The first that fails ends the others, and its error is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for each in work:
                group.create_task(each)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def unless_stopped(stop: asyncio.Event, work: Callable[[], T]) -> T | None:
    """Run long blocking work on a thread that the process hardly waits for when it stops."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised in the caller
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    result = asyncio.wrap_future(outcome)
    stopped: asyncio.Future[Any] = asyncio.ensure_future(stop.wait())
    try:
        await asyncio.wait([result, stopped], return_when=asyncio.FIRST_COMPLETED)
        if result.done():
            return result.result()
        await asyncio.wait([result], timeout=NATIVE_CALL_SECONDS)
        return None
    finally:
        result.cancel()
        stopped.cancel()
