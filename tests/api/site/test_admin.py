import dataclasses
import re

import pytest

from placescout_api.site.pages import addresses, admin, coverage, lists, photos
from placescout_common.errors import Outage
from placescout_common.place import Photo
from placescout_crawler.definition import Wish
from placescout_crawler.grid import roots
from tests.places import make_place
from tests.rig import STUTTGART, take_all

ROUTES = [
    (method, re.sub(r"\{\w+\}", "x", route.path))
    for page in (admin, photos, lists, addresses, coverage)
    for route in page.router.routes
    for method in route.methods
]


@pytest.fixture
async def crawled(api):
    records = await api.wiring.records()
    definition = await records.define(Wish("google", STUTTGART))
    await records.cells.add(roots(definition, "Döner", STUTTGART))


async def test_the_form_signs_in_and_the_button_out(api, visit):
    page = await (await visit("/admin", 401)).press("Sign in", 403, token="wrong")
    assert page.text("[role=alert]") == "That is not the token."
    page = await page.press("Sign in", token=api.token)
    assert (page.response.url.path, page.text("h1")) == ("/admin", "Overview")
    await page.press("Sign out")
    await visit("/admin", 401)


async def test_a_wrong_link_is_not_repeated_on_the_page(visit):
    assert "almost" not in (await visit("/admin/sign-in?token=almost", 403)).html.html


async def test_without_a_token_the_pages_say_how_to_set_one(make_api, make_visitor):
    visit = await make_visitor(await make_api(PLACESCOUT_ADMIN_TOKEN=None))
    for path in ("/admin", "/admin/sign-in?token=", "/admin/sign-in?token=None"):
        page = await visit(path, 403)
        assert ("PLACESCOUT_ADMIN_TOKEN=" in page.text("pre"), page.texts("form")) == (True, [])


async def test_every_page_and_form_leads_a_visitor_to_the_sign_in(visit):
    home = await visit("/")
    for method, path in ROUTES:
        url, data = home.response.url.with_path(path), {"a": "b"} if method == "POST" else None
        page = await home.load(home.http, method, url, 200 if data else 401, data=data)
        assert page.text("h1") == "Sign in"


@pytest.mark.parametrize(
    "headers", [{"Sec-Fetch-Site": "same-site"}, {"Origin": "https://other.example"}, {}]
)
async def test_another_site_cannot_use_the_session(api, operate, headers):
    page = await operate("/admin")
    for path in [path for method, path in ROUTES if method == "POST"] + ["/admin/sign-out"]:
        for data in (None, {"letter": "1"}):
            async with page.http.post(api.url + path, data=data, headers=headers) as reply:
                assert reply.status == 403
    assert await api.directory.crawl_request() is None


async def test_crawl_now_is_pending_until_a_crawler_has_done_it(api, crawled, operate):
    page = await operate("/admin")
    assert "Cells that are not surveyed yet: 16." in page.texts(".notice li")
    page = await page.press("Crawl now")
    assert page.text("button[disabled]") == "Crawl requested"
    assert "placescout run" in page.text("[role=status]")
    await api.directory.settle_crawl_request()
    assert not (await operate("/admin")).texts("button[disabled]")


async def test_only_a_directory_that_has_one_shows_a_grid(api, operate):
    await api.store(make_place("a", source="list"))
    page = await operate("/admin")
    assert (page.texts("#map"), page.texts("[action='/admin/crawl']")) == ([], [])
    await (await api.wiring.records()).define(Wish("osm", STUTTGART))
    page = await operate("/admin")
    assert (page.texts("#map"), page.texts("[action='/admin/crawl']")) == ([], ["Crawl now"])


async def test_dead_letters_are_requeued_one_by_one_or_all(api, operate):
    queue = api.directory.photo_queue
    await queue.send(["1", "2", "3"])
    for delivery in await queue.receive(3):
        await queue.dead_letter(delivery, "no picture")
    page = await (await operate("/admin")).press("Try again")
    assert (len(await take_all(queue)), page.texts(".rows [lang=en]")) == (1, ["no picture"] * 2)
    page = await page.press("Try all again")
    assert (len(await take_all(queue)), page.text(".success")) == (2, "Queued again: 2.")


async def test_the_least_certain_photo_comes_first_and_can_be_corrected(api, operate):
    done = {"state": "done", "category": "food", "mime_type": "image/jpeg"}
    shown = [Photo(id="sure", confidence=0.9, **done), Photo(id="odd", confidence=0.4, **done)]
    await api.store(make_place("a", photos=shown))
    page = await operate("/admin/photos")
    assert page.texts(".badge") == ["40% sure", "90% sure"]
    page = await page.press("Set", correction="menu")
    assert page.texts(".badge") == ["90% sure"]
    assert (await page.follow(".tabs a", "Menu")).texts(".badge") == ["Set by you"]
    assert "The classes are" in (await page.press("Set", 422, correction="cats")).text()


async def test_an_outage_of_the_store_is_a_message(api, operate):
    async def fail():
        raise Outage("The store does not answer.")

    api.context.operations = dataclasses.replace(api.context.operations, status=fail)
    assert (await operate("/admin", 503)).text(".notice") == "The store does not answer."


async def test_the_guards_refusals_reach_a_browser_as_pages(api, visit):
    home = await visit("/?lang=de")
    page = await home.load(home.http, "POST", f"{api.url}/admin/sign-in", 413, data=b"x" * 20_000)
    assert (page.text("h1"), page.response.headers["Cache-Control"]) == (
        "Diese Datei ist zu groß",
        "no-store",
    )
    misdirected = await api.request("GET", "/", headers={"Host": "other.example"})
    assert (misdirected.status, misdirected.content_type) == (421, "text/plain")
    assert (await api.request("POST", "/api/admin/crawl", data="x")).content_type.endswith("json")


async def test_gaps_are_told_in_the_operators_language(crawled, operate):
    page = await operate("/admin?lang=de")
    assert page.texts(".notice li") == ["Noch nicht abgesuchte Zellen: 16."]
