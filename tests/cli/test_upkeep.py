"""What a backup carries and a purge removes, beside the places."""

import io
import zipfile
from contextlib import AsyncExitStack

import pytest

from placescout import archive
from placescout.purging import purge
from placescout.settings import Settings
from placescout.wiring import wire
from placescout_common.analysis import NO_ANALYSIS
from placescout_common.web.run_requests import origins_of
from placescout_common.web.runs import RAW_PAGES, Runs
from tests.places import FIRST_SEEN, make_place


@pytest.fixture
async def open_wiring(tmp_path):
    def settings(name):
        folders = dict.fromkeys(("PLACESCOUT_DATA_DIR", "PLACESCOUT_LEDGER_DIR"), tmp_path / name)
        return Settings(_env_file=None, PLACESCOUT_BACKEND="embedded", **folders)

    async with AsyncExitStack() as stack:
        yield lambda name: stack.enter_async_context(wire(settings(name)))


async def test_a_backup_carries_the_dead_letters_of_every_queue(open_wiring):
    there, here = await open_wiring("there"), await open_wiring("here")
    old, new, ledger = await there.records(), await here.records(), await there.ledger("google")
    queues = old.directory.photo_queue, old.directory.site_queue, old.directory.shop_queue
    for number, queue in enumerate(queues):
        await queue.send([str(number)])
        await queue.dead_letter(*await queue.receive(1), f"{NO_ANALYSIS} {number}")

    manifest = await archive.back_up(old, None, ledger, file := io.BytesIO(), FIRST_SEEN)
    with zipfile.ZipFile(file) as content:
        await archive.restore(content, manifest, new, ledger, FIRST_SEEN)

    restored = (await new.directory.dead_letters()).values()
    assert [[(letter.body, letter.reason) for letter in letters] for letters in restored] == [
        [(str(number), f"{NO_ANALYSIS} {number}")] for number in range(3)
    ]


async def test_a_purge_removes_the_runs_of_its_shops_with_their_pages(open_wiring):
    wiring = await open_wiring("data")
    directory = (await wiring.records()).directory
    await directory.places.add([make_place("purged"), make_place("kept", source="osm")])
    runs, pages = await Runs.open(directory), await directory.backend.blobs(RAW_PAGES)
    for named, fed in ("purged", []), (None, ["purged"]), ("kept", ["kept"]):
        origins = origins_of({"origin_url": "https://example.com/", "place_id": named})
        run = await runs.request(origins, FIRST_SEEN)
        run.origins[0].place_ids = fed
        await runs.table.assign([run.id], origins=run.origins)
        await pages.put(run.blob(0), b"a page")

    await purge(wiring, "google")

    assert [each.id async for each in runs.table.scan()] == [run.id]
    assert await pages.names() == [run.blob(0)]


async def test_a_purge_removes_what_failed_sites_and_analyses_say_of_its_shops(open_wiring):
    wiring = await open_wiring("data")
    directory = (await wiring.records()).directory
    await directory.places.add([make_place("purged"), make_place("kept", source="osm")])
    for queue in directory.photo_queue, directory.site_queue, directory.shop_queue:
        for shop in "purged", "kept":
            await queue.send([f'{{"storeId": "{shop}"}}'])
            await queue.dead_letter(*await queue.receive(1), f"{NO_ANALYSIS} {shop}")

    await purge(wiring, "google")

    left = (await directory.dead_letters()).values()
    assert [[one.reason for one in letters] for letters in left] == [[f"{NO_ANALYSIS} kept"]] * 3
