"""Starts the command line as a fork of a process that has done the imports already.

Importing is most of what a short command costs, and the tests run hundreds. Each still gets a
process, an environment and signals of its own, and ends as the real one does.
"""

import asyncio
import gc
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module

SLOW_IMPORTS = (
    "placescout.main",
    "placescout.wiring.serving",
    "placescout_common.storage.azure.backend",
)


class Fork:
    """As much of `asyncio.subprocess.Process` as the tests use."""

    def __init__(self, pid, stdout, report, closing):
        self.pid, self.stdout, self.returncode = pid, stdout, None
        self._ended = asyncio.create_task(self._watch(report, closing))

    async def _watch(self, report, closing):
        self.returncode = int(await report.readline())
        closing.close()

    async def wait(self):
        await asyncio.shield(self._ended)
        return self.returncode

    async def communicate(self):
        out = await self.stdout.read()
        await self.wait()
        return out, None

    def send_signal(self, number):
        if self.returncode is not None:
            raise ProcessLookupError
        os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@contextmanager
def launcher(script=__file__):
    """Gives `launch(arguments, cwd, env, stderr)`. Only Linux forks safely after these imports."""
    if sys.platform != "linux":
        yield _spawn
        return
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)

    async def fork(arguments, cwd, env, stderr):
        (out, their_out), (report, their_report) = os.pipe(), socket.socketpair()
        request = json.dumps([arguments, str(cwd), env]).encode()
        socket.send_fds(ours, [request], [their_out, stderr.fileno(), their_report.fileno()])
        os.close(their_out)
        their_report.close()
        stdout = asyncio.StreamReader()
        await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(stdout), os.fdopen(out, "rb")
        )
        reader, writer = await asyncio.open_connection(sock=report)
        return Fork(int(await reader.readline()), stdout, reader, writer)

    with (
        theirs,
        subprocess.Popen([sys.executable, "-P", script], stdin=theirs, stdout=subprocess.DEVNULL),
        ours,
    ):
        theirs.close()
        yield fork


async def _spawn(arguments, cwd, env, stderr):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": stderr}
    command = sys.executable, "-m", "placescout", *arguments
    return await asyncio.create_subprocess_exec(*command, cwd=cwd, env=env, **streams)


def _next_request():
    """Returns in a new process for each request. Its parent reports its pid and its exit code."""
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        request, descriptors, *_ = socket.recv_fds(requests, 2**20, 3)
        if not request:
            sys.exit()
        if os.fork() == 0:
            break
        for descriptor in descriptors:
            os.close(descriptor)
    requests.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    out, err, report = descriptors
    if pid := os.fork():
        os.close(out)
        os.write(report, b"%d\n" % pid)
        os.write(report, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    os.close(report)
    for number, descriptor in enumerate((os.open(os.devnull, os.O_RDONLY), out, err)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    return json.loads(request)


if __name__ == "__main__":
    commands = pkgutil.iter_modules(import_module("placescout.commands").__path__)
    for name in (*SLOW_IMPORTS, *(f"placescout.commands.{each.name}" for each in commands)):
        import_module(name)
    gc.freeze()  # Or each fork would copy all memory as it collects garbage.
    sys.argv[1:], folder, environment = _next_request()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.stdout, sys.stderr = (open(n, "w", b, closefd=False) for n, b in ((1, -1), (2, 1)))  # noqa: SIM115
    runpy.run_module("placescout", run_name="__main__")
