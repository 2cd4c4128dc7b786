"""Runs the services as a supervisor would, and watches them through /proc, their logs and HTTP."""

import asyncio
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tests.soak.machine import WAKE

LISTENING = re.compile(r'"port": (\d+).*"monitoring\.listening"')
RUNNING = re.compile(rb"\) [RD] ")


@dataclass
class Life:
    """One process, from its start to its end."""

    process: object
    log: list = field(default_factory=list)
    reading: asyncio.Task | None = None
    metrics_port: int | None = None
    cpu_when_up: float = 0
    site: str | None = None

    @property
    def cpu(self):
        """Seconds, from the kernel's clock for that process."""
        with suppress(OSError):
            return time.clock_gettime(~self.process.pid << 3 | 2)
        return 0

    @property
    def is_working(self):
        return any(map(_is_running, _threads(self.process.pid)))

    def footprint(self):
        """Megabytes of its own, and open files."""
        folder = Path(f"/proc/{self.process.pid}")
        kilobytes = re.search(r"RssAnon:\s+(\d+)", (folder / "status").read_text())[1]
        return int(kilobytes) / 1000, len(list((folder / "fd").iterdir()))


class Fleet:
    def __init__(self, launch, folder, commands):
        """`commands` gives each service's arguments and environment."""
        self._launch, self._folder, self._commands = launch, folder, commands
        self.lives = {}
        self.logs = {name: [] for name in commands}
        self._cpu = None

    async def start(self, name):
        self.lives[name] = await self._begin(*self._commands[name], self.logs[name])

    async def command(self, arguments, env):
        life = await self._begin(arguments, env, self.logs.setdefault("commands", []))
        out, _ = await life.process.communicate()
        await life.reading
        return life.process.returncode, out.decode()

    async def kill(self, name):
        life = self.lives.pop(name)
        with suppress(ProcessLookupError):
            life.process.kill()
        await life.process.wait()
        await life.reading

    async def stop(self, name):
        life = self.lives[name]
        with suppress(ProcessLookupError):
            life.process.terminate()
        return await life.process.wait()

    async def aclose(self):
        for name in list(self.lives):
            await self.kill(name)

    def wake(self):
        for life in self.lives.values():
            with suppress(ProcessLookupError):
                life.process.send_signal(WAKE)

    def ended(self):
        return [name for name, life in self.lives.items() if life.process.returncode is not None]

    def has_rested(self):
        """Since it was last asked. A process that waits for a core or the disk has not."""
        before, self._cpu = self._cpu, [life.cpu for life in self.lives.values()]
        if before != self._cpu or any(life.is_working for life in self.lives.values()):
            return False
        simulators = (thread for thread in _threads(os.getpid()) if thread.name != str(os.getpid()))
        return not any(map(_is_running, simulators))

    async def site(self):
        life = self.lives["api"]
        life.site = life.site or (await life.process.stdout.readline()).decode().split()[-1]
        return life.site

    async def _begin(self, arguments, env, log):
        """Logs go to a pipe, so that they still arrive while the disk is full."""
        ours, theirs = os.pipe()
        with os.fdopen(theirs, "wb") as stderr:
            life = Life(await self._launch(arguments, self._folder, env, stderr), log)
        lines = asyncio.StreamReader(limit=2**22)
        await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(lines), os.fdopen(ours, "rb")
        )
        life.reading = asyncio.create_task(_read_log(life, lines))
        return life


async def _read_log(life, lines):
    async for line in lines:
        life.log.append(line.decode().rstrip())
        if found := LISTENING.search(life.log[-1]):
            life.metrics_port, life.cpu_when_up = int(found[1]), life.cpu


def _threads(pid):
    with suppress(OSError):
        return list(Path(f"/proc/{pid}/task").iterdir())
    return []


def _is_running(thread):
    with suppress(OSError):
        return bool(RUNNING.search((thread / "stat").read_bytes()))
    return False
