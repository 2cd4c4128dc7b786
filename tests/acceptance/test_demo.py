"""`placescout demo`, as a newcomer meets it."""

import asyncio
import re

import aiohttp
import pytest

from tests.polling import until


@pytest.mark.usefixtures("model")
async def test_the_demo_shows_every_part_without_a_key_or_the_users_settings(cli):
    demo = await cli.start("demo", PLACESCOUT_DATA_DIR="real", PLACESCOUT_REGION="broken.json")
    printed = ""
    while not (link := re.search(r"(http://[\d.:]+)(/admin/sign-in\S+)", printed)):
        line = await demo.stdout.readline()
        assert line, demo.log.read_text()
        printed += line.decode()
    assert "simulated" in printed
    cookies = aiohttp.CookieJar(unsafe=True)
    http = aiohttp.ClientSession(link[1], cookie_jar=cookies, raise_for_status=True)
    await cli.stack.enter_async_context(http)
    await (await http.get(link[2])).read()

    async def get(path):
        async with http.get(path) as response:
            return await response.json()

    async def is_all_there():
        await asyncio.sleep(0.3)
        (cheapest,) = (await get("/api/places?sort=price&limit=1"))["items"]
        return cheapest["ai_analysis"] and all((await get("/api/admin/photo-classes")).values())

    await until(is_all_there, seconds=200)
    for metric in ("shop_count", "openings", "price"):
        assert (await get(f"/api/stats/{metric}"))["trend"]["data_points"] == 30
    assert (await get("/api/search?q=falafel"))["items"]
    assert len((await get("/api/places?source=list"))["items"]) == 2
    assert (await get("/api/geocode/open"))["total"] == 1
    assert (await get("/api/coverage"))["estimate"]["total"] > 120
    demo.terminate()
    assert (await cli.finish(demo)).code == 0
    assert not (cli.folder / "real").exists()
    assert not (cli.folder / "ledger").exists()
