"""Fixtures that start simulators on loopback."""

from contextlib import AsyncExitStack

import aiohttp
import pytest

from placescout_simulator import Behaviour, Simulator
from tests.simulator.caller import Caller


@pytest.fixture
async def serve(clock):
    """Start a simulator with these shops and this behaviour, and give a caller for it."""
    async with AsyncExitStack() as stack:

        async def start(shops, photo_folder=None, **behaviour):
            sim = Simulator(shops, Behaviour(**behaviour), clock=clock, photo_folder=photo_folder)
            await stack.enter_async_context(sim)
            return Caller(sim, await stack.enter_async_context(aiohttp.ClientSession()))

        yield start
