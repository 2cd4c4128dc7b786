"""The machine as the services see it: its clocks, its disk and its DNS, all set from outside.

As a script, this is the parent from which each `placescout` process is forked. A process reads
the machine's state when it starts and on `WAKE`, so the product needs no hook.
"""

import asyncio
import json
import os
import resource
import runpy
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

STATE_FILE = "SOAK_MACHINE"
SITE_HOSTS = "SOAK_SITE_HOSTS"
"""They are allowed only in here, so that no process ever asks a real DNS about them."""
WAKE = signal.SIGUSR1


@dataclass
class Machine:
    """Times are in seconds."""

    sites_port: int = 0
    ahead: float = 0
    """Of the true time in the simulated world, over the real one."""
    skipped: float = 0
    """By timers. They stand still while the machine sleeps."""
    clock_error: float = 0
    can_write: bool = True

    def true_time(self):
        return datetime.now(UTC) + timedelta(seconds=self.ahead)

    def publish(self, path):
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(self)))
        draft.replace(path)


def _serve_forks():
    import time_machine

    machine, monotonic, resolve = Machine(), time.monotonic, socket.getaddrinfo
    # Before the product's imports, some of which keep the function.
    time.monotonic = lambda: monotonic() + machine.skipped
    sys.modules["rapidocr"] = None  # As without the extra `ocr`, which takes seconds a photo.
    import placescout.main

    def look_up(host, port, *args, **options):
        if str(host).endswith(".example.com"):
            host, port = "127.0.0.1", machine.sites_port
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "The soak knows no such host.")
        return resolve(host, port, *args, **options)

    def main(product=placescout.main.main):
        os.environ["PLACESCOUT_ALLOW_HOSTS"] = os.environ.get(SITE_HOSTS, "")
        clock = time_machine.travel(datetime.now(UTC)).start()

        def follow(*_):
            before = machine.ahead + machine.clock_error
            vars(machine).update(json.loads(Path(os.environ[STATE_FILE]).read_text()))
            clock.shift(float(machine.ahead + machine.clock_error - before))
            most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
            resource.setrlimit(resource.RLIMIT_FSIZE, (most if machine.can_write else 0, most))
            with suppress(RuntimeError):  # The loop has to look at its timers again.
                asyncio.get_running_loop().call_soon_threadsafe(lambda: None)

        def on_wake(*_):
            """A handler can be interrupted by itself, and would then shift the clock twice."""
            wakes.append(None)
            if len(wakes) == 1:
                while wakes:
                    del wakes[1:]
                    follow()
                    wakes.pop()

        wakes = []
        time.time()  # The travelling clock starts to tick when it is first read.
        signal.signal(WAKE, on_wake)
        on_wake()
        product()

    socket.getaddrinfo, placescout.main.main = look_up, main
    signal.signal(WAKE, signal.SIG_IGN)
    runpy.run_path(Path(__file__).parents[1] / "acceptance" / "forking.py", run_name="__main__")


if __name__ == "__main__":
    _serve_forks()
