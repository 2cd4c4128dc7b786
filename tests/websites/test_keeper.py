from datetime import timedelta
from types import SimpleNamespace

import pytest
from aiohttp import web

from placescout_catalog.passages.writing import write_page
from placescout_common.clock import stamp
from placescout_common.messages import SiteMessage
from placescout_common.pages import BadTransition, PageState
from placescout_common.place import Status
from placescout_common.storage.ports import Delivery
from placescout_common.worker import Later
from placescout_websites.keeper import Keeper
from placescout_websites.reading import Item, Parsed, Reader, Unreadable
from tests.pages import new_index
from tests.places import FIRST_SEEN
from tests.websites.hosts import CountingEmbedder, menu, page, redirect, shop_site


@pytest.fixture
async def host(town, serve):
    """The site of shop `a`, read once."""
    host = await serve(shop_site())
    town.embedder = CountingEmbedder()
    await town.add("a", host.url)
    await town.visit()
    return host


async def etags(town):
    stores = town.stores
    tables = stores.pages, stores.menus, town.directory.places
    return [[record.etag async for record in table.scan()] for table in tables]


async def test_a_site_gives_a_menu_a_price_and_pages(town, host):
    assert host.paths == ["/robots.txt", "/", "/speisekarte", "/kontakt"]
    place, stored = await town.place(), await town.stores.menus.get("a")
    price = place.reference_price
    assert (price.amount, price.source_url, price.since) == (
        7.5,
        f"{host.url}/speisekarte",
        town.clock(),
    )
    assert {item.name: item.price for item in stored.items}["Lahmacun"] == 5
    assert (place.last_updated, await town.announcements()) == (FIRST_SEEN, ["a"])
    [chunk] = (await town.pages())[price.source_url].chunks
    decision = next(d for d in (await town.site()).decisions if d.source_url == price.source_url)
    assert "Falafel Teller" in chunk.text
    assert chunk.embedding.startswith("first:")
    assert (decision.delta, decision.action, decision.embedding_profile) == (
        "new",
        "upsert",
        "first",
    )
    assert (chunk.metadata.run_id, chunk.metadata.content_hash) == (
        decision.run_id,
        decision.content_hash,
    )
    steps = ["normalise", "frontier", "guardrails", "parse", "delta", "store"]
    assert [step for step, _ in decision.steps] == steps


@pytest.mark.parametrize("has_etags", [True, False])
async def test_an_unchanged_site_is_not_parsed_embedded_or_written(town, host, has_etags):
    before, embedded = await etags(town), len(town.embedder.texts)
    host.has_etags = has_etags
    assert await town.visit(everything=True) == {"sites": 1, "skip": 3}
    assert (await etags(town), len(town.embedder.texts)) == (before, embedded)
    assert "If-None-Match" in host.asked[-1].headers


async def test_a_new_price_is_an_event_and_only_it_gets_a_new_date(town, host):
    first = town.clock()
    await town.announcements()
    host.files["/speisekarte"] = menu(8)
    counts = await town.visit(days=1)
    assert (counts["parsed"], counts["embedded"], await town.announcements()) == (1, 1, ["a"])
    assert await town.price_events() == [(None, 7.5), (7.5, 8)]
    since = {item.name: item.since for item in (await town.stores.menus.get("a")).items}
    assert (since["Döner Kebab"], since["Ayran"]) == (town.clock(), first)


async def test_a_menu_that_moves_is_no_event_and_its_old_page_is_retired(town, host):
    since = (await town.place()).reference_price.since
    await town.announcements()
    host.files |= {"/": page("/karte"), "/karte": menu(7.5)}
    await town.visit(days=1)
    price = (await town.place()).reference_price
    assert (price.source_url, price.since) == (f"{host.url}/karte", since)
    assert (await town.price_events(), await town.announcements()) == ([(None, 7.5)], [])
    old = (await town.pages())[f"{host.url}/speisekarte"]
    assert ([change.state for change in old.lifecycle], old.chunks) == (["active", "retired"], [])
    with pytest.raises(BadTransition):
        old.move_to(PageState.RETIRED, town.clock(), "again")
    await town.visit(days=31)
    assert set(await town.pages()) == {f"{host.url}/", f"{host.url}/karte"}


async def test_a_near_duplicate_is_not_written(town, host):
    host.files["/speisekarte"] = menu(7.5, text="Stand: 01.03.2027")
    await town.visit(days=1)
    before = await etags(town)
    host.files["/speisekarte"] = menu(7.5, text="Stand: 02.03.2027")
    assert await town.visit(days=1) == {"sites": 1, "skip": 3, "parsed": 1}
    assert await etags(town) == before


