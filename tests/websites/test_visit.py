import asyncio
import itertools
import secrets
from datetime import timedelta

import pytest
from aiohttp import web

from placescout.wiring.sites import read_site
from placescout_common.errors import BadInput
from placescout_common.storage.ports import Delivery
from placescout_common.worker import Later
from placescout_simulator.websites import WebsiteSimulator
from placescout_websites import caller, frontier
from tests.websites.hosts import menu, page, redirect, shop_site


def streaming(piece, pause):
    async def answer(request):
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        while True:
            await response.write(piece)
            await asyncio.sleep(pause)

    return answer


async def endless_links(_):
    links = (f"/karte-{secrets.token_hex(4)}" for _ in range(200))
    return web.Response(text=page(*links, text=secrets.token_urlsafe()), content_type="text/html")


async def wrong_charset(_):
    return web.Response(body=menu(6).encode(), headers={"Content-Type": "text/html; charset=nope"})


async def test_each_hostile_site_costs_only_itself(make_town, serve):
    town = await make_town(
        PLACESCOUT_WEBSITES_TIMEOUT_SECONDS=1, PLACESCOUT_MAX_DOCUMENT_BYTES=10**6
    )
    sites = {
        "links": ({"/robots.txt": 404, "*": endless_links}, "no_menu", None),
        "endless": ({"/": streaming(b"x" * 65536, 0)}, "unreachable", "too_large"),
        "slow": ({"/": streaming(b"x", 0.1)}, "unreachable", "timeout"),
        "loop": ({"*": redirect("/again")}, "unreachable", "redirect_loop"),
        "robots": ({"/robots.txt": streaming(b"#" * 65536, 0), "/": menu(7)}, 7, None),
        "pdf": ({"/": page("/k.pdf"), "/k.pdf": b"%PDF-1.7 junk"}, "no_menu", "parser_failure"),
        "charset": ({"/": wrong_charset}, 6, None),
        "good": (shop_site(), 7.5, None),
    }
    hosts = {name: await serve(files) for name, (files, *_) in sites.items()}
    for name, host in hosts.items():
        await town.add(name, host.url)
    await town.add("malformed", "http://[")
    await town.visit()
    for name, (_, price, problem) in sites.items():
        last = (await town.site(name)).decisions[-1]
        assert (await town.price(name), last.problem) == (price, problem), name
    assert max(len(host.asked) for host in hosts.values()) == 13
    assert await town.price("malformed") == "not_allowed"


async def test_the_menu_is_found_within_the_page_limit_and_no_other_host_is_asked(make_town, serve):
    town, other = await make_town(PLACESCOUT_PAGES_PER_SITE=3), await serve({"*": menu(1)})
    links = f"{other.url}/speisekarte", *(f"/seite{n}" for n in range(50)), "/karte", "/menu"
    host = await serve({"/": page(*links), "/karte": redirect(other.url), "/menu": menu(7)})
    await town.add("a", host.url)
    await town.visit()
    assert (await town.price(), host.paths[1:], other.asked) == (7, ["/", "/karte", "/menu"], [])


async def test_robots_txt_holds_for_where_a_redirect_leads(town, serve):
    rules = "User-agent: *\nDisallow: /intern"
    host = await serve({"/robots.txt": rules, "/": redirect("/intern"), "/intern": menu(7)})
    await town.add("a", host.url)
    await town.visit()
    assert (await town.price(), host.paths) == ("not_allowed", ["/robots.txt", "/"])


async def test_a_sitemap_leads_to_a_menu_that_no_link_does(town, serve):
    host, other = await serve({"/": page(), "/karte": menu(7)}), await serve({})
    host.files["/robots.txt"] = f"Sitemap: {host.url}/s.xml\nSitemap: {other.url}/s.xml"
    host.files["/s.xml"] = f"<urlset><url><loc>{host.url}/karte</loc></url></urlset>"
    await town.add("a", host.url)
    await town.visit()
    assert (await town.price(), other.asked) == (7, [])
    assert await town.visit(everything=True) == {"sites": 1, "skip": 3}


async def test_shops_on_a_shared_host_get_their_own_prices_or_none(town, serve):
    everyone = "/ali/", "/veli/", "/"
    host = await serve(
        {
            "/": menu(3, *everyone, title="Alle Läden"),
            "/ali/": page("karte", "/veli/karte", *everyone),
            "/ali/karte": menu(7),
            "/veli/karte": menu(5),
            "/veli/": page("karte"),
            "/weg/": redirect("/"),
        }
    )
    for name in ("ali", "veli", "weg"):
        await town.add(name, f"{host.url}/{name}/")
    await town.add("social", "https://www.facebook.com/ali")
    await town.visit()
    prices = [await town.price(name) for name in ("ali", "veli", "weg", "social")]
    assert prices == [7, 5, "unreachable", "not_allowed"]


@pytest.mark.parametrize(("title", "price"), [("Ali Baba Grill", 7), ("Veli", "unreachable")])
async def test_a_domain_that_leads_elsewhere_counts_if_it_names_the_shop(town, serve, title, price):
    new = await serve({"/": page("/karte", title=title), "/karte": menu(7)})
    await town.add("a", (await serve({"/": redirect(new.url)})).url)
    for _ in range(2):
        await town.visit(everything=True)
        assert await town.price() == price


