"""`classify` on files, on stored photos, with other classes and with Azure Vision."""

from dataclasses import replace

import pytest

from placescout_simulator import Simulator, generate_city
from placescout_simulator.pictures import draw
from placescout_simulator.vision import VisionSimulator

VISION_KEY = "0123456789abcdef-vision-key"
CLASSES = """
[classes.paper]
prompts = ["a restaurant menu"]
[classes.discard]
prompts = ["a plate of food"]
"""


async def crawled(cli):
    (shop,) = generate_city(1)
    sim = await cli.simulate([replace(shop, photos=2)])
    for index, kind in enumerate(("food", "menu")):
        sim.picture_overrides[shop.id, index] = draw(kind, 1)
    await cli.ok("crawl")
    return sim


@pytest.fixture
async def vision(cli):
    async with VisionSimulator(VISION_KEY) as simulator:
        cli.env |= {
            "PLACESCOUT_CLASSIFIER": "azure-vision",
            "AZURE_VISION_ENDPOINT": f"{simulator.url}/",
            "AZURE_VISION_KEY": VISION_KEY,
            "AZURE_VISION_QPM": "100000",
            "PLACESCOUT_MODEL_DIR": "no-model",
            "HF_HUB_OFFLINE": "1",
        }
        yield simulator


@pytest.mark.usefixtures("model")
async def test_files_get_a_line_each_and_a_contact_sheet_with_no_directory_or_key(cli):
    (cli.folder / "shop").mkdir()
    (cli.folder / "shop" / "menu.jpg").write_bytes(draw("menu", 1))
    (cli.folder / "page.jpg").write_text("<html>")
    result = await cli.run("classify", "--files", "page.jpg", "shop", "--report", "sheet.html")

    bad, good = result.lines
    assert (result.code, bad["path"], "HTML" in bad["error"]) == (1, "page.jpg", True)
    assert (list(good), good["category"]) == (["path", "category", "confidence"], "menu")
    assert (cli.folder / "sheet.html").read_text("utf-8").count("<img") == 1
    assert not (cli.folder / "placescout-data").exists()


@pytest.mark.usefixtures("model")
async def test_other_classes_are_tried_on_the_stored_photos_without_a_key(cli):
    sim = await crawled(cli)
    await cli.ok("classify")
    (cli.folder / "own.toml").write_text(CLASSES, "utf-8-sig")
    del cli.env["GOOGLE_PLACES_API_KEY"]
    options = "--again", "--classes", "own.toml", "--report", "sheet.html", "--json"
    assert (await cli.ok("classify", *options)).json == {"changed": 2}

    directory = await cli.directory()
    (shop,) = await directory.places.first()
    assert [photo.category for photo in shop.photos] == ["discard", "paper"]
    assert await directory.photos.get(shop.photos[0].id) == draw("food", 1)
    assert (cli.folder / "sheet.html").read_text("utf-8").count("<img") == 2
    assert sim.bill.calls["photo"] == 2


async def test_azure_vision_needs_no_model_and_asks_before_it_labels_again(cli, vision):
    await crawled(cli)
    assert sum((await cli.ok("classify", "--json")).json.values()) == vision.replies[200] == 2

    default = (await cli.ok("model", "classes")).out
    (cli.folder / "own.toml").write_text(default.replace('"tea"', '"ayran"'), "utf-8")
    cli.env["PLACESCOUT_CLASSES"] = "own.toml"
    asked = await cli.run("classify", "--again")
    assert (asked.code, "2 calls" in asked.err, vision.replies[200]) == (2, True, 2)
    await cli.ok("classify", "--again", "--yes", PLACESCOUT_LOG_LEVEL="debug")
    assert vision.replies[200] == 4
    for path in cli.folder.rglob("*"):
        assert not path.is_file() or VISION_KEY.encode() not in path.read_bytes()


async def test_a_dry_run_never_calls_the_real_azure_vision(cli, vision):
    async with Simulator([replace(generate_city(1)[0], photos=2)]) as sim:
        cli.env["PLACESCOUT_SIMULATOR_URL"] = sim.url
        await cli.ok("crawl")
        assert sum((await cli.ok("classify", "--json")).json.values()) == 2
    assert (vision.replies, (cli.folder / "ledger").exists()) == ({}, False)


async def test_a_directory_that_was_never_crawled_has_nothing_queued(cli):
    await cli.directory()
    assert "nothing was queued" in (await cli.ok("classify")).out


async def test_a_dry_run_sends_no_file_to_the_real_azure_vision(cli, vision):
    (cli.folder / "menu.jpg").write_bytes(draw("menu", 1))
    (line,) = (await cli.ok("classify", "--files", "menu.jpg", PLACE_SEARCH_DRY_RUN=1)).lines
    assert ("category" in line, vision.replies) == (True, {})
