import json
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_addresses.keeping.identity import distinct, identify
from placescout_addresses.keeping.importing import forget_geocoder, forget_rows
from placescout_addresses.keeping.rows import ListRow, address_of
from placescout_addresses.keeping.shelf import Shelf
from placescout_addresses.open_addresses import AddressCorrection, Pin
from placescout_addresses.reading import Row
from placescout_common.directory import PLACES
from placescout_common.errors import BadInput
from placescout_common.place import Status
from placescout_common.storage.embedded.documents import SqliteDocuments
from placescout_common.storage.ports import Write
from tests.places import make_place
from tests.rig import take_all

EFES = Row(2, "Efes Döner", "Marktstraße 3", "70372", "Stuttgart", 48.805, 9.214, phone="+49 711 1")
BANK = Row(3, "Glascontainer", "Parkweg", None, "Stuttgart", 48.75, 9.15)
NEXT_BANK = replace(BANK, line=4, latitude=48.7501)
FINDABLE = Row(5, "Pizza Roma", "Königstraße 7", "70173", "Stuttgart")
MISTYPED = Row(6, "Ali Baba", "Könnigstraße 9", "70173", "Stuttgart")
ROWS = EFES, BANK, NEXT_BANK, FINDABLE, MISTYPED


async def test_an_import_is_a_baseline_and_a_second_one_changes_nothing(desk):
    first = await desk.add(*ROWS, EFES)
    assert (first.added, first.open, first.repeated) == (4, 1, 1)
    places = await desk.shown()
    assert {(place.source, place.located_by) for place in places} == {
        ("list", None),
        ("list", "photon"),
    }
    assert len(await take_all(desk.directory.shop_queue)) == 4
    bare = [replace(row, line=1, phone=None) for row in reversed(ROWS)]
    second = await desk.add(*bare, name="list.xlsx")
    assert (second.added, second.updated, second.unchanged, second.open) == (0, 0, 4, 1)
    assert await desk.shown() == places
    assert await desk.directory.events.count() == 0
    assert await take_all(desk.directory.shop_queue) == []


async def test_a_corrected_phone_number_or_point_updates_the_place(desk):
    await desk.add(EFES, BANK, NEXT_BANK)
    ids = [place.id for place in await desk.shown()]
    summary = await desk.add(
        replace(EFES, phone="+49 711 2", latitude=48.81), NEXT_BANK, replace(BANK, latitude=48.7499)
    )
    places = await desk.shown()
    assert (summary.added, summary.updated, [place.id for place in places]) == (0, 2, ids)
    assert [place.latitude for place in places] == [48.81, 48.7499, 48.7501]
    assert places[0].international_phone_number == "+49 711 2"


@given(st.lists(st.tuples(st.sampled_from("ab"), st.none() | st.integers(0, 9))), st.randoms())
def test_rows_keep_their_ids_in_any_order_and_when_slightly_moved(specs, dice):
    rows = [Row(1, name, "Weg", None, None, n and 48 + n / 5000, n and 9.0) for name, n in specs]
    named = identify(distinct(rows), {}, "a")
    stored = {
        key: ListRow(id=key, listed_address=address_of(row)).take_over(row, "a", "")
        for key, row in named.items()
    }
    dice.shuffle(rows)

    def moved(row):
        return replace(row, latitude=row.latitude and row.latitude + 0.00003)

    assert identify(distinct(rows), {}, "a") == named
    assert identify(distinct(map(moved, rows)), stored, "b") == {
        key: moved(row) for key, row in named.items()
    }


async def test_a_crash_at_any_write_is_made_good_by_importing_again(desk, monkeypatch):
    put = SqliteDocuments.put
    for crash_at in count():
        writes = count()

        async def crashing(self, batch, writes=writes, crash_at=crash_at):
            if batch and next(writes) == crash_at:
                raise SystemError
            return await put(self, batch)

        monkeypatch.setattr(SqliteDocuments, "put", crashing)
        try:
            await desk.add(*ROWS)
            break
        except SystemError:
            await desk.add(*ROWS)
        monkeypatch.undo()
        places = await desk.shown()
        assert (len(places), len(await desk.open())) == (4, 1), crash_at
        announced = {body["storeId"] for body in await take_all(desk.directory.shop_queue)}
        assert announced == {place.id for place in places}
        await forget_rows(desk.directory)
    assert crash_at > 10


