"""`serve`, `export`, `purge` and `demo`, as processes."""

import asyncio
import csv
import re
import sys
from pathlib import Path

import aiohttp
import pytest

from placescout_simulator import generate_city
from tests.polling import until

TOKEN = "the-operators-own-token"


async def browse(cli, process, headers=None):
    """A session on the first address that the process prints, and that line."""
    while not (
        address := re.search(r"http://[\d.:]+", line := (await process.stdout.readline()).decode())
    ):
        assert line, process.log.read_text()
    session = aiohttp.ClientSession(address[0], headers=headers, raise_for_status=True)
    return await cli.stack.enter_async_context(session)


async def get(http, path):
    async with http.get(path) as response:
        return await response.json()


@pytest.mark.usefixtures("each_backend")
async def test_crawl_now_brings_a_new_shop_to_the_site_and_looking_costs_nothing(cli):
    sim = await cli.simulate(generate_city(10))
    process = await cli.start(
        *("run", "crawler", "api", "--port", 0),
        PLACESCOUT_ADMIN_TOKEN=TOKEN,
        PLACESCOUT_PHOTOS_PER_SHOP=0,
    )
    http = await browse(cli, process, {"Authorization": f"Bearer {TOKEN}"})

    async def has_shops(number):
        days = (await get(http, "/api/stats/shop_count"))["timeseries"]
        return days and (await get(http, "/api/places"))["total"] == number

    await until(lambda: has_shops(10))
    requests = sim.bill.requests.total()
    for path in ("/", "/stats", "/admin", "/api/export?format=csv", "/api/admin/status"):
        await (await http.get(path)).read()
    assert sim.bill.requests.total() == requests

    new = sim.open_shop()
    await http.post("/api/admin/crawl")
    await until(lambda: has_shops(11))
    assert (await get(http, f"/api/places/{new.id}"))["name"] == new.name
    process.terminate()
    result = await cli.finish(process)
    assert (result.code, TOKEN in result.err) == (0, False)


async def test_serve_names_a_missing_directory_and_a_port_that_is_taken(cli):
    assert "There is no directory" in (await cli.run("serve", "--port", 0)).err
    sim = await cli.simulate(generate_city(3))
    await cli.ok("crawl")
    taken = await cli.run("serve", "--port", sim.url.rpartition(":")[2])
    assert (taken.code, "Cannot listen on 127.0.0.1" in taken.err) == (2, True)


async def test_export_takes_filters_and_its_format_from_the_files_name(cli):
    sim = await cli.simulate(generate_city(12))
    await cli.ok("crawl")
    new = sim.open_shop()
    await cli.ok("crawl", "--survey")
    await cli.ok(
        "export", "--output", "a.CSV", "--columns", "id", "--no-delivery", "--q", "simulated"
    )
    with (cli.folder / "a.CSV").open(encoding="utf-8-sig") as file:
        ids = [row["id"] for row in csv.DictReader(file)]
    assert ids == [key for key, p in (await cli.export()).items() if p["delivery"] is False] != []

    changes = await cli.ok("export", "--changes", "--since", "1.1.2020")
    assert [(change["kind"], change["placeId"]) for change in changes.lines] == [("opened", new.id)]
    wrong = await cli.run("export", "--changes", "--since", "01/02/2027", "--output", "a.CSV")
    assert (wrong.code, "--since: give a time such as" in wrong.err) == (2, True)


@pytest.mark.usefixtures("each_backend")
async def test_purge_leaves_only_ids_and_nothing_is_bought_again_unasked(cli):
    sim = await cli.simulate(generate_city(8))
    await cli.ok("crawl")
    directory, shop = await cli.directory(), next(iter(sim.shops.values()))
    await directory.photos.put((await directory.places.first())[0].photos[0].id, b"Simulated")
    (cli.folder / "own.csv").write_text("name,lat,lon\nEigener Laden,48.7,9.1\n")
    await cli.ok("import", "own.csv")
    http = await browse(cli, await cli.start("serve", "--port", 0))
    assert (await get(http, "/api/places"))["total"] == 9

    async def counts_the_import():
        return (await get(http, "/api/stats/shop_count"))["trend"]["raw_value"] == 9

    await until(counts_the_import)

    unasked = await cli.run("purge", "--source", "google")
    assert (unasked.code, "removes 8 places" in unasked.err) == (1, True)
    await cli.ok("purge", "--source", "google", "--yes")
    assert [p["name"] for p in (await get(http, "/api/places"))["items"]] == ["Eigener Laden"]
    assert (await directory.photos.names(), await directory.photo_queue.is_empty()) == ([], True)
    traces = b"imulated", b"/photos/", f"{shop.latitude:.6f}"[:-1].encode()
    for path in (cli.folder / "placescout-data").rglob("*"):
        assert not path.is_file() or not any(t in path.read_bytes() for t in traces), path

    bill, crawler = sim.bill.list_dollars(), await cli.start("run", "crawler")
    await until(lambda: "crawl.tick" in crawler.log.read_text())
    crawler.terminate()
    assert sim.bill.list_dollars() == bill
    await cli.ok("crawl")
    assert len(await cli.export()) == 9
    assert (await cli.ok("export", "--changes")).lines == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full.")
async def test_an_export_to_a_full_disk_ends_with_one_line(cli):
    (cli.folder / "own.csv").write_text("name,lat,lon\nEigener Laden,48.7,9.1\n")
    await cli.ok("import", "own.csv")
    with Path("/dev/full").open("wb") as full:  # noqa: ASYNC230
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "placescout", "export"),
            stdout=full,
            stderr=asyncio.subprocess.PIPE,
            cwd=cli.folder,
            env=cli.env,
        )
    (line,) = (await process.communicate())[1].decode().splitlines()
    assert (process.returncode, "Cannot write to standard output" in line) == (2, True)
