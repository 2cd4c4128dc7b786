"""No packet leaves here: names go to a fake resolver, and no socket is ever made."""

import socket

import pytest
from aiohttp.abc import AbstractResolver

from placescout_common.web.fetcher import Limits, Manner, open_fetcher
from placescout_common.web.guard import web_url
from placescout_common.web.problems import NotRead
from tests.websites.hosts import redirect

PUBLIC = "93.184.215.14"


class FakeNetwork(AbstractResolver):
    def __init__(self, *answers, own_port=None):
        self.answers, self.own_port, self.names, self.dialled = list(answers), own_port, [], []

    async def resolve(self, host, port=0, family=0):
        self.names.append(host)
        addresses = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        return [
            {"hostname": host, "host": one, "port": port, "family": 0, "proto": 0, "flags": 0}
            for one in addresses
        ]

    async def close(self):
        pass

    def socket(self, info):
        if info[4][:2] == ("127.0.0.1", self.own_port):
            return socket.socket()
        self.dialled.append(info[4][0])
        raise OSError("there is no network")

    async def refusal(self, url, *allowed, **manner):
        manner = Manner("test", allowed, first_retry_seconds=0, **manner)
        async with open_fetcher(manner, self, self.socket) as fetcher:
            with pytest.raises(NotRead) as caught:
                await fetcher.get(web_url(url), Limits(1000))
        return caught.value


HOSTS = """
    127.0.0.1 127.1 2130706433 0x7f.1 0x7f000001 0177.0.0.1 127.0.0.1. １２７.０.０.１ 0 0.0.0.0
    10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 168.63.129.16 100.64.0.1 192.0.0.192 224.0.0.1
    255.255.255.255 999.1.1.1 localhost LOCALHOST. shop.localhost shop-1.example.com
    [::1] [::] [::ffff:127.0.0.1] [::ffff:a00:1] [::10.0.0.1] [64:ff9b::a00:1] [2002:7f00:1::]
    [fd00::1] [fe80::1] [fe80::1%25eth0] [fec0::1] [ff02::1] [2001::1]
"""


async def test_no_spelling_of_an_inner_address_is_dialled():
    network = FakeNetwork([PUBLIC])
    for host in HOSTS.split():
        assert (await network.refusal(f"http://{host}/")).problem == "policy_deny", host
    assert network.names == network.dialled == []


async def test_other_schemes_and_credentials_are_refused():
    network = FakeNetwork([PUBLIC])
    for url in (
        "file:///x",
        "ftp://ali.de/",
        "http://u:p@ali.de/",
        "http://ali.de:99999",
        "http:x",
    ):
        assert (await network.refusal(url)).problem == "policy_deny", url
    assert network.dialled == []


@pytest.mark.parametrize("answer", [["10.0.0.1"], [PUBLIC, "127.0.0.1"], ["::ffff:10.0.0.1"]])
async def test_a_name_with_an_inner_address_is_refused_with_the_way_out(answer):
    network = FakeNetwork(answer)
    assert "PLACESCOUT_ALLOW_HOSTS" in str(await network.refusal("https://ali.de/"))
    assert network.dialled == []


async def test_the_address_that_was_checked_is_dialled_and_no_proxy(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.lan:3128")
    network = FakeNetwork([PUBLIC], ["10.0.0.1"])
    assert (await network.refusal("http://ali.de/")).problem == "policy_deny"
    assert (network.names, network.dialled) == (["ali.de"] * 2, [PUBLIC])


async def test_an_exception_holds_for_its_name_and_port_alone():
    network = FakeNetwork(["10.0.0.1"])
    assert (await network.refusal("http://shop.lan:81/", "shop.lan:81")).problem == "network"
    for url in ("http://shop.lan:82/", "http://other.lan:81/", "http://10.0.0.1:81/"):
        assert (await network.refusal(url, "shop.lan:81")).problem == "policy_deny"


@pytest.mark.parametrize("target", ["http://10.0.0.1/", "http://inner.lan/", "file:///x"])
async def test_each_redirect_is_checked(serve, target):
    host = await serve({"/": redirect(target)})
    network = FakeNetwork(["10.0.0.1"], own_port=web_url(host.url).port)
    assert (await network.refusal(host.url, host.url[7:])).problem == "policy_deny"
    assert (host.paths, network.dialled) == (["/"], [])


async def test_with_a_stand_in_not_even_an_allowed_name_is_looked_up(serve):
    host = await serve({})
    network = FakeNetwork([PUBLIC], own_port=web_url(host.url).port)
    assert (
        await network.refusal("https://ali.de/x", "ali.de", stand_in=host.url)
    ).problem == "gone"
    assert (host.asked[0].headers["Host"], network.names, network.dialled) == ("ali.de", [], [])
