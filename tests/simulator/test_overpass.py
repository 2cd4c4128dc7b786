"""The simulated Overpass interprets queries, and refuses what the real one does."""

import aiohttp
import pytest

from placescout_simulator import generate_city
from placescout_simulator.overpass import MapObject, OverpassSimulator

OBJECTS = [
    MapObject.node(1, 48.5, 9.5, {"amenity": "cafe", "name": "DÖNER Café"}),
    MapObject("way", 1, {"amenity": "bar"}, [[(48, 179), (49, 179.5)]]),
    MapObject("relation", 2, {"name": "Town"}, [[(1, 2), (3, 4)]]),
]


async def ask(query, objects=OBJECTS, agent="a-test/1"):
    async with (
        OverpassSimulator(objects) as sim,
        aiohttp.ClientSession(headers=agent and {"User-Agent": agent}) as session,
        session.post(sim.interpreter_url, data={"data": f"[out:json];{query}"}) as response,
    ):
        return (await response.json())["elements"] if response.ok else response.status


@pytest.mark.parametrize(
    ("statement", "kinds"),
    [
        ('nwr["amenity"];', ["node", "way"]),
        ("way[amenity=cafe];", []),
        ('(node[name~"café",i];rel(2););', ["node", "relation"]),
        ('node[name~"döner",i];', []),
        ("nwr(48,9,49,10);", ["node"]),
        ("nwr(40,170,50,-170);", ["way"]),
    ],
)
async def test_filters_select(statement, kinds):
    assert [element["type"] for element in await ask(f"{statement}out;")] == kinds


async def test_out_decides_what_is_shown():
    assert "lat" not in (await ask("node(1);out tags;"))[0]
    assert (await ask("way(1);out center tags;"))[0]["center"] == {"lat": 48.5, "lon": 179.25}
    assert (await ask("rel(2);out geom;"))[0]["members"][0]["geometry"][1] == {"lat": 3, "lon": 4}


@pytest.mark.parametrize(
    "query",
    [
        'node["name"="a"b"];out;',
        'node[name~"("];out;',
        'node[name~"(?i)a"];out;',
        "node(49,9,48,10);out;",
        "node(48,9,49,190);out;",
        "shop[name];out;",
        "node[name];out centre;",
        "node[name];out",
    ],
)
async def test_a_malformed_query_gets_400(query):
    assert await ask(query) == 400


async def test_a_stock_user_agent_gets_406():
    assert await ask("node(1);out;", agent=None) == 406


async def test_shops_are_served_as_nodes():
    assert len(await ask("node[cuisine=kebab];out;", generate_city(5))) == 5
