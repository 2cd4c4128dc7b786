"""The request that every client of an outside service makes."""

import socket

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from multidict import CIMultiDict

from placescout_common.exchange import NoAnswer, exchange, open_session, retry_after

NOON = "Tue, 02 Mar 2027 12:00:00 GMT"


async def ask(url):
    async with open_session(url, "tests") as session:
        return await exchange(
            session, "GET", url, seconds=5, most_bytes=1000, params={"key": "k3y"}
        )


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "1", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Tue, 02 Mar 2027 12:01:30 GMT", "date": NOON}, 90),
        ({"retry-after": "Tuesday, 02-Mar-27 12:01:30 GMT", "date": NOON}, 90),
        ({"retry-after": "Tue Mar  2 12:01:30 2027", "date": NOON}, 90),
        ({"retry-after": "Sun, 06 Nov 1994 08:49:37 GMT"}, 0),
        *[({"retry-after": junk}, None) for junk in ("", "-1", "nan", "1e9", "²", "soon")],
    ],
)
def test_a_wait_is_read_in_every_form_that_servers_send(headers, seconds):
    assert retry_after(CIMultiDict(headers)) == seconds


@pytest.mark.parametrize(("size", "is_cut"), [(1000, False), (1001, True), (50_000_000, True)])
async def test_a_body_is_read_only_up_to_its_limit(size, is_cut):
    async def reply(_):
        return web.Response(body=bytes(size))

    async with RawTestServer(reply) as server:
        answer = await ask(str(server.make_url("/")))
    assert answer.is_cut == is_cut
    assert len(answer.body) < 5_000_000


async def test_a_request_that_never_left_says_so_without_its_key():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(NoAnswer) as raised:
            await ask(f"http://127.0.0.1:{closed.getsockname()[1]}/k3y/search")
    assert not raised.value.was_sent
    assert "k3y" not in str(raised.value)
