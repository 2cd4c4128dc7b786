import aiohttp
import pytest

from placescout_simulator.geocoders import GOOGLE_PATH, Geocoders, House

HOUSE = House("Königstraße", "12", "70173", "Stuttgart", 48.78, 9.18)
ADDRESS = "Königstraße 12, Stuttgart"


@pytest.fixture
async def sim(clock):
    async with Geocoders([HOUSE], clock=clock) as sim, aiohttp.ClientSession(sim.url) as http:

        async def get(path, agent="a test", **query):
            async with http.get(path, params=query, headers={"User-Agent": agent}) as response:
                is_json = response.content_type == "application/json"
                return await response.json() if is_json else response.status

        sim.get = get
        yield sim


async def test_an_unknown_house_gives_its_street_and_an_unknown_street_the_town(sim):
    async def kinds(text, **query):
        return [
            f["properties"]["type"] for f in (await sim.get("/api", q=text, **query))["features"]
        ]

    assert await kinds(ADDRESS) == ["house"]
    assert await kinds("Königstraße 99, Stuttgart") == ["street"]
    assert await kinds("Königstr. 12, 70173") == ["city"]
    assert await kinds("Königstraße 12, Ulm") == []
    assert await kinds("Königstraße 12", bbox="10,50,11,51") == []


async def test_nominatim_wants_an_own_user_agent_and_patience(sim, clock):
    sim.seconds_apart = 1
    assert await sim.get("/search", agent="Python/3.12", q=ADDRESS) == 403
    assert await sim.get("/search", q=ADDRESS) == 429
    clock.advance(seconds=1)
    (place,) = await sim.get("/search", q=ADDRESS)
    assert (place["lat"], "address" in place) == ("48.78", False)


async def test_googles_errors_arrive_as_json_and_are_not_billed(sim):
    sim.fail_next("UNKNOWN_ERROR")
    keys = sim.key, "wrong", sim.key
    replies = [await sim.get(GOOGLE_PATH, address=ADDRESS, key=key) for key in keys]
    assert [reply["status"] for reply in replies] == ["UNKNOWN_ERROR", "REQUEST_DENIED", "OK"]
    assert sim.billed == 1
