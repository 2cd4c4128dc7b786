import asyncio
import csv
import errno
import io
import json
import random
import tempfile
from datetime import UTC, datetime
from xml.etree import ElementTree

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from placescout_catalog.exports import notation, workbook
from placescout_catalog.exports.batches import all_found, all_stored
from placescout_catalog.exports.export import Export
from placescout_catalog.exports.order import Order
from placescout_common.directory import PLACES
from placescout_common.errors import BadInput, Failure
from placescout_common.place import WEEKDAYS, Address, Opening, Status
from placescout_common.storage.ports import Write
from tests.places import hours, make_place, varied_places
from tests.polling import until

ATOM = "{http://www.w3.org/2005/Atom}"
SISLI = make_place(
    "a",
    "Şişli Döner",
    -33.5,
    address=Address(postal_code="01067"),
    international_phone_number="+49 711 123",
    opening_hours=hours("fr 18:00 sa 03:00", "mo 11:00 mo 14:00", "mo 17:00 mo 22:00"),
    takeout=False,
)
HOSTILE = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =cmd", "\t=1", "a;=1", "<r><f>1</f></r>", "\x01"]


async def download(api, **params):
    response = await api.request("GET", "/api/export", params=params)
    assert response.status == 200, response.body
    return response.body


async def csv_rows(api, separator=",", **params):
    text = (await download(api, format="csv", separator=separator, **params)).decode()
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline=""), delimiter=separator))


async def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(api):
    await api.store(SISLI, *(make_place(f"h{n}", name) for n, name in enumerate(HOSTILE)))
    sheet = openpyxl.load_workbook(io.BytesIO(await download(api, format="xlsx"))).active
    header, first, *others = sheet.iter_rows()
    row = {name.value: cell.value for name, cell in zip(header, first, strict=True)}
    assert (row["name"], row["phone"], row["postcode"]) == ("Şişli Döner", "+49 711 123", "01067")
    assert (row["latitude"], row["takeout"], row["delivery"]) == (-33.5, False, None)
    assert row["opening_hours"] == "Mo 11:00-14:00,17:00-22:00, Fr 18:00-03:00"
    assert row["first_seen_at"].isoformat() == "2027-01-04T00:00:00"
    assert [cells[1].data_type for cells in others] == ["s"] * len(HOSTILE)
    assert [cells[1].value.strip() for cells in others][:-1] == [n.strip() for n in HOSTILE[:-1]]


async def test_csv_keeps_a_spreadsheet_from_computing_anything(api):
    await api.store(SISLI, *(make_place(f"h{n}", name) for n, name in enumerate(HOSTILE[:6])))
    first, *others = await csv_rows(api, columns="Name,phone,postcode,latitude")
    assert list(first.values()) == ["Şişli Döner", "\t+49 711 123", "\t01067", "-33.5"]
    assert [row["name"] for row in others] == [f"'{name}" for name in HOSTILE[:6]]
    assert (await csv_rows(api, ";"))[0]["latitude"] == "-33,5"


async def test_every_format_holds_the_same_matches_closed_shops_too(api):
    stored = list(varied_places(1100))
    await api.store(*stored)
    ids = sorted(place.id for place in stored if place.takeout)
    lines = (await download(api, takeout="true")).splitlines()
    collection = json.loads(await download(api, takeout="true", format="geojson", columns="id"))
    assert [json.loads(line)["id"] for line in lines] == ids
    assert [feature["properties"] for feature in collection["features"]] == [{"id": i} for i in ids]
    assert [row["id"] for row in await csv_rows(api, takeout="true")] == ids
    assert collection["attribution"] == "Google Maps"
    assert "pipeline" not in json.loads(lines[0])
    assert json.loads(await download(api, format="geojson", q="xyz"))["features"] == []


@pytest.fixture
async def eventful(api, clock):
    await api.open_shop("early")
    clock.advance(days=10)
    await api.open_shop("new", "Nord")
    clock.advance(hours=1)
    await api.change("early", name="<b>Ali & \x0bSohn</b>", rating=4.5)
    clock.advance(hours=1)
    await api.change("early", status=Status.CLOSED)
    await api.catch_up()
    return api


async def test_changes_since_a_day_come_with_old_and_new_values(eventful):
    for day in ("2027-03-12", "12.3.2027"):
        rows = await csv_rows(eventful, changes="true", since=day)
        assert [(r["kind"], r["id"], r["field"], r["old"], r["new"][:6]) for r in rows] == [
            ("closed", "early", "status", "open", "closed"),
            ("changed", "early", "name", "", "<b>Ali"),
            ("changed", "early", "rating", "", "4.5"),
            ("opened", "new", "", "", ""),
        ]


