"""Fixtures for the whole suite."""

import os
from contextlib import AsyncExitStack
from itertools import count

import pytest
import stamina
from hypothesis import settings

from placescout_classifier import siglip
from tests.rig import SAMPLE_DATA, FakeClock, open_rig

pytest_plugins = ["tests.azure.fixtures"]

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a lock to run out."""
    return min(os.cpu_count(), 7) + 1


@pytest.fixture(scope="session")
def sample_data():
    """The folder of real points, regions, photos and replies, which is not part of the project."""
    if not SAMPLE_DATA.is_dir():
        pytest.skip(f"no sample data in {SAMPLE_DATA}; set PLACESCOUT_SAMPLE_DATA")
    return SAMPLE_DATA


@pytest.fixture(scope="session")
def model():
    """The real model, prepared once so that no process under test has to."""
    try:
        return siglip.load(siglip.default_folder())
    except siglip.ModelUnavailable as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def _retry_without_waiting():
    with stamina.set_testing(True, attempts=10, cap=True):
        yield


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def make_rig(tmp_path):
    """Opens rigs, each in a folder of its own, and closes them after the test."""
    numbers = count()
    async with AsyncExitStack() as stack:

        async def make(shops, *args, **options):
            folder = tmp_path / f"rig{next(numbers)}"
            return await stack.enter_async_context(open_rig(folder, shops, *args, **options))

        yield make
