import json

import aiohttp
import pytest

from placescout_simulator.chat import ChatSimulator

SCHEMA = {
    "properties": {"summary": {}, "highlights": {}},
    "required": ["summary", "highlights"],
    "additionalProperties": False,
}
FACTS = 'Name: "Efes"\nMenu: null\nDiets: ["vegan", "halal"]'
BEARER = {"Authorization": "Bearer simulator-key"}


def request(content=FACTS, name="shop", schema=SCHEMA, **more):
    form = {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}
    messages = [{"role": "user", "content": content}]
    return {"model": "m", "messages": messages, "response_format": form} | more


async def post(body, headers=BEARER, base="/v1", **attributes):
    async with ChatSimulator() as chat, aiohttp.ClientSession(chat.url) as http:
        vars(chat).update(attributes)
        async with http.post(f"{base}/chat/completions", json=body, headers=headers) as response:
            return response.status, await response.json()


async def test_it_repeats_the_known_facts_in_the_form_asked_for():
    _, reply = await post(request())
    assert json.loads(reply["choices"][0]["message"]["content"]) == {
        "summary": "Efes is listed in this directory.",
        "highlights": ["Diets: vegan, halal"],
    }
    _, reply = await post(request(max_tokens=3))
    assert reply["choices"][0]["finish_reason"] == "length"


def image(url):
    return request([{"type": "image_url", "image_url": {"url": url}}])


@pytest.mark.parametrize(
    ("body", "options", "status"),
    [
        (request(), {"headers": {}}, 401),
        (request(), {"base": "/openai/v1"}, 401),
        (request(name="a shop"), {}, 400),
        (request(schema=SCHEMA | {"required": ["summary"]}), {}, 400),
        (request(max_tokens=9), {"reasons": True}, 400),
        (request(temperature=0), {"reasons": True}, 400),
        (image("https://example.org/a.jpg"), {}, 400),
        (image("data:image/png;base64,AAAA"), {"sees": False}, 400),
        (image("data:image/png;base64,AAAA"), {}, 200),
        ([], {}, 400),
    ],
)
async def test_it_refuses_what_real_endpoints_refuse(body, options, status):
    assert (await post(body, **options))[0] == status
