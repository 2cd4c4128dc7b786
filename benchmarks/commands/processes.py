"""Starts the real command line, and reads what its processes use. Linux only."""

import asyncio
import re
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

PLACESCOUT = sys.executable, "-m", "placescout"
# A child inherits its parent's peak of memory, so a small process stands in between.
METER = """import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)
sys.exit(code)"""


class Failed(Exception):
    pass


async def run(arguments, env, folder=None):
    """CPU seconds and peak megabytes."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-Sc", METER, *PLACESCOUT, *arguments),
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    out, err = await process.communicate()
    if process.returncode:
        raise Failed(f"exit code {process.returncode}: {err.decode().strip()[-200:]!r}")
    seconds, megabytes = map(float, out.split())
    return seconds, megabytes


class Running:
    def __init__(self, process):
        self._process = process

    async def address(self):
        async for line in self._process.stdout:
            if found := re.search(r"http://[\d.:]+", line.decode()):
                return found[0]
        raise Failed("it ended before it served")

    @property
    def seconds(self):
        if self._process.returncode is not None:
            raise Failed(f"exit code {self._process.returncode}")
        # What clock_getcpuclockid gives. /proc counts only hundredths.
        return time.clock_gettime(~self._process.pid << 3 | 2)

    @property
    def megabytes(self):
        """The peak since the start, or since `forget_peak`."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000

    def forget_peak(self):
        Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")


@asynccontextmanager
async def running(arguments, env, folder):
    process = await asyncio.create_subprocess_exec(
        *PLACESCOUT, *arguments, cwd=folder, env=env, stdout=subprocess.PIPE
    )
    try:
        yield Running(process)
    finally:
        if process.returncode is None:
            process.terminate()
        await process.communicate()
