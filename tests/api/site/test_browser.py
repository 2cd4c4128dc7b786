"""The scripts, in real Chromium. A request to another host, or an error in the console, fails."""

import asyncio
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from placescout_crawler.definition import Wish
from placescout_crawler.grid import roots
from tests.api.test_prices import price
from tests.places import hours, make_place, varied_places
from tests.rig import STUTTGART

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def chromium():
    """One browser in a thread of its own, as each test's server has its own event loop."""
    if (path := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on the PATH")
    expect.set_options(timeout=30_000)
    stack = ExitStack()

    def launch():
        return stack.enter_context(sync_playwright()).chromium.launch(executable_path=path)

    with ThreadPoolExecutor(1) as thread:
        yield thread, thread.submit(launch).result()
        thread.submit(stack.close).result()


@pytest.fixture
async def api(make_api):
    return await make_api(PLACESCOUT_TILE_URL="none")


@pytest.fixture
def browse(chromium, api):
    """Opens a path as the operator, and runs `steps` on the page."""
    thread, browser = chromium

    def run(path, steps, options):
        problems = []

        def refuse(route):
            problems.append(route.request.url)
            route.abort()

        with browser.new_context(base_url=api.url, reduced_motion="reduce", **options) as context:
            context.route(re.compile(f"^(?!{re.escape(api.url)}/)"), refuse)
            context.request.get(f"/admin/sign-in?token={api.token}", max_redirects=0)
            page = context.new_page()
            page.on("pageerror", problems.append)
            page.on("console", lambda line: line.type == "error" and problems.append(line.text))
            page.goto(path)
            steps(page)
        assert problems == []

    return lambda path, steps, **options: asyncio.wrap_future(
        thread.submit(run, path, steps, options)
    )


def expect_on_map(page, shops):
    """Polled from outside, as the policy forbids the `eval` that `wait_for_function` needs."""
    page.locator("#map").evaluate(
        """(map, shops) => new Promise((resolve, reject) => {
            const sum = () => [...map.querySelectorAll(".marker[role=button]")]
                .reduce((sum, marker) => sum + Number(marker.textContent || 1), 0);
            setInterval(() => sum() === shops && resolve(), 20);
            setTimeout(() => reject(new Error(`${sum()} on the map`)), 30000);
        })""",
        shops,
    )


async def test_the_map_shows_every_match_and_follows_the_filters(api, browse):
    await api.store(*varied_places(120))
    everything = (await api.get("/api/places"))["total"]
    delivering = (await api.get("/api/places", delivery="true"))["total"]

    def steps(page):
        expect_on_map(page, everything)
        page.get_by_label("Delivery").check()
        expect(page).to_have_url("/?delivery=true")
        expect_on_map(page, delivering)
        page.locator(".chip").click()
        expect(page.get_by_label("Delivery")).not_to_be_checked()
        expect_on_map(page, everything)
        page.go_back()
        expect(page.locator("#total")).to_have_text(f"{delivering} shops")

    await browse("/", steps)


async def test_shops_on_one_point_open_by_keyboard_and_their_names_stay_text(api, browse):
    await api.store(*(make_place(f"p{n}", "Efes") for n in range(30)))
    await api.store(make_place("x", HOSTILE, 48.9))

    def steps(page):
        expect(page.locator(".marker")).to_have_count(2)
        expect(page.locator(".marker[class*=tone]")).to_have_count(0)
        page.get_by_role("button", name="30 shops").press("Enter")
        expect(page.locator(".popup .card a").first).to_be_focused()
        expect(page.get_by_role("link", name="List all 30")).to_be_attached()
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="30 shops")).to_be_focused()

        page.goto("/?q=onerror")
        marker, card = page.get_by_role("button", name=HOSTILE), page.locator("#results .card")
        marker.hover()
        expect(card).to_contain_class("lit")
        card.hover()
        expect(marker).to_contain_class("lit")
        marker.click()
        expect(page.locator(".popup h3")).to_have_text(HOSTILE)

    await browse("/", steps)