async def test_open_addresses_wait_for_a_geocoder(make_desk):
    without = await make_desk()
    summary = await without.add(FINDABLE)
    assert "PLACESCOUT_GEOCODER" in summary.notes[0]
    assert [(s.reason, s.next_try_at) for s in await without.open()] == [
        ("No geocoder is chosen.", None)
    ]
    await (await make_desk("nominatim")).tick()
    assert [place.name for place in await without.shown()] == ["Pizza Roma"]


async def test_a_correction_and_a_pin_outlast_further_imports(make_desk, azure_or_none):
    desk = await make_desk("photon", backend=azure_or_none and await azure_or_none.open())
    lost = replace(MISTYPED, name="Zum Wald", street="Im Wald 1")
    await desk.add(MISTYPED, lost)
    first = await desk.lists.open_addresses(1)
    second = await desk.lists.open_addresses(1, first.after)
    assert (first.total, second.after) == (2, None)
    ids = {state.name: state.id for state in first.items + second.items}
    assert ((await desk.lists.fail_stats()).nohit, await desk.lists.clear_all()) == (2, 2)
    correction = AddressCorrection(street="Königstraße 9", postcode="70173", city="Stuttgart")
    assert (await desk.lists.correct(ids["Ali Baba"], correction)).located_by == "photon"
    await desk.lists.pin(ids["Zum Wald"], Pin(latitude=48.7, longitude=9.1))
    places = await desk.shown()
    assert [(p.address.street_address, p.located_by) for p in places] == [
        ("Königstraße 9", "photon"),
        ("Im Wald 1", "operator"),
    ]
    await desk.add(MISTYPED, lost)
    await desk.add(replace(MISTYPED, street="Königstr. 9"), replace(lost, latitude=1, longitude=1))
    assert (await desk.shown(), await desk.open()) == (places, [])
    assert (await desk.tick()).requests == 0


async def test_a_row_that_the_directory_has_is_not_added(desk):
    await desk.directory.places.add(
        [
            make_place("crawled", "Efes Doener", 48.8051, 9.214),
            make_place("shut", "Pizza Roma", 48.777, 9.18, status=Status.CLOSED),
        ]
    )
    summary = await desk.add(EFES, FINDABLE, BANK)
    assert (summary.added, summary.matched, summary.matched_closed) == (1, 2, 1)
    assert (await desk.directory.places.get("crawled")).international_phone_number is None
    other = await desk.add(replace(BANK, street="Am Park"), name="other.csv")
    assert (other.added, other.matched) == (0, 1)
    await desk.lists.remove("list.csv")
    assert [p.formatted_address for p in await desk.shown() if p.source == "list"] == [
        "Am Park, Stuttgart"
    ]


async def test_a_list_place_is_hidden_while_a_crawl_has_it_too(desk, monkeypatch):
    await desk.add(EFES, BANK)
    await desk.directory.places.add([make_place("crawled", "Efes Döner", 48.8051, 9.214)])
    await desk.tick()
    assert [place.source == "list" for place in await desk.shown()] == [False, True]
    await desk.directory.places.delete(["crawled"])
    await desk.tick()
    assert [place.source == "list" for place in await desk.shown()] == [True, True]
    await desk.tick()
    monkeypatch.delattr(Shelf, "load")
    monkeypatch.delattr(SqliteDocuments, "put")
    await desk.tick()


