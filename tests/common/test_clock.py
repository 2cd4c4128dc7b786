"""Waits that outlast a clock that is set back."""

from datetime import timedelta

import pytest

from placescout_common.directory import Directory
from placescout_common.errors import Outage
from placescout_common.fuse import Fuse
from placescout_common.storage.embedded import open_embedded


def test_a_fuse_stays_blown_for_its_pause_and_not_for_the_jump(clock):
    fuse = Fuse(1, clock)
    fuse.wasted(Outage("Down."))
    clock.advance(minutes=-1)
    with pytest.raises(Outage):
        fuse.check()
    clock.advance(days=-1)
    fuse.check()


async def test_photos_are_held_for_their_time_and_not_for_the_jump(tmp_path, clock):
    async with open_embedded(tmp_path) as backend:
        directory = await Directory.open(backend)
        await directory.hold_photos(clock() + timedelta(hours=25))
        assert await directory.photos_are_held(clock())
        assert not await directory.photos_are_held(clock() - timedelta(days=2))