async def test_markers_have_their_price_as_text_and_the_colour_of_its_band(api, browse):
    await api.store(
        make_place("a", "Cheap", 48.7, reference_price=price(5)),
        make_place("b", "Dear", 48.8, reference_price=price(9)),
        make_place("c", "Silent", 48.9),
        *(make_place(f"p{n}", "Pair", 49, reference_price=price(n)) for n in (6, 8)),
    )
    bands = {
        "Cheap, price 5.00": "up to €5.60",
        "2 shops, mean price about 7.00": "up to €7.60",
        "Dear, price 9.00": "over €8.40",
        "Silent": "no price",
    }

    def steps(page):
        def colour(locator):
            return locator.locator("span").evaluate("n => getComputedStyle(n).backgroundColor")

        colours = [colour(page.get_by_role("button", name=name, exact=True)) for name in bands]
        legend = [colour(page.locator(".price-legend li", has_text=b)) for b in bands.values()]
        assert colours == legend
        assert len(set(colours)) == len(bands)
        page.get_by_text("More filters").click()
        page.get_by_label("Highest price").fill("6.5")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Pair, price 6.00")).to_be_visible()
        expect_on_map(page, 2)

    await browse("/", steps)


async def test_the_map_and_its_area_reach_across_the_antimeridian(api, browse):
    await api.store(make_place("w", "West", -16.8, 179.9), make_place("e", "East", -16.8, -179.9))

    def steps(page):
        expect(page.locator(".marker.single")).to_have_count(2)
        page.get_by_role("button", name="Zoom out").click()
        page.get_by_role("button", name="Search this area").click()
        expect(page).to_have_url(re.compile(r"bbox=179\.\d+%2C[-.\d]+%2C-179\."))
        expect(page.locator("#total")).to_have_text("2 shops")

    await browse("/", steps)


async def test_a_late_reply_for_an_earlier_filter_is_not_shown(api, browse):
    await api.store(make_place("a", takeout=True, delivery=True), make_place("b", takeout=True))

    def steps(page):
        expect_on_map(page, 2)
        held = []
        page.route(re.compile(r"clusters\?takeout=true&view"), lambda route: held.append(route))
        with page.expect_request(re.compile("clusters")):
            page.get_by_label("Takeaway").check()
        with page.expect_event("requestfailed"):
            page.get_by_label("Delivery").check()
        expect_on_map(page, 1)
        assert len(held) == 1

    await browse("/", steps)


async def test_near_me_sorts_by_distance_or_says_that_it_is_refused(api, browse):
    await api.store(make_place("a", "Far", 48.9), make_place("b", "Near"))

    def steps(page):
        page.context.grant_permissions([])
        page.get_by_role("button", name="Near me").click()
        expect(page.locator("#near-problem")).to_contain_text("may not share your location")
        page.context.grant_permissions(["geolocation"])
        page.get_by_role("button", name="Near me").click()
        expect(page.locator(".card h3")).to_have_text(["Near", "Far"])
        expect(page.locator(".marker.here")).to_be_visible()

    await browse("/", steps, geolocation={"latitude": 48.7801, "longitude": 9.18})


async def test_every_page_fits_a_phone_and_an_address_is_pinned_on_the_map(api, browse):
    records = await api.wiring.records()
    cells = roots(await records.define(Wish("google", STUTTGART)), "Döner", STUTTGART)
    cells[0].overflow = True
    await records.cells.add(cells)
    week = hours("mo 11:00 mo 22:00")
    await api.store(make_place("a", "Efes" * 30, source="simulator", opening_hours=week))
    await api.open_shop("b")
    await api.end_day()
    lists = api.context.lists
    await lists.import_list(b"name,street,city\nRoma,Neuer Weg 1,Stuttgart\n", "own.csv")
    other = await lists.read(b"name,lat,lon\nHarput,48.75,9.1\n", "other.csv")
    await lists.check_list(other, "other.csv")
    drawn = {
        "/": ".marker",
        "/places/a": ".marker",
        "/search?q=falafel": ".empty",
        "/admin/runs": "form.panel",
        "/changes": ".events",
        "/stats": ".chart",
        "/admin": "#map canvas",
        "/admin/lists": ".rows",
        "/admin/coverage": "#map canvas",
        "/admin/addresses": ".outline",
    }

    def steps(page):
        for path, selector in drawn.items():
            page.goto(path)
            expect(page.locator(selector).first).to_be_attached()
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        page.locator("#map").click()
        page.get_by_role("button", name="Hier setzen").click()
        expect(page.get_by_role("status")).to_contain_text("gesetzt")

    await browse("/admin/photos", steps, viewport={"width": 360, "height": 740}, locale="de")
    (pinned,) = (await api.get("/api/places", q="roma"))["items"]
    assert (pinned["latitude"], pinned["longitude"]) == pytest.approx((48.779, 9.177), abs=0.01)