async def test_taking_an_import_back_keeps_what_another_list_has(desk, clock):
    await desk.add(EFES, BANK, MISTYPED)
    await desk.add(EFES, name="C:\\lists\\other.csv")
    assert await desk.lists.imported() == {"list.csv": 3, "other.csv": 1}
    removed = await desk.lists.remove("list.csv")
    assert (removed.rows, removed.kept) == (2, 1)
    assert [place.name for place in await desk.shown()] == ["Efes Döner"]
    clock.advance(days=1)
    assert (await desk.tick()).requests == 0
    with pytest.raises(BadInput, match=r"has: 'other\.csv'"):
        await desk.lists.remove("list.csv")


async def test_forgetting_a_geocoder_leaves_none_of_its_coordinates(make_desk):
    desk = await make_desk("google")
    await desk.add(EFES, FINDABLE)
    await desk.add(EFES, replace(FINDABLE, phone="1"))
    await desk.check(FINDABLE)
    assert await forget_geocoder(desk.directory, "google") == 1
    assert [place.name for place in await desk.shown()] == ["Efes Döner"]
    assert [state.name for state in await desk.open()] == ["Pizza Roma"]
    assert (await desk.lists.last_coverage(), await desk.directory.events.count()) == (None, 0)
    assert (await desk.tick()).requests == 1
    assert await forget_rows(desk.directory) == 2
    assert (await desk.shown(), await desk.lists.shelf.cache.geocodes.count()) == ([], 0)


async def test_a_row_that_its_list_calls_closed_is_no_shop_in_business(desk):
    closed = replace(EFES, is_closed=True)
    for row, status in (
        (closed, Status.CLOSED),
        (EFES, Status.CLOSED),
        (replace(EFES, is_closed=False), Status.OPEN),
    ):
        await desk.add(row)
        assert [place.status for place in await desk.shown()] == [status]
    assert (await desk.check(replace(closed, name="Saray"))).coverage.only_there == 0


async def test_a_row_without_a_street_stays_open_and_costs_no_request(desk):
    summary = await desk.add(replace(FINDABLE, street=None))
    assert (summary.open, desk.asked) == (1, [])
    assert [state.reason for state in await desk.open()] == ["It has no street."]


async def test_a_pin_is_matched_at_once_without_reading_all_rows_and_a_tick_does_the_rest(
    desk, monkeypatch
):
    await desk.directory.places.add([make_place("crawled", "Efes Doener", 48.7, 9.1)])
    await desk.add(EFES, BANK)
    await desk.add(replace(EFES, street="Am Tor 8"), name="other.csv")
    [efes] = [place for place in await desk.shown() if place.name == EFES.name]

    async def streets():
        return sorted(p.address.street_address for p in await desk.shown() if p.source == "list")

    with monkeypatch.context() as patch:
        patch.delattr(Shelf, "load")
        await desk.lists.pin(efes.id, Pin(latitude=48.7001, longitude=9.1))
        assert await streets() == ["Parkweg"]
        await desk.lists.pin(efes.id, Pin(latitude=48.6, longitude=9.1))
        assert await streets() == ["Marktstraße 3", "Parkweg"]
        assert await desk.lists.imported() == {"list.csv": 2, "other.csv": 1}
    await desk.tick()
    assert await streets() == ["Am Tor 8", "Marktstraße 3", "Parkweg"]


async def test_an_open_row_that_is_pinned_on_a_crawled_shop_gets_no_place(desk):
    await desk.directory.places.add([make_place("crawled", MISTYPED.name, 48.7, 9.1)])
    await desk.add(MISTYPED)
    [row_id] = await desk.lists.shelf.load()
    await desk.lists.pin(row_id, Pin(latitude=48.7001, longitude=9.1))
    assert [place.id async for place in desk.directory.places.scan()] == ["crawled"]


async def test_a_place_that_another_program_broke_costs_only_itself(desk):
    await desk.add(EFES)
    documents = await desk.directory.backend.documents(PLACES)
    [(own, etag)] = await documents.page([], None, None, 1)
    broken = json.dumps(own | {"pipeline": None, "address": "Markt"})
    await documents.put([Write(own["id"], broken, etag), Write("junk", '{"id": "junk"}', None)])
    assert (await desk.add(EFES, BANK)).added == 1
