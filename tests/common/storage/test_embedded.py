"""What only the embedded back end does."""

import errno
import os
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from placescout_common.errors import BadInput, Failure
from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.embedded.database import Damaged, open_database
from tests.rig import take_all


async def test_a_store_of_a_later_release_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "placescout.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (tmp_path / "placescout.sqlite").read_bytes()
    with pytest.raises(BadInput, match=r"format 99.*Upgrade"):
        async with open_embedded(tmp_path):
            pass
    assert (tmp_path / "placescout.sqlite").read_bytes() == before


async def test_a_file_that_is_no_store_is_named(tmp_path):
    (tmp_path / "placescout.sqlite").write_text("not a database, " * 100)
    with pytest.raises(Damaged, match=r"placescout\.sqlite"):
        async with open_embedded(tmp_path):
            pass


async def test_old_messages_are_dropped_where_a_queue_keeps_them_for_a_time(tmp_path, clock):
    async with open_embedded(tmp_path, clock=clock) as backend:
        queue = await backend.queue("classified-images", keep=timedelta(days=14))
        for number in range(3):
            await queue.send([str(number)])
            clock.advance(days=8)
        assert await take_all(queue) == [1, 2]


async def test_a_blob_name_cannot_leave_its_folder(tmp_path):
    async with open_embedded(tmp_path) as backend:
        with pytest.raises(ValueError, match="blob name"):
            await (await backend.blobs("photos")).get("../placescout.sqlite")


async def test_a_full_disk_is_named_as_no_fault_of_the_input_and_passes(tmp_path):
    async with open_database(tmp_path / "some.sqlite", durable=False) as database:
        await database.execute("PRAGMA max_page_count = 1")
        with pytest.raises(Failure, match=r"some\.sqlite: the disk is full") as raised:
            await database.execute("CREATE TABLE some (thing)")
        assert raised.value.exit_code == 1
        await database.execute("PRAGMA max_page_count = 100")
        await database.execute("CREATE TABLE some (thing)")


@pytest.mark.parametrize(
    ("error", "message"), [(errno.EDQUOT, "the disk is full"), (errno.EROFS, "Read-only")]
)
async def test_a_blob_that_cannot_be_written_says_why(tmp_path, monkeypatch, error, message):
    def fail(_):
        raise OSError(error, os.strerror(error))

    monkeypatch.setattr(os, "fsync", fail)
    async with open_embedded(tmp_path) as backend:
        with pytest.raises(Failure, match=message):
            await (await backend.blobs("photos")).put("a", b"picture")
    assert not list((tmp_path / "photos").iterdir())


async def test_what_a_killed_writer_left_is_removed_but_not_what_is_being_written(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    left, in_work = folder / f".{'a' * 16}", folder / f".{'b' * 16}"
    left.touch()
    in_work.touch()
    os.utime(left, (0, 0))
    async with open_embedded(tmp_path) as backend:
        await (await backend.blobs("photos")).delete("other")
    assert list(folder.iterdir()) == [in_work]


async def test_a_blob_is_stored_although_another_process_sweeps_its_file(tmp_path, monkeypatch):
    def sweep(_):
        monkeypatch.undo()
        next((tmp_path / "photos").iterdir()).unlink()

    monkeypatch.setattr(os, "fsync", sweep)
    async with open_embedded(tmp_path) as backend:
        await (blobs := await backend.blobs("photos")).put("a", b"picture")
        assert await blobs.get("a") == b"picture"


async def test_a_clock_that_is_set_back_holds_up_no_message_and_breaks_no_lock(tmp_path, clock):
    async with open_embedded(tmp_path, clock=clock) as backend:
        queue = await backend.queue("places")
        await queue.send(["held", "waiting"])
        [held] = await queue.receive(1)
        clock.advance(days=-365)
        assert await queue.receive(2) == []
        clock.advance(seconds=10)
        await queue.renew(held)
        clock.advance(seconds=10)
        assert [delivery.body for delivery in await queue.receive(2)] == ["waiting"]
