"""The stated limits on what is asked of others: at each, and just over it."""

import asyncio

import pytest

from placescout_common.box import Box
from placescout_common.errors import BadInput
from placescout_common.google.pacing import Pacer
from placescout_common.web.fetcher import Limits, Manner, open_fetcher
from placescout_common.web.guard import web_url
from placescout_common.web.problems import NotRead
from placescout_crawler.osm.overpass import tiles
from placescout_crawler.region import Region
from tests.websites.fixtures import serve
from tests.websites.hosts import redirect

__all__ = ["serve"]


async def test_five_redirects_are_followed(serve):
    host = await serve({f"/{n}": redirect(f"/{n - 1}") for n in range(1, 7)} | {"/0": "Karte"})
    async with open_fetcher(Manner("tester", ["127.0.0.1"])) as fetcher:

        def get(redirects):
            url = web_url(host.url).with_path(f"/{redirects}")
            return fetcher.get(url, Limits(1000, ["text/html"]))

        assert b"Karte" in (await get(5)).body
        with pytest.raises(NotRead, match="redirect"):
            await get(6)


async def test_google_is_asked_600_times_in_a_minute(monkeypatch, clock):
    loop, pacer = asyncio.get_running_loop(), Pacer(600, None, clock)
    start = loop.time()

    async def ask_for_ever():
        while True:
            await pacer.turn()

    with monkeypatch.context() as patch:
        asking = asyncio.create_task(ask_for_ever())
        for step in range(600):
            patch.setattr(loop, "time", lambda now=start + step / 10: now, raising=False)
            for _ in range(4):
                await asyncio.sleep(0)
        asking.cancel()
    assert 590 <= pacer.sent_today <= 600


def test_overpass_is_asked_for_40_tiles():
    def islands(count):
        # Unevenly spaced, so that no cut runs through one.
        wests = (7 * n + n * n / 30 - 170 for n in range(count))
        return Region.of_boxes(*(Box(west, 0, west + 0.001, 1) for west in wests))

    assert len(tiles(islands(40))) == 40
    with pytest.raises(BadInput, match="--osm-file"):
        tiles(islands(41))
