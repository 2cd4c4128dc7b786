"""The prompt editor, without scripts and in Chromium, and the analysis on a shop's page."""

import asyncio
import json

import pytest
from playwright.sync_api import expect

from placescout.wiring.analyzing import open_service
from placescout_catalog.exports.batches import all_stored
from placescout_catalog.exports.order import Order
from placescout_common.health import Health
from placescout_common.place import Status
from tests.analyzer.office import menu, photo, picture, price, shop
from tests.api.site import test_browser

chromium, browse = test_browser.chromium, test_browser.browse
HOSTILE = test_browser.HOSTILE


@pytest.fixture
async def api(make_api):
    api = await make_api(
        PLACESCOUT_TILE_URL="none", PLACE_SEARCH_DRY_RUN=True, PLACESCOUT_LANGUAGE="en"
    )
    await api.store(shop("a"), shop("b", name=f"Zeus {HOSTILE}"))
    return api


@pytest.fixture
async def analyzer(api, clock):
    return await open_service(api.wiring, Health(), clock)


async def given_out(api, place_id):
    """Its `ai_analysis` by each way out, which must agree."""

    async def readers():
        return api.context.readers

    lines = (await api.request("GET", "/api/export")).body.splitlines()
    stored = all_stored(api.directory.places, Order(), api.context.clock(), readers)
    places = [
        await api.get(f"/api/places/{place_id}"),
        *(await api.get("/api/places", status="all"))["items"],
        *map(json.loads, lines),
        *[json.loads(line) async for batch in stored for line in batch],
    ]
    first, *others = [place["ai_analysis"] for place in places if place["id"] == place_id]
    assert others == [first] * 3
    return first


async def test_a_shops_page_labels_its_analysis_and_ignores_anything_else(api, analyzer, visit):
    await api.store(*(shop(f"x{n}", ai_analysis=v) for n, v in enumerate([7, {"summary": "Mine"}])))
    await analyzer.drain(asyncio.Event())
    await api.catch_up()
    page = await visit("/places/b")
    assert page.text("#analysis .badge") == "Simulated text"
    assert "Made from: Shop facts, Opening hours, Menu and prices." in page.text("#analysis")

    written = (await api.directory.places.get("a")).ai_analysis | {"summary": HOSTILE}
    written["recipe"] |= {"simulated": False, "model": "gpt"}
    await api.directory.places.assign(["a"], ai_analysis=written)
    await api.change("b", status=Status.CLOSED)
    await api.catch_up()
    text = (await visit("/places/a?lang=de")).text("#analysis")
    assert all(part in text for part in ("Maschinell geschrieben", HOSTILE, "Sprachmodell gpt"))
    for place_id in ("x0", "x1", "b"):
        assert not (await visit(f"/places/{place_id}")).texts("#analysis")
    lookalike = {"format": "placescout/1", "mine": [1]}
    await api.store(shop("x2", ai_analysis=lookalike, status=Status.CLOSED))
    given = [await given_out(api, place_id) for place_id in ("x0", "x1", "x2", "b")]
    assert given == [7, {"summary": "Mine"}, lookalike, None]


@pytest.mark.parametrize("what", ["price", "menu", "comparison", "photo"])
async def test_a_text_is_withheld_while_it_is_out_of_date(api, analyzer, visit, clock, what):
    places, desk = api.directory.places, analyzer.analyzer.desk
    await api.store(shop("c", photos=[photo("p1", 0.9)]), shop("d"), shop("e"))
    await api.directory.photos.put("p1", picture())
    await desk.menus.add([menu("c", Pide=9)])
    await analyzer.drain(asyncio.Event())
    await api.catch_up()
    assert (await visit("/places/c")).texts("#analysis")

    stored = (await places.get("c")).ai_analysis
    assert await given_out(api, "c") == stored
    await {
        "price": lambda: places.assign(["c"], reference_price=price(7.6)),
        "menu": lambda: desk.menus.assign(["c"], items=menu("c", Pide=10).items),
        "comparison": lambda: places.assign("abde", reference_price=price(12)),
        "photo": lambda: places.assign(["c"], photos=[photo("p1", 0.9, "discard")]),
    }[what]()
    await api.catch_up()
    assert not (await visit("/places/c")).texts("#analysis")
    assert await given_out(api, "c") is None
    assert (await places.get("c")).ai_analysis == stored

    clock.advance(days=14)
    await analyzer.drain(asyncio.Event())
    await api.catch_up()
    assert (await visit("/places/c")).texts("#analysis")


