import asyncio
from itertools import count

import pytest

from placescout.purging import purge
from placescout.wiring.sites import serve_websites
from placescout_common.directory import PLACES
from placescout_common.health import Health
from placescout_common.sources import LIST, OSM
from placescout_common.storage.ports import Write
from placescout_websites.due import send_due
from tests.places import make_place
from tests.polling import until
from tests.rig import take_all
from tests.websites.hosts import shop_site


async def send(town, **later):
    town.clock.advance(**later)
    await send_due(town.stores, town.clock)


async def add_shops(town, numbers):
    shops = (make_place(f"p{n}", website=f"https://shop{n}.invalid/") for n in numbers)
    await town.directory.places.add(shops)


async def test_without_a_service_each_shop_is_queued_once(town, make_town):
    await add_shops(town, range(250))
    await town.add("no site", None)
    await asyncio.gather(send(town), send(await make_town()))
    await town.change("p1", website="https://other.invalid/")
    await send(town, days=30)
    assert await town.directory.site_queue.depth() == 250


async def test_a_lost_message_is_sent_again(town):
    await add_shops(town, range(1))
    await send(town)
    await take_all(town.directory.site_queue)
    await send(town, minutes=10)
    assert await town.directory.site_queue.is_empty()
    await send(town, minutes=30)
    assert await take_all(town.directory.site_queue) == [{"storeId": "p0"}]


async def test_an_idle_call_costs_the_same_with_many_shops(town):
    async def idle_steps():
        for _ in range(2):
            await send(town, minutes=1)
        steps, database = count(), town.directory.backend._database
        await database.transact(lambda c: c.set_progress_handler(lambda: next(steps) < 0, 1))
        await send(town, minutes=1)
        await database.transact(lambda c: c.set_progress_handler(None, 1))
        return next(steps)

    await add_shops(town, range(10))
    few = await idle_steps()
    await add_shops(town, range(10, 1000))
    assert await idle_steps() <= few * 1.1


async def test_the_service_takes_what_a_tick_sends_and_gives_up_on_nonsense(town, serve):
    stop, queue = asyncio.Event(), town.directory.site_queue
    await town.add("a", (await serve(shop_site())).url)
    await send(town)
    await queue.send(["nonsense"])
    service = asyncio.create_task(serve_websites(town.wiring, Health(), stop))
    await until(queue.is_empty)
    stop.set()
    await service
    assert await town.price() == 7.5
    assert [letter.reason[:12] for letter in await queue.dead_letters()] == ["policy_deny:"]


@pytest.mark.parametrize(
    "junk", ['"website": "https://a.invalid", "latitude": []', '"photos": [1]']
)
async def test_a_place_that_another_program_broke_costs_only_itself(town, junk):
    places = await town.directory.backend.documents(PLACES)
    await places.put([Write("junk", f'{{"id": "junk", {junk}}}', None)])
    await add_shops(town, range(1))
    await send(town)
    assert await take_all(town.directory.site_queue) == [{"storeId": "p0"}]


async def test_a_purge_forgets_the_hosts_of_its_shops_and_no_others(town, serve):
    own, other = await serve(shop_site()), await serve(shop_site())
    await town.add("a", own.url, source=OSM)
    await town.add("b", other.url, source=LIST)
    await town.visit()
    await purge(town.wiring, OSM)
    left = [document["id"] async for page in town.stores.sites.raw_pages() for document, _ in page]
    assert left == ["b", f"host:{other.url[7:]}"]


async def test_a_site_keeps_its_interval_when_the_clock_is_set_back(town, serve):
    await town.add("a", (await serve(shop_site())).url)
    await town.visit()
    await send(town, days=-365)
    assert await town.directory.site_queue.is_empty()
    counts = await town.visit(days=1)
    assert (counts["sites"], counts["skip"]) == (1, 3)
