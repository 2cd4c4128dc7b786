"""The long-running classifier asks for a key and a model only once a directory can have photos."""

import asyncio

from placescout.settings import Settings
from placescout.wiring import classifying, wire
from placescout_common.health import Health
from placescout_crawler.definition import Wish
from tests.polling import until
from tests.rig import STUTTGART


async def test_it_is_ready_with_no_crawl_and_says_what_it_lacks_after_one(tmp_path, monkeypatch):
    monkeypatch.setattr(classifying, "DEFINITION_POLL_SECONDS", 0.01)
    health, stop = Health(), asyncio.Event()
    health.report(classifying.SERVICE, "It has not started.")
    async with wire(Settings.model_construct(data_dir=tmp_path, ledger_dir=tmp_path)) as wiring:
        service = asyncio.create_task(classifying.serve_classifier(wiring, health, stop))
        await until(lambda: not health.problems)
        await (await wiring.records()).define(Wish("google", STUTTGART))
        await until(lambda: "GOOGLE_PLACES_API_KEY" in str(health.problems))
        assert not service.done()
        stop.set()
        await service
