import aiohttp

from placescout_simulator.websites import WebsiteSimulator

HOSTS = [f"shop-{number:x}.example.com" for number in range(200)]


def test_most_sites_have_a_price_and_some_prices_change_in_a_month(clock):
    sites = WebsiteSimulator(clock)
    before = list(map(sites.price_of, HOSTS))
    clock.advance(days=30)
    changed = sum(old != sites.price_of(host) for host, old in zip(HOSTS, before, strict=True))
    assert 10 < before.count(None) < 50
    assert 20 < changed < 100


async def test_a_page_keeps_its_etag_until_its_price_is_changed(clock):
    async with WebsiteSimulator(clock) as sites, aiohttp.ClientSession(sites.url) as http:

        async def get(host, **headers):
            async with http.get("/", headers={"Host": host} | headers) as response:
                return response.status, response.headers.get("ETag"), await response.text()

        host = await anext(host for host in HOSTS if "€" in (await get(host))[2])
        unchanged = {"If-None-Match": (await get(host))[1]}
        assert (await get(host, **unchanged))[0] == 304
        sites.prices[host] = 12.3
        assert "12,30" in (await get(host, **unchanged))[2]
        assert (await get("ali.de"))[0] == 404
