from contextlib import AsyncExitStack

import pytest

from placescout.settings import Settings
from placescout.wiring import wire
from placescout_simulator.chat import ChatSimulator
from tests.analyzer.office import KEY, Office, endpoint_settings


@pytest.fixture
async def chat(clock):
    async with ChatSimulator(KEY, clock=clock) as simulator:
        yield simulator


@pytest.fixture
async def make_office(tmp_path, clock, chat):
    """All of a test's offices share one directory and one ledger, as processes would."""
    async with AsyncExitStack() as stack:

        async def make(**env):
            folders = {"PLACESCOUT_DATA_DIR": tmp_path, "PLACESCOUT_LEDGER_DIR": tmp_path / "l"}
            settings = Settings(_env_file=None, **folders | endpoint_settings(chat) | env)
            office = Office(await stack.enter_async_context(wire(settings)), chat, clock)
            await office.restart()
            return office

        yield make


@pytest.fixture
async def office(make_office):
    return await make_office()
