"""The commands on Azure: the same results as embedded, also through outages, and bad settings."""

import asyncio
import subprocess
import sys

import pytest

from placescout_simulator import Behaviour, generate_city, read_points
from tests.acceptance.test_pipeline import city, photos_of, timeless
from tests.azure.fixtures import BLOB_KEY, WRONG_KEY
from tests.polling import until
from tests.rig import SAMPLE_DATA, take_all

EMBEDDED = {"PLACESCOUT_BACKEND": "embedded"}
EMULATOR_CONNECTIONS = 10
OUTAGE_SECONDS = 3


@pytest.fixture
def cli(cli, azure):
    cli.use(azure)
    return cli


async def cut_off(gate):
    with gate.shut():
        await until(lambda: gate.turned_away)
        await asyncio.sleep(OUTAGE_SECONDS)


async def test_munich_gives_the_same_export_on_both_back_ends(cli):
    """Without the sample data, as many generated shops stand in for Munich's."""
    if SAMPLE_DATA.is_dir():
        await cli.simulate(read_points(SAMPLE_DATA / "points" / "munich_restaurants.csv"))
        crawl = "crawl", "--region", SAMPLE_DATA / "regions" / "munich.geojson"
    else:
        await cli.simulate(generate_city(2081))
        crawl = ("crawl",)
    await cli.ok(*crawl, **EMBEDDED)
    await cli.ok(*crawl)

    places = timeless(await cli.export())
    assert len(places) == 2081
    assert list(places.items()) == list(timeless(await cli.export(**EMBEDDED)).items())


@pytest.mark.usefixtures("model")
async def test_three_classifiers_lose_nothing_while_each_service_is_unreachable(cli, azure):
    sim = await cli.simulate(city(25, photos=3))
    await cli.ok("crawl")
    classifiers = [await cli.start("classify") for _ in range(3)]

    for moment, gate in ((5, azure.cosmos), (25, azure.blob), (45, azure.service_bus)):
        await until(lambda moment=moment: sim.bill.calls["photo"] >= moment)
        await cut_off(gate)

    for classifier in classifiers:
        result = await cli.finish(classifier)
        assert result.code == 0, result.err
    places, directory = await cli.export(), await cli.directory()
    assert [photo["state"] for photo in photos_of(places)] == ["done"] * 75
    assert await directory.photos.names() == sorted(photo["id"] for photo in photos_of(places))
    assert sim.bill.calls["photo"] == 75
    assert (await cli.ok("status", "--json")).json["spending"]["skus"]["photo"]["calls"] == 75
    announced = {(m["storeId"], m["revision"]) for m in await take_all(directory.shop_queue)}
    assert sorted(key for key, _ in announced) == sorted(places)
    assert azure.service_bus.most_connections <= EMULATOR_CONNECTIONS


async def test_a_crawl_through_outages_gives_the_embedded_export_for_no_more_money(cli, azure):
    sim = await cli.simulate(city(160, photos=1), Behaviour(latency=0.01))
    await cli.ok("crawl", **EMBEDDED)
    pages = sim.bill.calls["search_atmosphere"]

    crawl = await cli.start("crawl")
    await until(lambda: sim.bill.calls["search_atmosphere"] >= pages + 2)
    await asyncio.gather(*map(cut_off, (azure.cosmos, azure.blob, azure.service_bus)))

    assert (await cli.finish(crawl)).code == 0
    assert sim.bill.calls["search_atmosphere"] <= 2 * pages + 1
    assert timeless(await cli.export()) == timeless(await cli.export(**EMBEDDED))
    messages = await take_all((await cli.directory()).photo_queue)
    assert len({message["photoId"] for message in messages}) == 160


async def test_a_dry_run_touches_neither_real_stores_nor_the_real_ledger(cli, azure):
    sim = await cli.simulate(generate_city(5))
    await cli.ok("crawl", PLACE_SEARCH_DRY_RUN="true")

    places = await cli.export(PLACE_SEARCH_DRY_RUN="true")
    assert {place["source"] for place in places.values()} == {"simulator"}
    assert sim.bill.requests.total() == 0
    status = (await cli.ok("status", "--json")).json
    assert (status["source"], status["spending"]["skus"]) == (None, {})
    directory = await cli.directory()
    assert await directory.photo_queue.is_empty()
    assert await (await directory.backend.blobs("regions")).names() == []


async def test_a_folder_is_refused_before_anything_is_asked_of_azure(cli, azure):
    result = await cli.run("export", "--data-dir", "elsewhere")
    assert result.code == 2
    assert "PLACESCOUT_BACKEND=embedded" in result.err
    assert azure.cosmos.most_connections == 0


async def test_the_demo_stays_embedded(cli, azure):
    await cli.ok("demo", "--no-serve", PLACESCOUT_MODEL_DIR="no-model", HF_HUB_OFFLINE=1)
    assert (cli.folder / "placescout-demo" / "placescout.sqlite").exists()
    assert azure.cosmos.most_connections == 0


async def test_a_wrong_key_exits_2_and_is_not_shown(cli):
    setting = "PLACESCOUT_BLOB_CONNECTION_STRING"
    wrong = {setting: cli.env[setting].replace(BLOB_KEY, WRONG_KEY)}
    result = await cli.run("status", PLACESCOUT_LOG_LEVEL="debug", **wrong)
    assert result.code == 2
    assert setting in result.err
    assert WRONG_KEY[:12] not in result.err


@pytest.mark.parametrize(("backend", "code"), [("embedded", 0), ("azure", 2)])
def test_without_the_sdks_embedded_works_and_azure_names_the_extra(cli, backend, code):
    script = "import sys; sys.modules['azure'] = None; import placescout.__main__"
    result = subprocess.run(
        [sys.executable, "-c", script, "status"],
        cwd=cli.folder,
        env=cli.env | {"PLACESCOUT_BACKEND": backend},
        capture_output=True,
        text=True,
    )
    assert result.returncode == code, result.stderr
    assert ("placescout[azure]" in result.stderr) == (backend == "azure")