async def test_a_month_of_openings_and_closures_is_local_and_holds_nothing_else(api, clock):
    def go(*time):
        clock.advance(seconds=(datetime(2027, *time, tzinfo=UTC) - clock()).total_seconds())

    old = "closes", "returns", "holiday", "renamed", "moves", "dropped", "late"
    await api.store(*(make_place(name, name) for name in old))
    go(3, 31, 21, 59)
    await api.change("returns", status=Status.CLOSED)
    go(3, 31, 22, 0)
    await api.open_shop("opens")
    go(4, 10)
    await api.change("closes", status=Status.CLOSED, rating=3)
    await api.change("holiday", status=Status.TEMPORARILY_CLOSED)
    await api.change("renamed", name="Other")
    await api.change("dropped", status=Status.OBSOLETE)
    go(4, 11)
    await api.change("holiday", status=Status.OPEN)
    await api.change("returns", status=Status.OPEN)
    go(4, 12)
    await api.open_shop("successor")
    await api.change("successor", address=Address(street_address="Weg 1", locality="Ulm"))
    await api.change("moves", status=Status.MOVED, moved_to="successor")
    go(4, 30, 22, 0)
    await api.change("late", status=Status.CLOSED)
    await api.catch_up()

    rows = await csv_rows(api, opened_or_closed="true", month="last")
    assert [(r["seen_on"], r["change"], r["id"], r["moved_to"]) for r in rows] == [
        ("2027-04-12", "moved", "moves", "Weg 1, Ulm"),
        ("2027-04-11", "reopened", "returns", ""),
        ("2027-04-10", "closed", "closes", ""),
        ("2027-04-01", "opened", "opens", ""),
    ]
    (march,) = await csv_rows(api, opened_or_closed="true", month="2027-03")
    assert (march["change"], march["status_now"]) == ("closed", "open")
    assert [r["id"] for r in await csv_rows(api, changes="true", month="2027-05")] == ["late"]


async def test_options_that_do_not_fit_together_are_refused(api):
    for query in (
        "month=last",
        "changes=true&month=March",
        "changes=true&month=2027-13",
        "changes=true&month=2027-W01",
        "changes=true&month=last&since=2027-01-01",
        "changes=true&opened_or_closed=true",
        "opened_or_closed=true&kind=changed",
    ):
        await api.get(f"/api/export?{query}", 422)


async def test_changes_are_paged_and_filtered(eventful):
    first = await eventful.get("/api/changes", limit=3)
    rest = await eventful.get(first["next"])
    kinds = [change["kind"] for change in first["items"] + rest["items"]]
    assert (kinds, first["total"], rest["next"]) == (
        ["closed", "changed", "opened", "opened"],
        4,
        None,
    )
    north = await eventful.get("/api/changes", district="nord", kind="opened,closed")
    assert [change["place"]["id"] for change in north["items"]] == ["new"]
    assert (await eventful.get("/api/changes", place_id="early", until="2027-03-12"))["total"] == 1


async def test_the_feed_is_well_formed_whatever_a_shop_is_called(eventful):
    feed = ElementTree.fromstring(await eventful.get("/api/changes.atom", lang="de"))
    entries = feed.findall(f"{ATOM}entry")
    assert [entry.findtext(f"{ATOM}title") for entry in entries] == [
        "Geschlossen: <b>Ali &  Sohn</b>",
        "Eröffnet: new",
        "Eröffnet: <b>Ali &  Sohn</b>",
    ]
    assert entries[1].find(f"{ATOM}link").get("href") == f"{eventful.url}/places/new"


async def test_an_unknown_column_names_those_there_are(api):
    problem = await api.get("/api/export", 422, columns="name,telefon")
    assert "no column 'telefon'; there are id, name" in problem["detail"][0]["msg"]


async def test_csv_keeps_a_spreadsheet_from_reading_hours_as_a_date(api):
    always = [Opening(open_day="sunday", open_time="00:00")]
    await api.store(make_place("a", opening_hours=always, address=Address(postal_code="70173")))
    (row,) = await csv_rows(api)
    assert (row["opening_hours"], row["postcode"]) == ("\t24/7", "70173")


