import asyncio
import sqlite3
from types import SimpleNamespace

import pytest

from placescout.wiring.serving import open_port
from placescout_api.service import serve
from placescout_common.errors import Failure
from placescout_common.health import Health
from placescout_common.place import Attribution, Author, Photo
from placescout_crawler.definition import Wish
from placescout_crawler.grid import roots
from tests.places import make_place
from tests.rig import STUTTGART, take_all


def photo(photo_id, confidence, category="food"):
    return Photo(
        id=photo_id,
        state="done",
        category=category,
        confidence=confidence,
        mime_type="image/jpeg",
        attribution=Attribution(authors=[Author(name="Ayşe")]),
    )


async def guarded_routes(api):
    paths = (await api.get("/openapi.json"))["paths"]
    return [
        (method.upper(), path.replace("{", "").replace("}", ""), "security" in operation)
        for path, operations in paths.items()
        for method, operation in operations.items()
    ]


async def test_whatever_writes_or_shows_internals_needs_the_token(make_api):
    api, closed = await make_api(), await make_api(PLACESCOUT_ADMIN_TOKEN=None)
    routes = await guarded_routes(api)
    assert len([route for route in routes if route[2]]) >= 10
    for method, path, is_guarded in routes:
        assert is_guarded or (method == "GET" and "admin" not in path and "photo" not in path)
        if is_guarded:
            for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer ü"}):
                assert (await api.request(method, path, headers=headers)).status == 401, path
            for token in ("", "None", api.token):
                refused = await closed.request(
                    method, path, headers={"Authorization": f"Bearer {token}"}
                )
                assert refused.status == 403, path
                assert b"PLACESCOUT_ADMIN_TOKEN" in refused.body


async def test_a_stranger_cannot_make_it_read_a_body(api):
    async def endless():
        yield b"{"

    path = "/api/admin/dead-letters/requeue"
    assert (await api.request("POST", path, data=b"{")).status == 401
    assert (await api.request("POST", path, data=endless(), headers=api.operator)).status == 411
    assert (await api.request("POST", "/admin/sign-in", data=b"x" * 20_000)).status == 413


async def test_on_loopback_it_answers_only_to_its_own_names(make_api):
    api = await make_api(PLACESCOUT_PUBLIC_URL="https://doener.example")
    for host, status in {
        "localhost:1": 200,
        "[::1]": 200,
        "Doener.example": 200,
        "evil.example": 421,
    }.items():
        await api.get("/api/places", status, headers={"Host": host})
    assert "https://doener.example/api/changes.atom" in await api.get("/api/changes.atom")


async def test_a_short_token_is_refused_where_others_could_guess_it(make_api):
    with pytest.raises(Exception, match="at least 16 characters"):
        await make_api(PLACESCOUT_ADMIN_TOKEN="secret", PLACESCOUT_PUBLIC_URL="https://a.example")


async def test_photos_are_listed_least_certain_first_and_can_be_corrected(api):
    await api.store(make_place("a", "Efes", photos=[photo("p1", 0.9), photo("p2", 0.4)]))
    await api.directory.photos.put("p2", b"the picture")
    first = await api.get("/api/admin/photos", headers=api.operator, category="food", limit=1)
    second = await api.get(first["next"], headers=api.operator)
    assert [(p["id"], p["placeName"]) for p in first["items"] + second["items"]] == [
        ("p2", "Efes"),
        ("p1", "Efes"),
    ]
    assert first["items"][0]["attribution"]["authors"][0]["name"] == "Ayşe"
    assert await api.get("/api/places/a/photos/p2", headers=api.operator) == "the picture"
    await api.get("/api/places/a/photos/p1", 404, headers=api.operator)

    async def correct(photo_id, category):
        path, body = f"/api/admin/places/a/photos/{photo_id}", {"category": category}
        return (await api.request("PUT", path, json=body, headers=api.operator)).status

    assert [await correct("p2", "soup"), await correct("p9", "menu")] == [422, 404]
    assert await correct("p2", "menu") == 204
    counts = await api.get("/api/admin/photo-classes", headers=api.operator)
    assert counts == {"food": 1, "place": 0, "menu": 1, "discard": 0}
    assert (await api.get("/api/places/a"))["photos"][1]["corrected"]


async def test_dead_letters_are_shown_and_requeued(api):
    queue = api.directory.photo_queue
    await queue.send(['{"n": 1}', '{"n": 2}'])
    for delivery in await queue.receive(2):
        await queue.dead_letter(delivery, "no picture")
    letters = await api.get("/api/admin/dead-letters", headers=api.operator)
    assert [letter["reason"] for letter in letters] == ["no picture"] * 2

    body = {"ids": [letters[1]["id"]]}
    await api.request("POST", "/api/admin/dead-letters/requeue", json=body, headers=api.operator)
    queues = await api.get("/api/admin/queues", headers=api.operator)
    assert queues[0] == {"name": "places", "messages": 1}
    assert await take_all(queue) == [{"n": 2}]


async def test_the_grid_the_region_and_the_status_of_a_crawled_directory(api):
    records = await api.wiring.records()
    definition = await records.define(Wish("google", STUTTGART))
    await records.cells.add(roots(definition, "Döner", STUTTGART))
    await api.store(make_place("a", district="Süd"))

    cells = (await api.get("/api/admin/grid", headers=api.operator))["features"]
    assert [(c["properties"]["status"], c["properties"]["lastProcessedAt"]) for c in cells] == [
        ("PENDING", None)
    ] * 16
    assert (await api.get("/api/region"))["features"][0]["geometry"]["type"] == "Polygon"
    status = await api.get("/api/admin/status", headers=api.operator)
    assert (status["shops"], status["spending"]["budgetDollars"]) == (1, 0)
    overview = await api.get("/api/directory")
    assert (overview["title"], overview["districts"]) == ("Döner", [{"name": "Süd", "shops": 1}])
    assert [source["credit"] for source in overview["sources"]] == ["Google Maps"]


async def test_only_the_operator_is_told_what_has_failed(api):
    async def fail(*_):
        raise Failure("Cannot use /srv/private.")

    api.context.readers = SimpleNamespace(ask=fail)
    assert "private" not in (await api.get("/api/places", 503))["detail"]
    assert "private" in (await api.get("/api/places", 503, headers=api.operator))["detail"]


async def test_a_damaged_read_model_is_reported_and_ends_no_service(api):
    health, stop = Health(), asyncio.Event()

    async def fail():
        stop.set()
        raise sqlite3.DatabaseError("database disk image is malformed")

    api.context.catch_up = fail
    await serve(api.context, open_port(api.wiring), health, stop)
    assert "malformed" in health.problems["api"]