async def test_a_copy_is_indexed_only_once_its_original_is_gone(town, host):
    host.files |= {"/": page("/speisekarte", "/x"), "/x": menu(7.5)}
    await town.visit(days=1)
    assert f"{host.url}/x" not in await town.searchable()
    assert not (await town.visit(everything=True))["parsed"]
    host.files["/speisekarte"] = 410
    await town.visit(everything=True)
    assert (await town.searchable(), await town.price()) == ({f"{host.url}/", f"{host.url}/x"}, 7.5)


async def test_visits_follow_change_unless_the_operator_sets_the_interval(town, host, make_town):
    async def interval(town, **later):
        assert (await town.visit(**later))["sites"] == 1
        return (await town.site()).due_at - town.clock()

    assert not await town.visit(hours=23)
    assert await interval(town, hours=1) == timedelta(days=2)
    host.files["/speisekarte"] = menu(8)
    assert await interval(town, days=2) == timedelta(days=1)
    fixed = await make_town(PLACESCOUT_WEBSITES_INTERVAL_HOURS=3)
    assert await interval(fixed, days=1) == timedelta(hours=3)


@pytest.mark.parametrize("down", ["/robots.txt", "/", "/speisekarte"])
async def test_a_site_that_is_down_keeps_its_price_for_two_weeks(town, host, down):
    host.files[down] = 503
    for hours in (1, 2):
        await town.visit(days=6)
        assert await town.price() == 7.5
        assert (await town.site()).due_at - town.clock() == timedelta(hours=hours)
    await town.visit(days=3)
    assert await town.price() == "unreachable"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"/": 404}, "unreachable"),
        ({"/": page(title="Diese Domain steht zum Verkauf")}, "unreachable"),
        ({"/": redirect("https://www.lieferando.de/x")}, "not_allowed"),
        ({"/robots.txt": "User-agent: placescout\nDisallow: /"}, "not_allowed"),
        ({"/robots.txt": "User-agent: *\nDisallow: /speise"}, "not_allowed"),
        ({"/speisekarte": 404}, "no_menu"),
        ({"/speisekarte": menu(None)}, "no_reference_dish"),
    ],
)
async def test_a_price_that_is_gone_is_dropped_with_its_reason(town, host, files, reason):
    host.files |= files
    await town.visit(days=1)
    assert (await town.price(), (await town.price_events())[-1]) == (reason, (7.5, None))


async def test_a_shop_that_changes_or_loses_its_website_keeps_nothing_of_it(town, host, serve):
    await town.change("a", website=(await serve({"*": 503})).url)
    await town.visit()
    assert (await town.price(), await town.searchable()) == ("unreachable", set())
    await town.change("a", website=host.url)
    await town.visit()
    assert await town.price() == 7.5
    await town.change("a", website=None)
    await town.visit()
    assert (await town.price(), await town.stores.menus.get("a")) == ("no_website", None)


async def test_the_crawlers_merge_keeps_the_price_and_a_closed_shop_rests(town, host):
    await town.change("a", status=Status.CLOSED, rating=4.0)
    await town.add("excluded", host.url, excluded=True)
    await town.add("retired", host.url, pipeline={"retired": True})
    host.asked.clear()
    await town.visit(everything=True, days=30)
    assert (host.asked, await town.price()) == ([], 7.5)
    await town.change("a", status=Status.OPEN)
    assert (await town.visit())["sites"] == 1


async def test_a_deleted_shop_leaves_nothing(town, host):
    await town.directory.places.delete(["a"])
    await town.visit()
    assert [await town.pages(), await town.site(), await town.stores.menus.get("a")] == [
        {},
        None,
        None,
    ]


async def test_a_model_that_comes_or_changes_later_embeds_what_is_stored(town, serve):
    await town.add("a", (await serve(shop_site())).url)
    await town.visit()
    for profile in ("m", "a", "z"):
        town.embedder = CountingEmbedder(profile)
        assert set(await town.visit()) == {"embedded"}
        chunks = [chunk for page in (await town.pages()).values() for chunk in page.chunks]
        assert {(c.embedding[0], c.metadata.embedding_profile) for c in chunks} == {
            (profile, profile)
        }
    assert not await town.visit()


@pytest.mark.parametrize("store", ["menus", "places", "events", "sites"])
async def test_a_crash_between_writes_loses_no_event_or_announcement(
    town, host, store, monkeypatch
):
    async def crash(writes):
        raise OSError

    await town.announcements()
    host.files["/speisekarte"] = menu(8)
    town.clock.advance(days=1)
    table = getattr(town.stores, store, None) or getattr(town.directory, store)
    real = table._documents.put

    async def put(writes):
        is_turn = all(write.id.startswith("host:") for write in writes)
        return await (real if is_turn else crash)(writes)

    delivery = Delivery("1", '{"storeId": "a"}', 1, 0, "")
    with monkeypatch.context() as patch:
        patch.setattr(table._documents, "put", put)
        with pytest.raises(OSError):  # noqa: PT011
            await town.service.handle(delivery)
    await town.service.handle(delivery)
    assert (await town.price_events())[1:] == [(7.5, 8)]
    assert "a" in await town.announcements()
    assert (await town.stores.menus.get("a")).items[0].price == 8


