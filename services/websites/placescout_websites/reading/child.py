"""A process that reads documents, and is killed if one takes too much time or memory."""

import asyncio
import os
import pickle
import signal
import struct
import sys
from contextlib import suppress
from dataclasses import dataclass

from placescout_websites.reading.documents import Document, read_document
from placescout_websites.reading.parsed import Parsed, Unreadable

LENGTH = struct.Struct("!Q")
IDLE_SECONDS = 60
"""After this long without work the process ends, and gives its memory back."""
START = f"import sys; from {__name__} import serve; serve(*map(int, sys.argv[1:]))"
ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: int


class Child:
    """Starts with the first document, and reads one at a time."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._turn = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._idling: asyncio.TimerHandle | None = None

    async def read(self, document: Document, *, with_ocr: bool = False) -> Parsed:
        async with self._turn:
            if self._idling:
                self._idling.cancel()
            try:
                async with asyncio.timeout(self._limits.seconds):
                    outcome = await self._ask(pickle.dumps((document, with_ocr)))
            except BaseException as error:
                await self.close()
                if isinstance(error, TimeoutError):
                    message = f"Reading it took more than {self._limits.seconds:g} seconds."
                    raise Unreadable("timeout", message) from None
                if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                    message = "It crashed the reader, or needs more memory than the reader has."
                    raise Unreadable("damaged", message) from None
                raise
        if isinstance(outcome, Unreadable):
            raise outcome
        return outcome

    async def close(self) -> None:
        if self._idling:
            self._idling.cancel()
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _ask(self, request: bytes) -> Parsed | Unreadable:
        process = await self._running()
        assert process.stdin
        assert process.stdout
        process.stdin.write(request)
        await process.stdin.drain()
        (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
        outcome: Parsed | Unreadable = pickle.loads(await process.stdout.readexactly(length))
        self._idling = asyncio.get_running_loop().call_later(IDLE_SECONDS, process.stdin.close)
        return outcome

    async def _running(self) -> asyncio.subprocess.Process:
        process = self._process
        if (
            process
            and process.returncode is None
            and process.stdin
            and not process.stdin.is_closing()
        ):
            return process
        await self.close()
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", START),
            *(str(int(self._limits.seconds) + 5), str(self._limits.megabytes)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is for the parent, which may let it finish.
        )
        return self._process


def serve(seconds: int, megabytes: int) -> None:
    """The child's side. It ends when its input does, or by its alarm if the parent has died."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    alarm = getattr(signal, "alarm", int)
    # A parent that is killed may leave half a request, or nobody to take the reply.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), replies:
        while True:
            document, with_ocr = pickle.load(sys.stdin.buffer)
            alarm(seconds)
            try:
                reply = pickle.dumps(read_document(document, with_ocr=with_ocr))
            except Unreadable as error:
                reply = pickle.dumps(error)
            alarm(0)
            replies.write(LENGTH.pack(len(reply)) + reply)
            replies.flush()
