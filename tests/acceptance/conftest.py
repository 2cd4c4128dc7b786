"""Runs the real command line in processes of its own, against a simulator on loopback."""

import json
import os
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pytest

from placescout_common.directory import Directory
from placescout_common.storage.embedded import open_embedded
from placescout_simulator import Behaviour, Simulator
from tests.acceptance.forking import launcher
from tests.azure.fixtures import KEYS, Azure

KEY = "AIzaSy-acceptance-test-key-0123456789abc"
OWN_SETTINGS = (
    "PLACESCOUT_",
    "PLACE_SEARCH_",
    "GOOGLE_PLACES_",
    "CLASSIFIER_",
    "CRAWLER_",
    "AZURE_",
)


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@dataclass
class Cli:
    folder: Path
    stack: AsyncExitStack
    env: dict
    launch: Callable
    printed: list = field(default_factory=list)
    azure: Azure | None = None

    def use(self, azure):
        self.azure = azure
        self.env |= azure.env

    @property
    def second_directory(self):
        """The settings for another directory on the same ledger."""
        return self.azure.second_directory if self.azure else {"PLACESCOUT_DATA_DIR": "second"}

    async def simulate(self, shops, behaviour=None):
        sim = Simulator(shops, behaviour or Behaviour(), key=KEY)
        await self.stack.enter_async_context(sim)
        self.env |= {"GOOGLE_PLACES_API_KEY": KEY, "GOOGLE_PLACES_BASE_URL": sim.url}
        return sim

    async def start(self, *arguments, **env):
        """Logs go to a file, which never fills up as a pipe would."""
        log = self.folder / f"stderr{len(self.printed)}.txt"
        self.printed.append(log)
        with log.open("wb") as stderr:
            env = self.env | {name: str(value) for name, value in env.items()}
            process = await self.launch(list(map(str, arguments)), self.folder, env, stderr)
        process.log = log
        self.stack.push_async_callback(kill, process)
        return process

    async def finish(self, process):
        out, _ = await process.communicate()
        result = Result(process.returncode, out.decode(), process.log.read_text("utf-8"))
        assert not [key for key in (KEY, *KEYS) if key in result.out + result.err]
        assert "Traceback" not in result.err, result.err
        return result

    async def crash(self, process):
        await kill(process)
        if self.azure:
            await self.azure.end_leases()

    async def run(self, *arguments, **env):
        return await self.finish(await self.start(*arguments, **env))

    async def ok(self, *arguments, **env):
        result = await self.run(*arguments, **env)
        assert result.code == 0, result.err
        return result

    async def export(self, *arguments, **env):
        return {place["id"]: place for place in (await self.ok("export", *arguments, **env)).lines}

    async def directory(self, name="placescout-data"):
        if self.azure:
            return await Directory.open(await self.azure.open())
        backend = await self.stack.enter_async_context(open_embedded(self.folder / name))
        return await Directory.open(backend)


async def kill(process):
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()


@pytest.fixture(scope="session")
def launch():
    with launcher() as launch:
        yield launch


def harmless_env(folder):
    env = {name: value for name, value in os.environ.items() if not name.startswith(OWN_SETTINGS)}
    return env | {
        "PLACESCOUT_LEDGER_DIR": str(folder / "ledger"),
        "HF_HUB_CACHE": str(folder / "hub"),  # The user's may hold a model that a test withholds.
        "PLACESCOUT_METRICS_PORT": "0",
        "PLACESCOUT_PORT": "0",
        "GOOGLE_PLACES_QPM": "1000000",
        # Should a test forget its simulator, nothing leaves the machine.
        "GOOGLE_PLACES_BASE_URL": "http://127.0.0.1:9",
        "PLACESCOUT_OVERPASS_URL": "http://127.0.0.1:9",
    }


@pytest.fixture
async def cli(tmp_path, launch):
    async with AsyncExitStack() as stack:
        yield Cli(tmp_path, stack, harmless_env(tmp_path), launch)


@pytest.fixture
def each_backend(cli, azure_or_none):
    if azure_or_none:
        cli.use(azure_or_none)
