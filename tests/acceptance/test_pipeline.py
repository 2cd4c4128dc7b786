"""Crawler and classifier together with the real model: in peace, killed, and in a crowd."""

import asyncio
import random
import signal
import sys
from collections import Counter
from dataclasses import replace

import aiohttp
import pytest

from placescout_simulator import Behaviour, generate_city
from tests.polling import logged, until
from tests.rig import PAGE_DOLLARS, take_all

pytestmark = pytest.mark.usefixtures("model")
on_each_backend = pytest.mark.usefixtures("each_backend")
needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")


def city(shops, photos):
    return [replace(shop, photos=photos) for shop in generate_city(shops)]


def photos_of(places):
    return [photo for place in places.values() for photo in place["photos"]]


def timeless(places):
    times = ("firstSeenAt", "lastUpdated", "fetchedAt")
    return {
        key: {f: v for f, v in place.items() if f not in times} for key, place in places.items()
    }


async def fetch(process, path):
    (listening,) = await until(lambda: logged(process, "monitoring.listening"))
    async with aiohttp.request("GET", f"http://127.0.0.1:{listening['port']}{path}") as response:
        return response.status, await response.text()


@on_each_backend
async def test_each_photo_is_bought_once_each_shop_announced_once_and_the_key_kept_nowhere(cli):
    sim = await cli.simulate(city(20, photos=2))
    await cli.ok("crawl", PLACESCOUT_LOG_LEVEL="debug")
    counts = (await cli.ok("classify", "--json", PLACESCOUT_LOG_LEVEL="debug")).json

    places = await cli.export()
    assert Counter(photo["category"] for photo in photos_of(places)) == counts
    assert list(sim.bill.photo_downloads.values()) == [1] * 40
    assert "x-goog-api-key" not in sim.image_request_headers
    for path in cli.folder.rglob("*"):
        assert not path.is_file() or sim.key.encode() not in path.read_bytes()
    directory = await cli.directory()
    assert sim.key not in str([page async for page in directory.places.raw_pages()])
    assert await directory.photos.names() == sorted(photo["id"] for photo in photos_of(places))
    assert sorted(m["storeId"] for m in await take_all(directory.shop_queue)) == sorted(places)


@on_each_backend
async def test_a_bad_download_is_listed_as_a_dead_letter_and_can_be_requeued(cli):
    shops = city(2, photos=1)
    sim = await cli.simulate(shops)
    sim.picture_overrides[shops[0].id, 0] = b"<html>Sorry</html>"
    await cli.ok("crawl")
    await cli.ok("classify")
    listed = (await cli.ok("dead-letters")).out
    assert shops[0].id in listed
    assert "HTML" in listed

    sim.picture_overrides.clear()
    await cli.ok("dead-letters", "--requeue")
    await cli.ok("classify")

    assert {photo["state"] for photo in photos_of(await cli.export())} == {"done"}
    assert (await cli.ok("dead-letters", "--json")).lines == []


async def test_without_the_model_photos_wait_unbought_and_the_message_says_why(cli):
    sim = await cli.simulate(city(3, photos=1))
    await cli.ok("crawl")
    result = await cli.run("classify", PLACESCOUT_MODEL_DIR="no-model", HF_HUB_OFFLINE=1)
    assert result.code == 1
    assert "PLACESCOUT_MODEL_DIR" in result.err
    assert sim.bill.requests["photo"] == 0
    assert {(p["state"], p["category"]) for p in photos_of(await cli.export())} == {
        ("queued", "uncategorized")
    }


