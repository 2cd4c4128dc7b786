"""Fixtures that run the compose file's services as processes."""

from contextlib import AsyncExitStack

import pytest

from tests.deploy.project import Project


@pytest.fixture
async def project(tmp_path):
    async with AsyncExitStack() as stack:
        yield Project(tmp_path, stack)
