import pytest

from placescout_catalog.statistics.snapshots import open_snapshots
from tests.polling import until
from tests.websites.fixtures import OWN_HOSTS
from tests.websites.hosts import Host, shop_site


@pytest.mark.usefixtures("each_backend")
async def test_a_listed_shop_gets_its_price_and_another_says_why_not(cli):
    host = await cli.stack.enter_async_context(Host(shop_site()))
    shy = await cli.stack.enter_async_context(Host({"/robots.txt": "User-agent: *\nDisallow: /"}))
    cli.env |= {name: str(value) for name, value in OWN_HOSTS.items()}
    (cli.folder / "shops.csv").write_text(
        f"name,lat,lon,website\nAli Baba,48.78,9.18,{host.url}\nVeli Grill,48.79,9.19,{shy.url}\n"
    )
    await cli.ok("import", "shops.csv")
    first = (await cli.ok("websites", "--json")).json
    assert (first["parsed"], first["shops"]) == (3, {"priced": 1, "not_allowed": 1})
    [today] = await (await open_snapshots(await cli.directory())).first()
    assert today.whole.median_prices == {"EUR": 7.5}
    again = (await cli.ok("websites", "--all", "--json")).json
    assert (again["parsed"], again["documents"]["unchanged"]) == (0, 3)
    assert "7.50 EUR" in (await cli.ok("websites", "--why", "ali baba")).out
    why = (await cli.ok("websites", "--why", "veli", "--json")).json
    assert (why["whyNoPrice"], why["decisions"][0]["problem"]) == ("not_allowed", "robots_deny")


async def test_the_service_finds_due_sites_without_a_crawler_beside_it(cli):
    host = await cli.stack.enter_async_context(Host(shop_site()))
    (cli.folder / "shops.csv").write_text(f"name,lat,lon,website\nAli Baba,48.78,9.18,{host.url}")
    await cli.ok("import", "shops.csv")
    places = (await cli.directory()).places
    await cli.start("run", "websites", **OWN_HOSTS)

    async def price():
        return (await places.first())[0].reference_price

    assert (await until(price)).amount == 7.5
