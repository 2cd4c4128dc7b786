"""Overpass's rules and failures."""

import asyncio

import pytest
from aiohttp import web
from structlog.testing import capture_logs

from placescout_common.box import Box
from placescout_common.errors import BadInput, Outage, Paused
from placescout_common.storage.embedded import open_embedded
from placescout_crawler.osm.boundary import find_boundary
from placescout_crawler.osm.overpass import ATTEMPTS, Overpass, tiles
from placescout_crawler.osm.source import read_shops
from placescout_crawler.region import Region
from placescout_crawler.region_input import read_region
from placescout_simulator.overpass import MapObject
from placescout_simulator.server import Server
from tests.crawler.osm.maps import KEBAB, town
from tests.rig import STUTTGART

GERMANY = Region.of_boxes(Box(5.8, 47.2, 15.1, 55.1))


async def ticks_for(osm, hours):
    for _ in range(2 * hours):
        osm.clock.advance(minutes=30)
        report = await osm.tick()
    return report


async def test_it_is_asked_daily_unless_the_operator_insists(osm):
    await osm.tick()
    await ticks_for(osm, hours=22)
    await osm.tick(attended=True)
    assert len(osm.sim.queries) == 1
    await ticks_for(osm, hours=1)
    assert len(osm.sim.queries) == 2
    await osm.tick(survey_all=True)
    assert len(osm.sim.queries) == 3


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("timeout", "timed out"),
        ("page", "too busy"),
        ("cut", "no usable"),
        (504, "504"),
        (429, "429"),
    ],
)
async def test_a_bad_reply_is_a_failure_that_closes_nothing(osm, fault, cause):
    await osm.next_day(town(4))
    osm.sim.fail_next(*[fault] * (ATTEMPTS if fault in (429, 504) else 1))
    report = await osm.next_day(town(3))
    assert isinstance(report.problem, Outage)
    assert cause in str(report.problem)
    assert len(await osm.ids()) == 4
    assert ((await ticks_for(osm, hours=1)).problem, len(await osm.ids())) == (None, 3)


async def test_failures_back_off_and_stay_reported(osm):
    osm.sim.fail_next(*[503] * 100)
    report = await ticks_for(osm, hours=24)
    assert (len(osm.sim.queries), "503" in str(report.problem)) == (6, True)


async def test_an_operator_may_retry_at_once_but_not_after_a_429_nor_for_ever(osm):
    osm.sim.fail_next(*[429] * ATTEMPTS, *[503] * 100)
    await osm.tick(attended=True)
    await osm.tick(attended=True, survey_all=True)
    assert len(osm.sim.queries) == ATTEMPTS
    osm.clock.advance(seconds=30)
    for _ in range(6):
        await osm.tick(attended=True)
    assert len(osm.sim.queries) == ATTEMPTS + 3


async def test_after_a_429_no_other_query_is_sent_either(osm):
    osm.sim.fail_next(*[429] * ATTEMPTS)
    await osm.tick()
    with pytest.raises(Outage, match=r"429.*not asked again"):
        await read_shops(osm.overpass(attended=True), ["shop=bakery"], STUTTGART, 2027)
    assert len(osm.sim.queries) == ATTEMPTS


async def test_a_first_crawl_by_name_waits_for_a_slot_and_for_room(osm):
    ring = [(48.6, 9.0), (48.6, 9.4), (48.9, 9.4), (48.9, 9.0), (48.6, 9.0)]
    tags = {"boundary": "administrative", "name": "Stuttgart"}
    osm.sim.objects, osm.sim.slots = [*town(3), MapObject("relation", 1, tags, [ring])], 2
    osm.sim.fail_next(None, None, 504)
    await find_boundary("Stuttgart", osm.overpass(attended=True))
    report = await osm.tick(attended=True)
    assert (report.problem, report.new, report.requests) == (None, 3, 3)


@pytest.mark.parametrize("faults", [[], [429] * ATTEMPTS])
async def test_a_clock_that_is_set_back_prolongs_no_reply_and_no_wait(osm, faults):
    osm.sim.fail_next(*faults)
    await osm.tick()
    osm.clock.advance(days=-30)
    osm.sim.objects = town(3)
    assert len(await read_shops(osm.overpass(), ["Döner"], STUTTGART, 2027)) == 3


async def test_a_daily_job_that_starts_a_little_early_still_asks(osm):
    await osm.tick(attended=True)
    osm.clock.advance(days=1, minutes=-5)
    assert (await osm.tick(attended=True)).requests == 1


