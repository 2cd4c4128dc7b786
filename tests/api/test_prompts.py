import asyncio

import pytest

from placescout.wiring.analyzing import open_service
from placescout_catalog.placeholders import PLACEHOLDERS
from placescout_common.health import Health
from placescout_simulator.chat import ChatSimulator
from tests.analyzer.office import endpoint_settings, price, shop

SAMPLE = {"template": "Name: {{shop_name}}", "placeId": "a"}


async def post(api, path, body=None, status=200):
    response = await api.request("POST", f"/api/admin/{path}", json=body, headers=api.operator)
    assert response.status == status, response.body
    return await response.json()


async def get(api, path, status=200, **params):
    return await api.get(f"/api/admin/{path}", status, headers=api.operator, **params)


@pytest.fixture
async def staffed(make_api, clock):
    """An API with two shops, an analyzer that works when a test says so, and its endpoint."""
    async with ChatSimulator() as chat:
        api = await make_api(**endpoint_settings(chat))
        await api.store(shop("a"), shop("b"), shop("closed", status="closed"))
        yield api, await open_service(api.wiring, Health(), clock), chat


async def test_the_catalog_is_public_and_lists_every_placeholder(api):
    catalog = await api.get("/api/placeholders/catalog")
    entries = [entry for category in catalog["categories"] for entry in category["placeholders"]]
    assert catalog["total_count"] == len(entries) == len(PLACEHOLDERS)
    assert entries[0] == {
        "key": "shop_name",
        "placeholder": "{{shop_name}}",
        "description": "The name",
        "example": '"Café Efes"',
        "data_type": "text",
    }


async def test_saves_at_once_each_get_a_version_and_a_rollback_is_one_more(api):
    drafts = [{"template": f"{number} {{{{price}}}}"} for number in range(22)]
    saved = await asyncio.gather(*(post(api, "prompts", draft) for draft in drafts))
    assert sorted(each["version"] for each in saved) == list(range(1, 23))
    restored = await post(api, "prompts/0/restore")
    assert (restored["version"], restored["restoredFrom"]) == (23, 0)
    assert await post(api, "prompts", {"template": restored["template"]}) == restored
    first = await get(api, "prompts")
    second = await api.get(first["next"], headers=api.operator)
    history = first["items"] + second["items"]
    assert [each["version"] for each in history] == list(range(23, -1, -1))
    assert {each["template"] for each in history[1:-1]} == {each["template"] for each in drafts}
    assert second["next"] is None
    await post(api, "prompts/24/restore", status=404)


async def test_an_unknown_key_is_refused_with_the_nearest(api):
    refusal = await post(api, "prompts", {"template": "{{ratng}}"}, 422)
    assert "{{rating}}" in refusal["detail"][0]["msg"]
    assert len((await get(api, "prompts"))["items"]) == 1


async def test_a_preview_reads_the_shop_fresh_and_its_past_from_events(staffed):
    api, _, chat = staffed
    await api.change("a", reference_price=price(8), rating=4.1)
    template = "{{price}} {{price_trend}} {{rating_trend}} {{menu}} {{neighbour_count}}"
    preview = await post(api, "prompts/preview", SAMPLE | {"template": template})
    assert preview["prompt"] == (
        '"Döner: 8,00 €" "seit 03/2027 von 7,50 € auf 8,00 € gestiegen" '
        '"seit 03/2027 von 4,4 auf 4,1 gesunken" null "mindestens 1"'
    )
    assert "do not mention photos" in preview["rules"]
    assert not chat.replies
    await post(api, "prompts/preview", SAMPLE | {"placeId": "nowhere"}, 404)


async def test_a_trial_is_one_booked_call_and_stores_no_analysis(staffed):
    api, service, chat = staffed
    trial = await post(api, "trials", SAMPLE, 202)
    assert await post(api, "trials", SAMPLE, 202) == trial
    await asyncio.gather(service.run_trials(), service.run_trials())
    done = await get(api, f"trials/{trial['id']}")
    assert (done["state"], done["writeUp"]["summary"][:6]) == ("done", "Efes a")
    assert (chat.replies, await service.analyzer.chat.cap.calls_left()) == ({200: 1}, 499)
    assert (await api.directory.places.get("a")).ai_analysis is None

    chat.always = "lie"
    trial = await post(api, "trials", SAMPLE, 202)
    await service.run_trials()
    assert "0.99" in (await get(api, f"trials/{trial['id']}"))["problem"]
    await post(api, "trials", SAMPLE | {"placeId": "closed"}, 422)


async def test_a_trial_that_nobody_took_in_time_is_never_paid_for(staffed, clock):
    api, service, chat = staffed
    trial = await post(api, "trials", SAMPLE, 202)
    assert await api.directory.shop_queue.is_empty()
    clock.advance(minutes=11)
    await service.run_trials()
    assert (await get(api, f"trials/{trial['id']}"))["state"] == "failed"
    assert not chat.replies


async def test_it_is_known_whether_an_analyzer_runs_and_a_trial_sends_no_message(staffed, clock):
    api, service, _ = staffed
    await service.show_presence()
    assert (await get(api, "analyzer"))["running"]
    clock.advance(minutes=1)
    assert not (await get(api, "analyzer"))["running"]
    await post(api, "trials", SAMPLE, 202)
    assert await api.directory.shop_queue.is_empty()


async def test_analyse_again_takes_the_calls_that_it_counted_and_no_more(staffed):
    api, service, chat = staffed
    await service.drain(asyncio.Event())
    await service.sweep_if_due()
    assert (await get(api, "analyze-again"))["calls"] == 0
    await post(api, "prompts", {"template": "{{price}}"})
    assert (await get(api, "analyze-again"))["calls"] == 2
    await post(api, "analyze-again", {"calls": 1}, 409)
    await service.sweep_if_due()
    assert await api.directory.shop_queue.is_empty()
    await post(api, "analyze-again", {"calls": 2}, 202)
    await service.sweep_if_due()
    assert await api.directory.shop_queue.depth() == 2
    await service.drain(asyncio.Event())
    assert (chat.replies[200], (await get(api, "analyze-again"))["calls"]) == (4, 0)


async def test_the_analyzers_dead_letters_are_requeued_and_anothers_left_alone(staffed):
    api, service, chat = staffed
    queue = api.directory.shop_queue
    await queue.send(['{"storeId": "a", "revision": 1}'])
    await queue.dead_letter((await queue.receive(1))[0], "Another consumer's trouble")
    chat.script.append("filter")
    await service.drain(asyncio.Event())
    assert [each["queue"] for each in await get(api, "dead-letters")] == ["classified-images"]
    await post(api, "dead-letters/requeue", {})
    await service.drain(asyncio.Event())
    assert (chat.replies[200], len(await queue.dead_letters())) == (2, 1)


async def test_without_an_endpoint_there_is_nothing_to_analyse_again(api):
    assert await get(api, "analyzer") == {"running": False, "author": None, "problem": None}
    await post(api, "analyze-again", {"calls": 9}, 409)


async def test_all_but_the_catalog_needs_the_token(api):
    paths = (await api.get("/openapi.json"))["paths"]
    routes = [(m, p) for p in paths for m in paths[p] if "prompts" in paths[p][m].get("tags", [])]
    statuses = {
        p: (await api.request(m, p.replace("{", "").replace("}", ""))).status for m, p in routes
    }
    assert statuses.pop("/api/placeholders/catalog") == 200
    assert set(statuses.values()) == {401}