@on_each_backend
async def test_killed_crawlers_leave_the_same_directory_for_little_more(cli):
    sim = await cli.simulate(city(900, photos=1))
    cli.env["PLACESCOUT_MONTHLY_BUDGET_USD"] = "100"
    await cli.ok("crawl", **cli.second_directory)
    requests, dollars = sim.bill.requests.total(), sim.bill.list_dollars()

    dice, kills = random.Random(1), 6
    for _ in range(kills):
        process = await cli.start("crawl")
        moment = sim.bill.requests.total() + dice.randint(20, requests // kills)
        await until(lambda moment=moment: sim.bill.requests.total() >= moment)
        await cli.crash(process)
    await cli.ok("crawl")

    assert timeless(await cli.export()) == timeless(await cli.export(**cli.second_directory))
    assert sim.bill.list_dollars() <= 2 * dollars + 3 * kills * PAGE_DOLLARS
    ledger = (await cli.ok("status", "--json")).json["spending"]
    assert ledger["listDollars"] >= sim.bill.list_dollars()
    messages = await take_all((await cli.directory()).photo_queue)
    assert len({message["photoId"] for message in messages}) == 900


@on_each_backend
async def test_killed_classifiers_lose_no_photo_and_pay_twice_only_for_those_in_flight(cli):
    sim = await cli.simulate(city(25, photos=3))
    await cli.ok("crawl")
    for moment in (12, 31, 50):
        process = await cli.start("classify")
        await until(lambda moment=moment: sim.bill.requests["photo"] >= moment)
        await cli.crash(process)
    await cli.ok("classify")

    places = await cli.export()
    assert [photo["state"] for photo in photos_of(places)] == ["done"] * 75
    assert sim.bill.calls["photo"] <= 75 + 3 * 5
    messages = await take_all((await cli.directory()).shop_queue)
    assert sorted(key for key, _ in {(m["storeId"], m["revision"]) for m in messages}) == sorted(
        places
    )


@on_each_backend
async def test_two_crawlers_and_three_classifiers_lose_no_update(cli):
    sim = await cli.simulate(city(30, photos=4))
    await asyncio.gather(cli.ok("crawl"), cli.ok("crawl"))
    assert sim.bill.calls["search_atmosphere"] == 2

    classifiers = (cli.ok("classify") for _ in range(3))
    await asyncio.gather(*classifiers, cli.ok("crawl", "--refresh"), cli.ok("crawl", "--refresh"))

    places = await cli.export()
    assert [photo["state"] for photo in photos_of(places)] == ["done"] * 120
    assert sim.bill.calls["photo"] == 120
    messages = await take_all((await cli.directory()).shop_queue)
    assert sorted(message["storeId"] for message in messages) == sorted(places)


@on_each_backend
async def test_two_directories_on_one_key_share_one_budget(cli):
    sim = await cli.simulate(city(150, photos=1))
    cli.env["PLACESCOUT_FREE_SHARE"] = "0.012"
    directories = [{}, cli.second_directory]

    crawls = await asyncio.gather(*(cli.run("crawl", **env) for env in directories))
    await asyncio.gather(*(cli.run("classify", **env) for env in directories))

    assert 3 in {result.code for result in crawls}
    assert (sim.bill.calls["search_atmosphere"], sim.bill.calls["photo"]) == (12, 12)


@needs_signals
@on_each_backend
async def test_run_serves_metrics_and_health_and_hands_back_its_work_on_sigterm(cli):
    sim = await cli.simulate(city(20, photos=3), Behaviour(latency=0.05))
    process = await cli.start("run")
    await until(lambda: sim.bill.calls["photo"] >= 15)
    assert (await fetch(process, "/healthz"))[0] == 200
    assert (await fetch(process, "/readyz"))[0] == 200
    _, metrics = await fetch(process, "/metrics")
    assert "crawler_shops 20.0" in metrics
    assert "classifier_photos_total" in metrics

    process.send_signal(signal.SIGTERM)
    assert (await cli.finish(process)).code == 0

    (tick,) = logged(process, "crawl.tick")
    assert (tick["new"], tick["list_dollars"]) == (20, PAGE_DOLLARS)
    await cli.ok("classify")
    assert list(sim.bill.photo_downloads.values()) == [1] * 60


@needs_signals
async def test_run_stays_up_on_a_bad_key_says_so_and_tries_again(cli):
    sim = await cli.simulate(city(10, photos=0))
    sim.fail_next("search", 403, times=float("inf"))
    process = await cli.start("run", "crawler", PLACESCOUT_TICK_MINUTES=0.02)
    await until(lambda: logged(process, "crawl.failed"))
    status, body = await fetch(process, "/readyz")
    assert (status, "SERVICE_DISABLED" in body) == (503, True)
    assert (await fetch(process, "/healthz"))[0] == 200

    sim.recover()
    await until(lambda: sum(tick["new"] for tick in logged(process, "crawl.tick")) == 10)

    process.send_signal(signal.SIGTERM)
    assert (await cli.finish(process)).code == 0


@needs_signals
@on_each_backend
async def test_a_terminated_crawl_keeps_every_page_that_it_paid_for(cli):
    sim = await cli.simulate(city(600, photos=0), Behaviour(latency=0.02))
    process = await cli.start("crawl")
    await until(lambda: sim.bill.calls["search_atmosphere"] >= 6)
    process.send_signal(signal.SIGTERM)

    assert (await cli.finish(process)).code == 128 + signal.SIGTERM
    assert 600 > len(await cli.export()) >= 19 * sim.bill.calls["search_atmosphere"]
