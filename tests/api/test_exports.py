import asyncio
import csv
import errno
import io
import json
import tempfile
from xml.etree import ElementTree

import openpyxl
import pytest

from placescout_catalog.exports.export import Export, Order, all_found, all_stored
from placescout_common.directory import PLACES
from placescout_common.errors import Failure
from placescout_common.place import Address, Opening, Status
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


async def test_places_that_another_program_stored_stop_neither_exports_nor_snapshots(api):
    sparse = {"source": "own", "latitude": 48, "longitude": 9, "rating": "4"}
    sparse |= dict.fromkeys(("firstSeenAt", "lastUpdated", "fetchedAt"), "2027-01-01T12:00:00")
    odd_hours = [{"openDay": "monday", "openTime": "9", "closeDay": "monday", "closeTime": "late"}]
    stored = {"junk": {"rating": "fine"}, "sparse": sparse | {"openingHours": odd_hours}}
    documents = await api.directory.backend.documents(PLACES)
    await documents.put([Write(k, json.dumps({"id": k} | v), None) for k, v in stored.items()])

    made = Export(Order(format="csv"), all_stored(api.directory.places))
    text = b"".join([chunk async for chunk in made.chunks()])
    assert (made.count, b"late" in text) == (1, True)
    await api.end_day(days=0)
    assert (await api.get("/api/stats/rating"))["trend"]["raw_value"] == 4
