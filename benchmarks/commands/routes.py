"""Sends every route of the API and the site to a running `placescout serve`."""

from collections.abc import Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

import aiohttp
from fastapi.routing import iter_route_contexts

from benchmarks.commands.bench import KNOWN_STREET, OUTSKIRTS, TOKEN, Bench
from benchmarks.commands.costs import FIXED, LINEAR, Cost, Growth, Timing
from benchmarks.commands.processes import Failed, run, running
from placescout_api.app import create_app
from placescout_common.clock import system_clock
from placescout_common.web.run_requests import origins_of
from placescout_common.web.runs import Runs

READINGS = 3
ADDRESS = {"street": f"{KNOWN_STREET} 1", "city": "Stuttgart"}
POINT = {"latitude": OUTSKIRTS[0], "longitude": OUTSKIRTS[1]}
DRAFT = {"template": "Describe {{{{shop_name}}}}."}
RUN = {"origin_url": "https://example.com/", "content": "Döner 7 €", "review": "required"}


class Call(NamedTuple):
    """`{name}` stands for one of the bench's names. A form's `file` is uploaded."""

    route: str
    growth: Growth = FIXED
    query: str = ""
    json: dict | None = None
    form: dict | None = None
    before: Callable | None = None
    keeps_id_as: str | None = None


async def hold_a_run(bench):
    runs = await Runs.open(bench.directory)
    origins = origins_of(RUN | {"mode": "manual", "snapshot": True})
    bench.names["run_id"] = (await runs.request(origins, system_clock())).id
    await run(["websites"], bench.env, bench.folder)


SAMPLE = DRAFT | {"placeId": "{place_id}"}
RUNS = "/api/crawler/runs"
CALLS = [
    Call("GET /"),
    Call("GET /", LINEAR, "q=kebap&open_at=now"),
    Call("GET /api/places"),
    Call("GET /api/places", LINEAR, "open_at=now"),
    Call("GET /api/places.geojson", LINEAR),
    Call("GET /api/clusters", LINEAR, "view=9,48.6,9.4,48.9&zoom=12"),
    Call("GET /api/search", LINEAR, "q=falafel"),
    Call("GET /search", LINEAR, "q=falafel"),
    Call("GET /api/export", LINEAR),
    Call("GET /api/admin/grid", LINEAR),
    Call("GET /api/admin/photos", query="category=food"),
    Call("GET /api/admin/analyze-again", LINEAR),
    Call("GET /admin/prompt/again", LINEAR),
    Call("GET /api/coverage.geojson", LINEAR),
    Call("GET /api/coverage", LINEAR),
    Call("GET /admin/coverage", LINEAR),
    Call("PUT /api/admin/places/{place_id}/photos/{photo_id}", json={"category": "menu"}),
    Call(
        "POST /admin/photos",
        form={"place": "{place_id}", "photo": "{photo_id}", "correction": "food"},
    ),
    Call("POST /api/admin/dead-letters/requeue", json={}),
    Call("POST /admin/sign-in", form={"token": TOKEN}),
    Call("POST /api/geocode/force-retry", query="address={row_id}", before=Bench.choose_open_row),
    Call("PUT /api/geocode/rows/{row_id}/address", json=ADDRESS),
    Call("PUT /api/geocode/rows/{row_id}/pin", json=POINT),
    Call("POST /admin/addresses/{row_id}/retry", before=Bench.choose_open_row),
    Call("POST /admin/addresses/{row_id}/address", form=ADDRESS),
    Call("POST /admin/addresses/{row_id}/pin", form=POINT),
    Call("POST /api/geocode/clear-all-fail-cache", LINEAR),
    Call("POST /admin/addresses/clear", LINEAR),
    # However short a list is, it is compared with every place.
    Call("POST /api/import", LINEAR, form={"file": "few.csv"}),
    Call("DELETE /api/import", LINEAR, "name=few.csv"),
    Call("POST /admin/lists", LINEAR, form={"file": "few.csv"}),
    Call("POST /admin/lists/remove", LINEAR, form={"name": "few.csv"}),
    Call("POST /api/coverage", LINEAR, form={"file": "few.csv"}),
    Call("POST /api/coverage/add", LINEAR),
    Call("POST /admin/coverage", LINEAR, form={"file": "few.csv"}),
    Call("POST /admin/coverage/add", LINEAR),
    Call(f"POST {RUNS}/{{run_id}}/review", json={"review": "rejected"}),
    Call(
        "POST /admin/runs/review",
        form={"run": "{run_id}", "origin": 0, "verdict": "approved"},
        before=hold_a_run,
    ),
    Call(f"POST {RUNS}", json=RUN | {"mode": "manual"}),
    Call("POST /admin/runs", form={"origins": RUN["origin_url"], "content": RUN["content"]}),
    Call("POST /api/admin/prompts/preview", json=SAMPLE),
    Call("POST /api/admin/trials", json=SAMPLE, keeps_id_as="trial_id"),
    Call("GET /api/admin/trials/{trial_id}"),
    Call("POST /api/admin/prompts", json=DRAFT),
    Call("POST /admin/prompt", form=DRAFT),
    Call("POST /admin/prompt/restore", form={"version": 0}),
    Call("POST /api/admin/analyze-again", LINEAR, json={"calls": 10**9}),
    Call("POST /admin/prompt/again", LINEAR, form={"calls": 10**9}),
]
"""The routes that need something, or may grow. Any other is sent bare, and may not."""


