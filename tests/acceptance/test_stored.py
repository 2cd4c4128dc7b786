"""What released versions have stored opens whole. Never edit or remake a folder in tests/stored."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.rig import take_all

STORED = sorted(path.parent for path in Path(__file__).parents[1].glob("stored/*/answers.json"))

pytestmark = pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)


def like(now, then):
    """`now` without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: like(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(like, now, then))
    return now


def contents(backup):
    with zipfile.ZipFile(backup) as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(found.pop("manifest.json"))
    for name in filter(lambda name: name.endswith(".jsonl"), found):
        found[name] = list(map(json.loads, found[name].splitlines()))
    return found | {name: manifest[name] for name in ("definition", "progress", "ledger")}


async def assert_same_answers(cli, stored):
    for question, then in json.loads((stored / "answers.json").read_text("utf-8")).items():
        now = (await cli.ok(*question.split())).lines
        if question.startswith("dead-letters"):  # A message's id is its queue's own.
            now, then = ([letter | {"id": None} for letter in each] for each in (now, then))
        assert like(now, then) == then, question


async def test_a_stored_directory_gives_the_same_answers_and_holds_all_it_held(cli, stored):
    shutil.copytree(stored / "data", cli.folder / "placescout-data")
    await assert_same_answers(cli, stored)

    await cli.ok("backup", "now.zip")
    then = contents(stored / "backup.zip")
    assert like(contents(cli.folder / "now.zip"), then) == then
    photos = [photo for place in then["Places.jsonl"] for photo in place["photos"]]
    messages = await take_all((await cli.directory()).photo_queue)
    assert {m["photoId"] for m in messages} == {p["id"] for p in photos if p["state"] == "queued"}


async def test_a_stored_backup_gives_the_same_answers(cli, stored):
    await cli.ok("restore", stored / "backup.zip")
    await assert_same_answers(cli, stored)
