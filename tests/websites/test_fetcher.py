import asyncio
import gzip
import tracemalloc

import pytest
from aiohttp import web

from placescout_common.web.fetcher import Limits, Manner, open_fetcher
from placescout_common.web.guard import web_url
from placescout_common.web.problems import NotRead
from tests.websites.hosts import redirect


@pytest.fixture
async def get():
    async with open_fetcher(Manner("tester", ["127.0.0.1"], first_retry_seconds=0)) as fetcher:

        async def fetch(host, most=100_000):
            try:
                return (await fetcher.get(web_url(host.url), Limits(most, ["text/html"]))).body
            except NotRead as error:
                return error.problem

        yield fetch


def answering(*replies):
    left = list(replies)

    async def answer(_):
        return web.Response(**left.pop(0) if len(left) > 1 else left[0])

    return {"/": answer}


def packed(body):
    return answering({"body": body, "headers": {"Content-Encoding": "gzip"}})


async def test_bytes_count_after_decompression_and_a_bomb_is_not_inflated(serve, get):
    assert await get(await serve(packed(gzip.compress(b"x" * 100_000)))) == b"x" * 100_000
    bomb = await serve(packed(gzip.compress(bytes(50_000_000))))
    tracemalloc.start()
    try:
        assert await get(bomb) == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("body", [b"not gzip", gzip.compress(bytes(range(256)))[:-20]])
async def test_a_damaged_body_is_no_document(serve, get, body):
    assert await get(await serve(packed(body))) == "upstream_error"


async def test_passing_trouble_is_retried_and_lasting_trouble_is_not(serve, get):
    flaky = await serve(answering({"status": 503}, {"status": 429}, {"body": b"ok"}))
    assert await get(flaky) == b"ok"
    for reply, problem, requests in (
        ({"status": 500}, "upstream_error", 3),
        ({"status": 404}, "gone", 1),
        ({"status": 403}, "forbidden", 1),
        ({"status": 429, "headers": {"Retry-After": "3600"}}, "rate_limit", 1),
        ({"body": b"x", "content_type": "video/mp4"}, "unsupported_media", 1),
    ):
        host = await serve(answering(reply))
        assert (await get(host), len(host.asked)) == (problem, requests)


async def test_a_connection_that_breaks_is_retried(serve, get):
    async def hang_up(request):
        host.files["/"] = "whole"
        response = web.StreamResponse(headers={"Content-Length": "100"})
        await response.prepare(request)
        await response.write(b"half")
        await asyncio.sleep(0)
        request.transport.close()
        return response

    host = await serve({"/": hang_up})
    assert await get(host) == b"whole"


async def test_no_cookie_is_sent_back(serve, get):
    async def greet(request):
        response = await redirect("/next")(request)
        response.set_cookie("visitor", "1")
        return response

    host = await serve({"/": greet, "/next": "ok"})
    assert await get(host) == b"ok"
    assert set(host.asked[1].headers) == {"Host", "User-Agent", "Accept", "Accept-Encoding"}
    assert host.asked[1].headers["User-Agent"] == "tester"


async def test_every_robots_header_of_a_reply_counts(serve):
    host = await serve(answering({"headers": [("X-Robots-Tag", tag) for tag in ("a", "NoIndex")]}))
    async with open_fetcher(Manner("tester", ["127.0.0.1"])) as fetcher:
        assert (await fetcher.get(web_url(host.url), Limits(100))).robots_tag == "a, noindex"
