"""The simulated Azure Vision answers and refuses as the real one is documented to."""

import io

import aiohttp
import pytest
from PIL import Image

from placescout_simulator.vision import VisionSimulator


def jpeg(side=64):
    file = io.BytesIO()
    Image.new("RGB", (side, side)).save(file, "JPEG")
    return file.getvalue()


async def analyse(vision, body=None, key="simulator-key", version="2024-02-01"):
    async with aiohttp.request(
        "POST",
        f"{vision.url}/computervision/imageanalysis:analyze?api-version={version}&features=tags",
        data=jpeg() if body is None else body,
        headers={"Ocp-Apim-Subscription-Key": key},
    ) as response:
        return response.status, await response.json(), response.headers


@pytest.fixture
async def vision(clock):
    async with VisionSimulator(clock=clock) as simulator:
        yield simulator


async def test_a_picture_always_gets_the_same_tags(vision):
    status, reply, _ = await analyse(vision)
    assert (status, reply["metadata"]) == (200, {"width": 64, "height": 64})
    assert set(reply["tagsResult"]["values"][0]) == {"name", "confidence"}
    assert (await analyse(vision))[1] == reply


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"<html>", "InvalidImageFormat"), (jpeg(50), "InvalidImageSize")],
    ids=["html", "small"],
)
async def test_a_bad_picture_is_refused_with_its_cause(vision, body, cause):
    status, reply, _ = await analyse(vision, body)
    assert (status, reply["error"]["innererror"]["code"]) == (400, cause)


async def test_key_version_and_quota_are_checked(vision):
    vision.quota = 1
    tries = [{"key": "wrong"}, {"version": "3.2"}, {}, {}]
    assert [(await analyse(vision, **options))[0] for options in tries] == [401, 404, 200, 403]


async def test_over_the_rate_it_says_how_long_to_wait(vision, clock):
    vision.per_minute = 1
    await analyse(vision)
    clock.advance(seconds=20)
    status, _, headers = await analyse(vision)
    assert (status, headers["Retry-After"]) == (429, "40")
    clock.advance(seconds=40)
    assert (await analyse(vision))[0] == 200
