"""Folders are walked for their pictures, and a bad file fails alone."""

import asyncio
import os
from pathlib import Path

import pytest

from placescout_classifier.files import label_files, picture_paths
from placescout_classifier.labelling import Label
from tests.classifier.kitchen import by_colour, picture


async def test_named_files_and_the_pictures_below_folders_come_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    contents = {
        "named.dat": picture("white"),
        "shop/A.JPG": picture("red"),
        "shop/deep/er/0f3a": picture("blue"),
        "shop/empty.png": b"",
        "shop/phone.heic": b"ftypheic",
        "shop/notes.txt": b"passed over",
        "shop/._A.JPG": b"passed over",
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)

    results = label_files(by_colour(), ["shop", "missing.jpg", "named.dat"], asyncio.Event())
    assert [
        (Path(path).as_posix(), found.category if isinstance(found, Label) else str(found))
        async for path, found in results
    ] == [
        ("shop/A.JPG", "food"),
        ("shop/deep/er/0f3a", "place"),
        ("shop/empty.png", "the file is empty"),
        ("shop/phone.heic", "the file is not a picture in JPEG, PNG, WebP or GIF format"),
        ("missing.jpg", "it cannot be read: No such file or directory"),
        ("named.dat", "menu"),
    ]


@pytest.mark.skipif(os.name == "nt", reason="It needs links and named pipes.")
def test_links_to_folders_and_pipes_are_passed_over_whatever_they_are_called(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "a.jpg").touch()
    links = {"circle.jpg": ".", "endless.jpg": "pipe", "broken.jpg": "gone", "copy.jpg": "a.jpg"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    found = [Path(path).name for path in picture_paths([str(tmp_path)])]
    assert found == ["a.jpg", "broken.jpg", "copy.jpg"]