async def test_a_search_hit_has_the_date_of_its_content(town, host):
    first = town.clock()
    host.files["/speisekarte"] = menu(8)
    await town.visit(days=3)
    with new_index() as db:
        for stored in (await town.pages()).values():
            write_page(db, stored.id, stored.model_dump(mode="json"))
        dates = {row[3]: row[5] for row in db.execute("SELECT * FROM pages")}
    assert dates[f"{host.url}/speisekarte"] == stamp(town.clock())
    assert dates[f"{host.url}/"] == stamp(first)


async def test_a_reader_that_runs_out_of_time_costs_no_price(town, host, monkeypatch):
    async def too_slow(*_):
        raise Unreadable("timeout", "It took too long.")

    host.files["/speisekarte"] = menu(8)
    with monkeypatch.context() as patch:
        patch.setattr(Reader, "read", too_slow)
        assert (await town.visit(days=1))["timeout"] == 1
    await town.visit(hours=1)
    assert await town.price_events() == [(None, 7.5), (7.5, 8)]


@pytest.mark.parametrize("is_down", [False, True])
async def test_a_website_that_narrows_keeps_no_link_to_a_neighbour(town, serve, is_down):
    host = await serve({"/": page("/ali/"), "/ali/": page("/veli/karte", text="Ali")})
    host.files["/veli/karte"] = menu(5)
    await town.add("a", host.url)
    await town.visit()
    await town.change("a", website=f"{host.url}/ali/")
    host.files |= {"/ali/": 403} if is_down else {}
    host.asked.clear()
    await town.visit()
    assert ((await town.place()).reference_price, "/veli/karte" in host.paths) == (None, False)


async def test_a_host_that_always_answers_304_hides_a_new_price_for_a_month_at_most(town, host):
    async def stubborn(request):
        if "If-None-Match" in request.headers:
            return web.Response(status=304)
        return web.Response(text=menu(8), content_type="text/html")

    host.files["/speisekarte"] = stubborn
    await town.visit(days=20)
    assert await town.price() == 7.5
    assert ((await town.visit(days=11))["parsed"], await town.price()) == (1, 8)


@pytest.mark.parametrize(("dish", "reason"), [("Döner", None), ("Pizza", "needs_ocr")])
async def test_a_menu_with_scanned_pages_says_that_it_is_partial(
    town, serve, monkeypatch, dish, reason
):
    async def read(*_):
        return Parsed(blocks=[dish], items=[Item(dish, 7, "EUR")], scanned_pages=2)

    monkeypatch.setattr(Reader, "read", read)
    await town.add("a", (await serve({"/": "%PDF"})).url)
    for _ in ("new", "unchanged"):
        await town.visit(everything=True)
        [decision] = (await town.site()).decisions
        assert decision.problem == "needs_ocr"
        assert "scanned pages (2)" in decision.reason
        assert (await town.stores.menus.get("a")).scanned_pages == 2
        assert (await town.place()).why_no_price == reason


@pytest.mark.parametrize(("tag", "pages"), [("none", 0), ("max-image-preview: none", 2)])
async def test_the_robots_header_none_means_noindex_and_nofollow(town, serve, tag, pages):
    async def start(_):
        headers = {"X-Robots-Tag": tag}
        return web.Response(text=page("/speisekarte"), content_type="text/html", headers=headers)

    await town.add("a", (await serve(shop_site() | {"/": start})).url)
    await town.visit()
    assert len(await town.pages()) == pages


async def test_two_messages_for_one_shop_make_one_visit_and_count_it_once(town, serve, monkeypatch):
    """The classifier sends one for a menu photo, whose reading outlasts the turn at the host."""
    host, read_photos, meanwhile = await serve({"/": menu(7)}), Keeper._read_photos, []
    await town.add("a", host.url)
    body = SiteMessage(store_id="a").model_dump_json()

    async def read_slowly(*arguments):
        if not meanwhile:
            meanwhile.append(SimpleNamespace(id="second", body=body, postponements=0))
            with pytest.raises(Later):
                await town.service.handle(*meanwhile)
        await read_photos(*arguments)

    monkeypatch.setattr(Keeper, "_read_photos", read_slowly)
    assert (await town.visit())["sites"] == 1
    await town.service.handle(*meanwhile)
    assert (town.service.counts["sites"], town.service.prices) == (1, {"priced": 1})