async def test_without_scripts_a_prompt_is_previewed_tried_saved_and_restored(analyzer, operate):
    page = await operate("/admin/prompt")
    assert "No analyzer is running" in page.text()
    page = await page.press("Save", 422, template="</textarea>{{name}}")
    assert "{{shop_name}}" in page.text("#cause")
    assert page.text("textarea") == "</textarea>{{name}}"

    draft = {"template": "Name: {{shop_name}}"}
    page = await page.press("Preview", q="zeus", **draft)
    assert page.text("#preview > pre").startswith('Name: "Zeus')
    page = await page.press("Trial run", **draft)
    assert "No analyzer is running" in page.text("#trial")
    await analyzer.run_trials()
    page = await page.follow("#trial a")
    assert "is listed in this directory" in page.text("#trial")

    page = await page.press("Save", **draft)
    page = await page.press("Restore")
    assert "restores version 0" in page.texts(".versions li")[0]
    assert page.text("textarea").startswith("Introduce this shop")


async def test_analyse_again_starts_nothing_if_the_count_has_risen(api, operate):
    page = await operate("/admin/prompt/again")
    assert page.text(".figure") == "2 calls"
    await api.store(shop("c"))
    page = await page.press("Make these calls")
    assert (page.text(".figure"), await api.context.analyses.prompts.again()) == ("3 calls", None)


async def test_a_prompt_edited_by_keyboard_ends_up_on_the_shops_page(api, analyzer, browse):
    await analyzer.drain(asyncio.Event())
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    serving = asyncio.create_task(analyzer.serve(stop))

    async def rewritten():
        while (await api.directory.places.get("a")).ai_analysis["promptVersion"] != 1:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        await api.catch_up()

    def steps(page):
        keys, prompt = page.keyboard, page.get_by_role("textbox", name="Prompt")
        prompt.focus()
        keys.press("Control+End")
        keys.type("\nNight owls: open")
        keys.press("Control+Space")
        keys.press("ArrowDown")
        expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_contain_text(
            "{{open_late}}"
        )
        expect(prompt).to_have_attribute("aria-activedescendant", "option-open_late")
        keys.press("Enter")
        keys.type("\nNearby: ")
        page.get_by_label("Search the placeholders").fill("within 500")
        expect(page.locator("[data-key]:visible")).to_have_count(1)
        keys.press("Enter")
        expect(page.locator("#preview")).to_contain_text('Night owls: "no" Nearby: "at least 1"')

        keys.press("Tab")
        keys.press("Tab")
        keys.press("Enter")
        expect(page.locator("#trial")).to_contain_text("Night owls: no")
        keys.press("Shift+Tab")
        keys.press("Enter")
        expect(page.locator(".success")).to_contain_text("Version 1")
        page.get_by_role("link", name="Analyse again").press("Enter")
        expect(page.locator(".figure")).to_have_text("2 calls")
        page.get_by_role("button", name="Make these calls").press("Enter")
        asyncio.run_coroutine_threadsafe(rewritten(), loop).result(60)
        page.get_by_role("link", name="The shop’s page").press("Enter")
        expect(page.locator("#analysis")).to_contain_text("Night owls: no")

    try:
        await browse("/admin/prompt", steps)
    finally:
        stop.set()
        await serving
