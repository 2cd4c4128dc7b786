"""The stated limits of the API: at each, and just over it."""

import json

import pytest

from placescout_common.errors import BadInput
from tests.api.conftest import api, make_api
from tests.websites.fixtures import make_town

__all__ = ["api", "make_api", "make_town"]

RUNS = "/api/crawler/runs"


async def answer(api, method, path, **options):
    response = await api.request(method, path, headers=api.operator, **options)
    return response.status, response.body.decode()


async def test_a_query_over_a_limit_is_refused_with_that_limit(api):
    for path, most, query in [
        ("/api/places", 1000, lambda n: {"limit": n}),
        ("/api/changes", 1000, lambda n: {"limit": n}),
        ("/api/places", 200, lambda n: {"q": "x" * n}),
        ("/api/search", 100, lambda n: {"q": "Pide", "limit": n}),
        ("/api/search", 200, lambda n: {"q": "x" * n}),
        ("/api/search", 12, lambda n: {"q": " ".join(f"word{chr(102 + i)}x" for i in range(n))}),
    ]:
        assert (await answer(api, "GET", path, params=query(most)))[0] == 200
        status, text = await answer(api, "GET", path, params=query(most + 1))
        assert (status, str(most) in text) == (422, True), text


@pytest.mark.parametrize(
    ("most", "template"),
    [(8000, lambda n: "{{price}}".ljust(n, "ö")), (100, lambda n: "{{price}}" * n)],
    ids=["characters", "placeholders"],
)
async def test_a_prompt_over_a_limit_leaves_the_saved_one(api, most, template):
    path = "/api/admin/prompts"
    assert (await answer(api, "POST", path, json={"template": template(most)}))[0] == 200
    status, text = await answer(api, "POST", path, json={"template": template(most + 1)})
    assert (status, f"{most:,}" in text) == (422, True), text
    assert (await api.context.analyses.prompts.current("")).template == template(most)


async def test_a_run_has_50_origins_and_1_mb(api):
    urls = [f"https://shop.invalid/{number}" for number in range(51)]
    for under, over, cause in [
        ({"origins": urls[:50]}, {"origins": urls}, "50"),
        (
            {"origin_url": urls[0], "content": "ö" * 499_000},
            {"origin_url": urls[0], "content": "ö" * 500_001},
            "1,000,000 bytes",
        ),
    ]:
        assert (await answer(api, "POST", RUNS, json=under))[0] == 202
        status, text = await answer(api, "POST", RUNS, json=over)
        assert (status, cause in text) == (422, True), text
    assert len((await api.get(RUNS, headers=api.operator))["items"]) == 2


async def test_a_shop_has_10_requested_documents(api, make_town):
    town = await make_town(api.wiring)
    await town.add("a", None)
    urls = [f"https://shop.invalid/{number}" for number in range(11)]
    for origins in (urls[:10], urls[10:]):
        body = {"origins": origins, "place_id": "a", "content": "<p>Döner 7,50 €"}
        _, text = await answer(api, "POST", RUNS, json=body)
        await town.visit()
        _, text = await answer(api, "GET", f"{RUNS}/{json.loads(text)['id']}")
        assert ("may have 10 requested documents" in text) == (len(origins) == 1)
    assert await town.price() == 7.5


async def test_a_token_that_others_can_try_has_16_characters(make_api):
    await make_api(PLACESCOUT_ADMIN_TOKEN="x" * 16, PLACESCOUT_PUBLIC_URL="https://a.example")
    with pytest.raises(BadInput, match="at least 16 characters"):
        await make_api(PLACESCOUT_ADMIN_TOKEN="x" * 15, PLACESCOUT_PUBLIC_URL="https://a.example")
