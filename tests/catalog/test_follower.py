import shutil
from contextlib import AsyncExitStack, suppress

import pytest

from placescout_catalog.catalog import open_catalog
from placescout_catalog.read_model.places import find_places
from placescout_catalog.selection import Selection
from placescout_common.directory import PLACES, Directory
from placescout_common.errors import Failure
from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.embedded.documents import SqliteDocuments
from placescout_common.storage.following import OVERLAP_SECONDS
from placescout_common.storage.ports import Write
from tests.places import make_place, varied_places


async def names(catalog, **selection):
    await catalog.follower.catch_up()
    page = await catalog.readers.ask(find_places, Selection(**selection), None, 2000)
    assert page.total == len(page.hits)
    return [hit.place.name for hit in page.hits]


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def directory(stack, tmp_path, clock):
    return await Directory.open(
        await stack.enter_async_context(open_embedded(tmp_path, clock=clock))
    )


@pytest.fixture
def follow(stack, tmp_path):
    return lambda store: stack.enter_async_context(open_catalog(store, tmp_path / "catalog.sqlite"))


async def test_changes_and_deletions_arrive_on_each_back_end(directory, azure_or_none, follow):
    if azure_or_none:
        directory = await Directory.open(await azure_or_none.open())
    catalog = await follow(directory)
    await directory.places.add(
        [make_place("z", "Alt"), make_place("y", "Weg"), make_place("x", "X")]
    )
    assert await names(catalog) == ["Alt", "Weg", "X"]

    await directory.places.add([make_place("a", "Dazu")])
    await directory.places.assign(["z"], name="Neu", latitude=50)
    await directory.places.assign(["x"], excluded=True)
    await directory.places.delete(["y"])
    assert await names(catalog) == ["Dazu", "Neu"]
    assert await names(catalog, q="alt") == []
    assert await names(catalog, bbox="9,49,10,51") == ["Neu"]


async def test_a_quiet_store_is_not_read_again_and_a_clock_set_back_hides_nothing(
    directory, follow, clock
):
    catalog = await follow(directory)
    catalog.follower.timer = lambda: clock().timestamp()
    await directory.places.add(varied_places(600))
    assert len(await names(catalog, status=["all"])) == 600
    clock.advance(seconds=OVERLAP_SECONDS + 1)
    await catalog.follower.catch_up()

    before = catalog.follower.applied
    clock.advance(days=-3)
    await directory.places.add([make_place("late", "Spätling")])
    assert await names(catalog, q="spatling") == ["Spätling"]
    assert catalog.follower.applied == before + 1


async def test_a_document_that_another_program_broke_costs_only_itself(directory, follow):
    documents = await directory.backend.documents(PLACES)
    await documents.put([Write("junk", '{"id": "junk", "latitude": "north"}', None)])
    await directory.places.add([make_place("a", "Heil")])
    assert await names(await follow(directory)) == ["Heil"]


async def test_another_or_an_older_store_in_the_same_folder_is_followed_anew(tmp_path, follow):
    store, copy = tmp_path / "placescout.sqlite", tmp_path / "copy"

    async def after_adding(name):
        async with open_embedded(tmp_path) as backend:
            directory = await Directory.open(backend)
            await directory.places.add([make_place(name, name)] if name else [])
            return await names(await follow(directory))

    await after_adding("first")
    shutil.copy(store, copy)
    assert await after_adding("second") == ["first", "second"]
    shutil.copy(copy, store)
    assert await after_adding(None) == ["first"]
    store.unlink()
    assert await after_adding("other") == ["other"]


@pytest.mark.parametrize("kept_pages", [0, 1, 12, -3])
async def test_a_damaged_read_model_is_built_anew(directory, follow, tmp_path, kept_pages):
    await directory.places.add(varied_places(30))
    path = tmp_path / "catalog.sqlite"
    async with open_catalog(directory, path) as catalog:
        expected = await names(catalog, sort="rating")
    kept = path.read_bytes()[: kept_pages * 4096]
    path.write_bytes(kept.ljust(path.stat().st_size, b"y"))

    catalog = await follow(directory)
    await catalog.follower.catch_up()
    with suppress(Failure):  # Damage that only a question meets costs that question.
        await catalog.readers.ask(lambda db: db.execute("SELECT * FROM events ORDER BY effect, at"))
    assert await names(catalog, sort="rating") == expected
    assert await catalog.readers.ask(lambda db: db.execute("PRAGMA quick_check").fetchone()) == (
        "ok",
    )


async def test_a_read_model_that_is_being_built_anew_gives_no_partial_answer(
    directory, follow, monkeypatch
):
    await directory.places.add([make_place("a", "Heil")])
    reader, builder = await follow(directory), await follow(directory)
    assert await names(reader) == ["Heil"]
    await directory.begin_epoch()
    with monkeypatch.context() as patch:
        patch.delattr(SqliteDocuments, "changed_since")
        with pytest.raises(AttributeError):
            await builder.follower.catch_up()
    with pytest.raises(Failure, match="being built"):
        await reader.readers.ask(find_places, Selection(), None, 10)
    assert await names(reader) == ["Heil"]