async def test_directories_that_share_a_ledger_ask_one_after_the_other(osm, tmp_path, monkeypatch):
    monkeypatch.setattr("placescout_crawler.osm.overpass.TURN_POLL_SECONDS", 0.01)
    osm.sim.objects = town(3)

    async def read(folder):
        async with open_embedded(folder) as own, open_embedded(tmp_path, "ledger") as shared:
            overpass = Overpass(osm.sim.interpreter_url, own, shared=shared)
            return len(await read_shops(overpass, ["Döner"], STUTTGART, 2027))

    assert await asyncio.gather(*(read(tmp_path / name) for name in "abcd")) == [3] * 4
    assert len(osm.sim.queries) == 4


async def test_a_key_in_the_address_is_neither_shown_nor_stored(osm, tmp_path):
    overpass = osm.overpass()
    overpass.url = f"{osm.sim.url}/a-paid-key/api/interpreter"
    with pytest.raises(Outage, match="404") as refusal:
        await read_shops(overpass, ["Döner"], STUTTGART, 2027)
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"404" in stored
    assert b"a-paid-key" not in stored + str(refusal.value).encode()


async def test_more_than_the_public_server_allows_a_day_is_warned_of(osm, monkeypatch):
    monkeypatch.setattr("placescout_crawler.osm.overpass.DAILY_BYTES", 2000)
    with capture_logs() as logs:
        await osm.next_day(town(30))
        monkeypatch.setattr("placescout_crawler.osm.overpass.PUBLIC_HOST", osm.sim.url)
        await osm.next_day()
        await osm.next_day(town(1))
    assert [log["event"] for log in logs].count("overpass.heavy_use") == 1


async def test_crawl_now_is_one_request_even_if_its_tick_dies(osm, monkeypatch):
    await osm.next_day(town(3))
    osm.sim.objects, directory = town(4), osm.records.directory
    await directory.request_crawl(osm.clock())
    with monkeypatch.context() as broken:
        broken.setattr("placescout_crawler.osm.intake.identify", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await osm.tick(survey_all=True)
    assert await directory.crawl_request() is None
    assert ((await osm.tick()).new, len(osm.sim.queries)) == (1, 2)


async def test_one_request_runs_at_a_time_and_its_reply_serves_the_next(osm):
    osm.sim.objects = town(3)
    asking = (read_shops(osm.overpass(), ["Döner"], STUTTGART, 2027) for _ in range(2))
    first, second = await asyncio.gather(*asking, return_exceptions=True)
    assert (len(first), type(second)) == (3, Paused)
    assert ((await osm.tick()).new, len(osm.sim.queries)) == (3, 1)


async def test_a_country_is_asked_for_in_tiles_and_only_all_of_them_count(osm):
    osm.sim.objects = [MapObject.node(n, 47.2 + n * 0.79, 10, KEBAB) for n in range(1, 10)]
    await osm.define(region=GERMANY)
    osm.sim.fail_next(None, "timeout")
    assert ((await osm.tick()).new, len(osm.sim.queries)) == (0, 2)
    osm.sim.fail_next(None, 429)
    assert (await osm.next_day()).new == 9


async def test_a_region_may_cross_the_antimeridian(osm):
    osm.sim.objects = [MapObject.node(n, -17, x, KEBAB) for n, x in ((1, 179), (2, -179), (3, 0))]
    await osm.define(region=read_region("177,-19,-178,-16"))
    assert ((await osm.tick()).requests, await osm.ids()) == (2, {"osm-node-1", "osm-node-2"})


def test_a_continent_is_sent_to_an_extract():
    with pytest.raises(BadInput, match="--osm-file"):
        tiles(read_region("-20,-35,50,70"))


async def test_recorded_replies_read_right(osm, sample_data):
    names = iter(["overpass_timeout_remark.json", *["overpass_fast_food.json"] * 2])

    async def reply(_):
        return web.Response(body=(sample_data / "replies" / next(names)).read_bytes())

    application, overpass = web.Application(), osm.overpass(attended=True)
    application.router.add_post("/", reply)
    asked = overpass, ["amenity=fast_food"], read_region("21,41.5,22,42.5"), 2027
    async with Server(application, "127.0.0.1", 0) as server:
        overpass.url = server.url
        with pytest.raises(Outage, match="timed out"):
            await read_shops(*asked)
        shops = await read_shops(*asked)
        with pytest.raises(BadInput, match="neither a file nor a boundary"):
            await find_boundary("Skopje", overpass)
    assert len(shops) == 71
    assert {shop.fields["time_zone"] for shop in shops} == {"Europe/Skopje"}