async def test_a_second_reader_and_a_csv_reader_get_odd_text_back_as_it_was(api):
    names = ["a\x01\rb", "_x0041_", ' <&> "Ali", \n2 ', "\uffff", "😀"]
    await api.store(*(make_place(f"p{n}", name) for n, name in enumerate(names)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(await download(api, format="xlsx")))
    assert [
        row[1] for row in book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1:4]
    ] == names[:3]
    assert [row["name"] for row in await csv_rows(api)] == names


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


async def test_workbooks_take_turns_and_one_that_is_given_up_leaves_no_file(
    api, scratch, monkeypatch
):
    begun = []

    async def endless(*_):
        begun.append(True)
        yield [SISLI.model_dump_json()]
        await asyncio.Event().wait()

    monkeypatch.setattr("placescout_api.routes.exports.all_found", endless)
    first = asyncio.create_task(download(api, format="xlsx"))
    await until(lambda: begun)
    second = asyncio.create_task(download(api, format="xlsx"))
    await api.ids()
    assert (len(begun), len(list(scratch.iterdir()))) == (1, 1)
    first.cancel()
    await until(lambda: len(begun) == 2)
    second.cancel()
    await until(lambda: not list(scratch.iterdir()))


async def test_a_workbook_on_a_full_disk_names_the_way_out(api, scratch, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("xlsxwriter.workbook.ZipFile", full)
    order = Order(format="xlsx")
    with pytest.raises(Failure, match=r"No space left on device.*TMPDIR"):
        await anext(Export(order, all_found(api.context.readers, order, None)).chunks())
    assert not list(scratch.iterdir())


async def test_an_empty_workbook_has_its_headings(api):
    empty = await download(api, format="xlsx", q="xyz", columns="id,name")
    sheet = openpyxl.load_workbook(io.BytesIO(empty)).active
    assert (list(sheet.values), sheet.auto_filter.ref) == ([("id", "name")], "A1:B1")


async def test_more_rows_than_a_sheet_holds_are_refused(api, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    await api.store(*varied_places(3))
    order = Order(format="xlsx")
    with pytest.raises(BadInput, match="at most 2 rows"):
        await anext(Export(order, all_found(api.context.readers, order, None)).chunks())


async def test_the_store_and_the_read_model_give_the_same_bytes(api):
    await api.store(*varied_places(250))
    for form in ("jsonl", "csv", "xlsx", "geojson"):
        order = Order(format=form)
        chunks = Export(order, all_stored(api.directory.places, order, None, None)).chunks()
        assert b"".join([chunk async for chunk in chunks]) == await download(api, format=form)


def test_the_short_way_to_the_hours_text_agrees_with_the_whole_week(monkeypatch):
    dice = random.Random(0)

    def opening():
        day, times = dice.randrange(7), dice.sample(["00:00", "03:00", "11:00", "22:00"], k=2)
        days = WEEKDAYS[day], WEEKDAYS[(day + (times[1] < times[0]) + (dice.random() < 0.1)) % 7]
        return dict(zip(notation.FIELDS, [days[0], times[0], days[1], times[1]], strict=True))

    weeks = [[opening() for _ in range(dice.randrange(4))] for _ in range(5000)]
    assert sum(len(notation._if_apart(week) or ()) > 1 for week in weeks) > 100
    short = list(map(notation.hours_as_text, weeks))
    monkeypatch.setattr(notation, "_if_apart", lambda _: None)
    assert short == list(map(notation.hours_as_text, weeks))


async def test_places_that_another_program_stored_stop_neither_exports_nor_snapshots(api):
    sparse = {"source": "own", "latitude": 48, "longitude": 9, "rating": "4"}
    sparse |= dict.fromkeys(("firstSeenAt", "lastUpdated", "fetchedAt"), "2027-01-01T12:00:00")
    odd_hours = [{"openDay": "monday", "openTime": "9", "closeDay": "monday", "closeTime": "late"}]
    stored = {"junk": {"rating": "fine"}, "sparse": sparse | {"openingHours": odd_hours}}
    documents = await api.directory.backend.documents(PLACES)
    await documents.put([Write(k, json.dumps({"id": k} | v), None) for k, v in stored.items()])

    order = Order(format="csv")
    made = Export(order, all_stored(api.directory.places, order, None, None))
    text = b"".join([chunk async for chunk in made.chunks()])
    assert (made.count, b"late" in text) == (1, True)
    await api.end_day(days=0)
    assert (await api.get("/api/stats/rating"))["trend"]["raw_value"] == 4
