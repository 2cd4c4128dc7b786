"""Fixtures for the tests of the websites service, of its routes and of its photos."""

from contextlib import AsyncExitStack

import aiohttp
import pytest

from placescout.settings import Settings
from placescout.wiring import sites, wire
from tests.websites.hosts import Host, Town

OWN_HOSTS = {"PLACESCOUT_ALLOW_HOSTS": "127.0.0.1", "PLACESCOUT_WEBSITES_DELAY_SECONDS": 0}


@pytest.fixture
async def serve():
    async with AsyncExitStack() as stack:

        async def start(files):
            return await stack.enter_async_context(Host(files))

        yield start


@pytest.fixture
async def make_town(tmp_path, clock, monkeypatch):
    """Several are replicas on one directory, unless given a wiring. Takes settings by name."""
    towns = []

    async def embedder_of(wiring):
        return next(town.embedder for town in towns if town.wiring is wiring)

    async def no_dns(_, host, *rest):
        pytest.fail(f"{host} was looked up")

    monkeypatch.setattr(aiohttp.ThreadedResolver, "resolve", no_dns)
    monkeypatch.setattr(sites, "open_embedder", embedder_of)
    async with AsyncExitStack() as stack:

        async def make(wiring=None, **env):
            if wiring is None:
                env = {"PLACESCOUT_DATA_DIR": tmp_path / "town"} | OWN_HOSTS | env
                wiring = await stack.enter_async_context(wire(Settings(_env_file=None, **env)))
            towns.append(Town(wiring, await sites.open_websites(wiring, clock), clock))
            return towns[-1]

        yield make


@pytest.fixture
async def town(make_town):
    return await make_town()
