import asyncio

import aiohttp

from placescout.wiring.serving import address_of, open_port
from placescout_api import service
from placescout_common.health import Health


async def test_until_the_read_model_is_whole_programs_wait_and_browsers_are_told(api, monkeypatch):
    monkeypatch.setattr(service, "BROWSER_PATIENCE_SECONDS", 0)
    whole, stop, listener = asyncio.Event(), asyncio.Event(), open_port(api.wiring)
    api.context.catch_up = whole.wait
    serving = asyncio.create_task(service.serve(api.context, listener, Health(), stop))
    async with aiohttp.ClientSession(address_of(listener)) as http:
        program = asyncio.ensure_future(http.get("/api/aggregation-methods"))
        async with http.get("/", headers={"Accept": "text/html"}) as page:
            assert (page.status, page.headers["Refresh"], program.done()) == (503, "2", False)
        whole.set()
        async with await program as reply:
            assert reply.status == 200
    stop.set()
    await serving