def every_call():
    """Reads come first, while the server has no write to catch up with."""
    routes = [
        f"{method} {route.path}"
        for route in iter_route_contexts(create_app(None).routes)
        for method in sorted(route.methods or ())
        if method != "HEAD"
    ]
    listed = {call.route for call in CALLS}
    bare = [Call(route) for route in routes if route not in listed]
    reads = [call for call in bare if call.route.startswith("GET")]
    return [*reads, *CALLS, *(call for call in bare if call not in reads)]


@asynccontextmanager
async def serving(bench, *arguments):
    env, requests = await bench.counted()
    async with running(arguments, env, bench.folder) as server:
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with aiohttp.ClientSession(await server.address(), headers=headers) as http:
            await send(bench, http, Call("GET /api/places"))
            yield server, http, requests


async def send(bench, http, call):
    def filled(values):
        return {
            k: v.format_map(bench.names) if isinstance(v, str) else v for k, v in values.items()
        }

    method, path = call.route.format_map(bench.names).split()
    form = call.form and filled(call.form)
    if form and (name := form.get("file")):
        form = aiohttp.FormData()
        form.add_field("file", (bench.folder / name).read_bytes(), filename=name)
    async with http.request(
        method,
        f"{path}?{call.query.format_map(bench.names)}",
        json=call.json and filled(call.json),
        data=form,
        allow_redirects=False,
    ) as response:
        body = await response.read()
        if response.status >= 400:
            raise Failed(f"status {response.status}: {body[:200]!r}")
        if call.keeps_id_as:
            bench.names[call.keeps_id_as] = (await response.json())["id"]


async def time_routes(bench):
    """A read counts with its cheapest time. Its memory is what it adds to the server's."""
    bench.names |= {"metric": "shop_count", "version": 0, "index": 0}
    await hold_a_run(bench)
    async with serving(bench, "serve") as (server, http, requests):

        async def measure(call):
            server.forget_peak()
            before = server.seconds, server.megabytes, requests()
            await send(bench, http, call)
            after = server.seconds, server.megabytes, requests()
            return [end - start for start, end in zip(before, after, strict=True)]

        for call in every_call():
            name = f"`{'?'.join(filter(None, (call.route, call.query)))}`"
            if call.before:
                await call.before(bench)
            times = READINGS if call.route.startswith("GET") else 1
            try:
                seconds, megabytes, counts = zip(
                    *[await measure(call) for _ in range(times)], strict=True
                )
            except (Failed, KeyError) as failure:
                yield Timing(name, call.growth, failure=str(failure))
            else:
                yield Timing(name, call.growth, Cost(min(seconds), max(megabytes), min(counts)))