async def test_requests_to_a_host_keep_its_delay_from_shop_to_shop(town, serve):
    host = await serve(shop_site() | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.05"})
    await town.add("a", host.url)
    await town.add("b", host.url)
    await town.visit()
    assert len(host.asked) == 7
    assert min(b.at - a.at for a, b in itertools.pairwise(host.asked)) > 0.045


async def test_a_replica_leaves_a_host_to_the_one_that_is_at_it(town, make_town, serve):
    arrived, go_on = asyncio.Event(), asyncio.Event()

    async def held(_):
        arrived.set()
        await go_on.wait()
        return web.Response(text=menu(7), content_type="text/html")

    host, replica = await serve({"/": held}), await make_town()
    await town.add("a", host.url)
    await town.add("b", host.url)
    first, second = (Delivery(key, f'{{"storeId": "{key}"}}', 1, 0, "") for key in "ab")
    visit = asyncio.create_task(town.service.handle(first))
    await arrived.wait()
    with pytest.raises(Later):
        await replica.service.handle(second)
    assert host.paths == ["/robots.txt", "/"]
    go_on.set()
    await visit
    await replica.service.handle(second)
    assert await town.price("b") == 7


async def test_a_host_that_asks_for_a_long_pause_gets_it_and_the_visit_goes_on_later(town, serve):
    async def too_many(_):
        host.files["/speisekarte"] = menu(7)
        return web.Response(status=429, headers={"Retry-After": "7200"})

    host = await serve(shop_site() | {"/speisekarte": too_many})
    await town.add("a", host.url)
    await town.visit()
    assert (await town.site()).due_at == town.clock() + timedelta(hours=2)
    assert (await town.price(), host.paths[-1]) == ("not_read_yet", "/speisekarte")
    await town.visit(hours=2)
    assert (await town.price(), host.paths.count("/")) == (7, 1)


@pytest.mark.parametrize("quota", ["WEBSITES_DAILY_REQUESTS", "HOST_DAILY_REQUESTS"])
async def test_a_spent_quota_leaves_the_rest_to_the_next_day(make_town, serve, quota):
    town, host = await make_town(**{f"PLACESCOUT_{quota}": 2}), await serve(shop_site())
    await town.add("a", host.url)
    assert ((await town.visit())["over_quota"], len(host.asked)) == (1, 2)
    await town.visit(everything=True)
    assert len(host.asked) == 2
    await town.visit(days=1)
    assert await town.price() == 7.5


async def test_blocked_hosts_and_types_are_not_read(make_town, serve):
    blocked, host = await serve(shop_site()), await serve({"/": b"%PDF-1.7"})
    town = await make_town(
        PLACESCOUT_BLOCK_HOSTS=blocked.url[7:], PLACESCOUT_BLOCK_MEDIA_TYPES="application/pdf"
    )
    await town.add("a", blocked.url)
    await town.add("b", host.url)
    assert await town.visit() == {"sites": 2, "policy_deny": 1, "unsupported_media": 1}
    assert blocked.asked == []


async def test_a_dry_run_reads_the_simulators_sites_as_their_prices_drift(make_town):
    town = await make_town(PLACE_SEARCH_DRY_RUN=True)
    truth, hosts = WebsiteSimulator(town.clock), [f"shop-{n:x}.example.com" for n in range(20)]
    for host in hosts:
        await town.add(host, f"https://{host}/")
    for _ in range(2):
        await town.visit(days=60)
        prices = [(await town.place(host)).reference_price for host in hosts]
        assert [price and price.amount for price in prices] == list(map(truth.price_of, hosts))
    assert None in prices
    assert any(old and new for old, new in await town.price_events())


async def test_a_site_is_read_without_a_directory_and_a_refusal_names_the_setting(town, serve):
    host, settings = await serve(shop_site()), town.wiring.settings
    read = dict(await read_site(settings, host.url))
    assert read[f"{host.url}/speisekarte"].items[0].price == 7.5
    with pytest.raises(BadInput, match="PLACESCOUT_ALLOW_HOSTS"):
        await read_site(settings.model_copy(update={"allowed_hosts": []}), host.url)


@pytest.mark.parametrize(
    "files",
    [
        {"/": page("/menu-alt", "/speisekarte")},
        {"/": page("/menu-alt", "/speisekarte"), "/menu-alt": 500},
        {"/": redirect("/start"), "/start": page("/speisekarte")},
    ],
)
async def test_a_long_crawl_delay_gets_past_a_dead_link_and_a_redirect(
    town, serve, monkeypatch, files
):
    for module in (caller, frontier):
        monkeypatch.setattr(module, "LONGEST_WAIT", timedelta(seconds=0.01))
    rules = {"/robots.txt": "User-agent: *\nCrawl-delay: 60"}
    await town.add("a", (await serve(rules | files | {"/speisekarte": menu(7)})).url)
    for _ in range(3):
        await town.visit(minutes=2)
    assert (await town.price(), (await town.site()).unfinished_since) == (7, None)


@pytest.mark.parametrize(
    ("links", "price"), [("/karte /x /y", 8), ("/menu /karte", "not_read_yet")]
)
async def test_a_visit_that_never_ends_keeps_no_old_price(town, serve, links, price):
    async def too_many(_):
        return web.Response(status=429, headers={"Retry-After": "7200"})

    host = await serve({"/": page("/karte"), "/karte": menu(7), "/x": too_many, "/menu": too_many})
    await town.add("a", host.url)
    await town.visit()
    host.files["/"] = page(*links.split())
    await town.visit(days=1)
    host.files["/karte"] = menu(8)
    for _ in range(2):
        await town.visit(days=8)
    assert await town.price() == price


async def test_a_robots_txt_without_content_allows_everything(town, serve):
    await town.add("a", (await serve(shop_site() | {"/robots.txt": 204})).url)
    await town.visit()
    assert await town.price() == 7.5
