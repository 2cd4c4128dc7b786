"""Backups, within a back end and from one to the other."""

import json
import zipfile

import pytest

from tests.acceptance.test_pipeline import city, photos_of
from tests.polling import until
from tests.rig import take_all


async def booked(cli, **env):
    skus = (await cli.ok("status", "--json", **env)).json["spending"]["skus"]
    return {name: use["calls"] for name, use in skus.items()}


@pytest.mark.usefixtures("model")
async def test_a_directory_moves_to_azure_and_back_whole_and_goes_on_where_it_was(cli, azure):
    shops = city(6, photos=2)
    sim = await cli.simulate(shops)
    sim.picture_overrides[shops[0].id, 0] = b"no picture"
    await cli.ok("crawl", PLACESCOUT_PHOTOS_PER_SHOP=1)
    await cli.ok("classify")
    await cli.ok("crawl")
    places, calls = await cli.export(), await booked(cli)
    blobs = (await cli.directory()).photos
    pictures = {name: await blobs.get(name) for name in await blobs.names()}
    await cli.ok("backup", "there.zip")

    cli.use(azure)
    await cli.ok("restore", "there.zip")
    await cli.ok("backup", "back.zip")
    assert (await cli.export(), await booked(cli)) == (places, calls)
    assert (await cli.ok("crawl", "--json")).json["requests"] == 0

    back = {
        "PLACESCOUT_BACKEND": "embedded",
        "PLACESCOUT_DATA_DIR": "back",
        "PLACESCOUT_LEDGER_DIR": "new-ledger",
    }
    await cli.ok("restore", "back.zip", **back)
    assert (await cli.export(**back), await booked(cli, **back)) == (places, calls)
    assert {path.name: path.read_bytes() for path in cli.folder.glob("back/photos/*")} == pictures
    assert len((await cli.ok("dead-letters", "--json", **back)).lines) == 1

    await cli.ok("classify")
    states = sorted(photo["state"] for photo in photos_of(await cli.export()))
    assert (states, sim.bill.calls["photo"]) == (["done"] * 11 + ["failed"], 12)
    assert {m["storeId"] for m in await take_all((await cli.directory()).shop_queue)} == set(places)


async def test_a_restore_lowers_no_ledger_and_overwrites_no_place(cli):
    await cli.simulate(city(30, photos=0))
    await cli.ok("crawl")
    await cli.ok("backup", "old.zip")
    await cli.ok("crawl", "--refresh")
    places, calls = await cli.export(), await booked(cli)

    await cli.ok("restore", "old.zip", "--data-dir", "elsewhere")
    refused = await cli.run("restore", "old.zip")

    assert (refused.code, "already holds places" in refused.err) == (2, True)
    assert (await cli.export(), await booked(cli)) == (places, calls)


async def test_a_restore_that_was_killed_blocks_crawls_and_can_be_finished(cli):
    await cli.simulate(city(1200, photos=1))
    await cli.ok("crawl")
    await cli.ok("backup", "all.zip")
    target = await cli.directory("target")

    process = await cli.start("restore", "all.zip", "--data-dir", "target")
    await until(target.places.first)
    await cli.crash(process)
    assert "unfinished" in (await cli.run("crawl", "--data-dir", "target")).err

    await cli.ok("restore", "all.zip", "--data-dir", "target")
    assert await cli.export("--data-dir", "target") == await cli.export()
    assert len({message["photoId"] for message in await take_all(target.photo_queue)}) == 1000


async def test_a_damaged_or_foreign_file_is_refused_before_anything_is_stored(cli):
    await cli.simulate(city(30, photos=0))
    await cli.ok("crawl")
    await cli.ok("backup", "good.zip")
    good = (cli.folder / "good.zip").read_bytes()
    (cli.folder / "cut.zip").write_bytes(good[:-300])
    (cli.folder / "flipped.zip").write_bytes(good[:500] + bytes(40) + good[540:])
    with zipfile.ZipFile(cli.folder / "foreign.zip", "w") as foreign:
        foreign.writestr("holiday.txt", "Sun")

    for name in ("cut.zip", "flipped.zip", "foreign.zip", "absent.zip"):
        result = await cli.run("restore", name, "--data-dir", "target")
        assert (result.code, name in result.err) == (2, True)
    assert not (cli.folder / "target").exists()


FIRST_CONTAINERS = ("Places", "Events", "GridCells", "Sightings")
FIRST_FIELDS = {
    "manifest": "id madeAt definition progress ledger deadLetters hasAnnouncements places photos",
    "definition": "id formatVersion source regionId queries excludeTypes requireTypes language "
    "profile gridVersion generation",
    "progress": "id preparedFor baseline fullAt listsAreWhole cutCheckedAt surveyBefore "
    "refreshBefore dayQuota hold size lastTickAt lastProblem",
    "place": "id source status name latitude longitude address formattedAddress "
    "internationalPhoneNumber website sourceUri openingHours timeZone paymentMethods "
    "paymentOptions takeout delivery dineIn servesVegetarianFood rating userRatingCount "
    "priceLevel types photos ai_analysis closedAt movedTo excluded firstSeenAt lastUpdated "
    "fetchedAt pipeline",
}
FIRST_PHOTO = {
    "id": "0f3a",
    "state": "done",
    "category": "discard",
    "confidence": 0.9999,
    "model": "siglip-base-patch16-224-7fd15f0-v1+prompts-153a550e",
    "mimeType": "image/jpeg",
    "attribution": None,
    "listed": True,
    "failure": None,
}


def as_first_released(kind, document):
    return {name: document[name] for name in FIRST_FIELDS[kind].split()}


async def test_a_backup_of_the_first_release_is_restored_whole_and_crawled_on(cli):
    await cli.simulate(city(3, photos=0))
    await cli.ok("crawl")
    await cli.ok("backup", "new.zip")
    with (
        zipfile.ZipFile(cli.folder / "new.zip") as new,
        zipfile.ZipFile(cli.folder / "old.zip", "w") as old,
    ):
        lines = new.read("Places.jsonl").splitlines()
        places = [as_first_released("place", json.loads(line)) for line in lines]
        places[0]["photos"] = [FIRST_PHOTO | {"download": None}]
        old.writestr("Places.jsonl", "".join(f"{json.dumps(place)}\n" for place in places))
        old.writestr("photos/0f3a", b"a thumbnail")
        for name in new.namelist():
            if name.removesuffix(".jsonl") in FIRST_CONTAINERS[1:] or name.startswith("regions/"):
                old.writestr(name, new.read(name))
        manifest = as_first_released("manifest", json.loads(new.read("manifest.json")))
        definition = as_first_released("definition", manifest["definition"])
        progress = as_first_released("progress", manifest["progress"]) | {"preparedFor": definition}
        manifest |= {"definition": definition, "progress": progress, "photos": 1}
        old.writestr("manifest.json", json.dumps(manifest))

    target = {"PLACESCOUT_DATA_DIR": "target", "PLACESCOUT_LEDGER_DIR": "new-ledger"}
    assert "3 places and 1 photo from" in (await cli.ok("restore", "old.zip", **target)).out
    restored = await cli.export("--status", "all", **target)
    (photo,) = photos_of(restored)
    assert photo.items() >= (FIRST_PHOTO | {"thumbnail": True}).items()
    for place in places:
        del place["photos"], place["pipeline"], place["excluded"]
        assert restored[place["id"]].items() >= place.items()
    assert (cli.folder / "target" / "photos" / "0f3a").read_bytes() == b"a thumbnail"
    assert await booked(cli, **target) == await booked(cli)
    assert (await cli.ok("crawl", "--json", **target)).json["requests"] == 0
