import asyncio
import io
import os
import pickle
import sys
from asyncio.subprocess import PIPE
from importlib.util import find_spec

import pytest
from PIL import Image

from placescout_websites.reading import Unreadable, open_reader
from placescout_websites.reading import reader as reader_module
from placescout_websites.reading.child import START, Limits
from placescout_websites.reading.documents import Document
from placescout_websites.reading.ocr import read_picture
from tests.websites.reading.pdfs import pdf, scan, text

URL = "https://shop.test/"
MENU = pdf([text(20, 50, "Döner 7,50 €")])
ENDLESS = b"<div>" * 1_000_000


async def prices(reader, data, media_type=None, charset=None):
    parsed = await reader.read(data, media_type, URL, charset)
    return [(item.name, item.price) for item in parsed.items]


async def cause(reader, data, media_type=None):
    with pytest.raises(Unreadable) as caught:
        await reader.read(data, media_type, URL)
    return caught.value.cause


@pytest.mark.parametrize(
    ("encoding", "header", "meta"),
    [
        ("utf-8", None, ""),
        ("utf-8-sig", None, ""),
        ("utf-8", "utf-8", "iso-8859-1"),
        ("utf-8-sig", "iso-8859-1", "iso-8859-1"),
        ("utf-8", "nonsense", ""),
        ("utf-16", None, ""),
        ("cp1252", None, ""),
        ("cp1252", "iso-8859-1", "utf-8"),
        ("cp1252", "ISO-8859-1", ""),
        ("cp1252", "nonsense", ""),
        ("iso-8859-15", None, "iso-8859-15"),
        ("cp1254", "windows-1254", ""),
    ],
)
async def test_a_page_is_decoded_as_a_browser_would(encoding, header, meta):
    async with open_reader() as reader:
        for end in ("", " "):
            data = f'<meta charset="{meta}"><p>Döner 7,50 €</p>{end}'.encode(encoding)
            assert await prices(reader, data, "text/html", header) == [("Döner", 7.5)]


@pytest.mark.parametrize(("header", "meta"), [("utf-8", ""), (None, "utf-8")])
async def test_an_invalid_byte_in_utf_8_costs_only_itself(header, meta):
    data = f'<meta charset="{meta}"><p>Döner 7,50 €</p>'.encode() + b"<!-- gr\xfcn -->"
    async with open_reader() as reader:
        assert await prices(reader, data, "text/html", header) == [("Döner", 7.5)]


async def test_an_umlaut_of_two_code_points_is_one_letter():
    async with open_reader() as reader:
        assert await prices(reader, "Do\u0308ner 7,50 €".encode()) == [("Döner", 7.5)]


async def test_a_bad_document_is_refused_with_its_cause_and_the_next_is_read():
    async with open_reader() as reader:
        assert await cause(reader, b"PK\3\4", "application/zip") == "unsupported"
        assert await cause(reader, bytes(range(256)) * 3 + bytes(50)) == "unsupported"
        assert await cause(reader, b"%PDF-1.7 and no more") == "damaged"
        assert await cause(reader, b"<h1>Not found</h1>", "application/pdf") == "damaged"
        assert await cause(reader, pdf(*[[]] * 201)) == "too_large"
        assert await cause(reader, b" " * 20_000_001, "text/html") == "too_large"
        assert await prices(reader, MENU, "text/html") == [("Döner", 7.5)]
        deep = ("<span>" * 20_000 + "Döner 7,50 €").encode()
        assert await prices(reader, deep, "text/html") == [("Döner", 7.5)]


async def test_a_page_that_is_cut_off_anywhere_keeps_what_came_before():
    tail = b"<META charset='utf-8'><meta/><!-- a --><a href=b>"
    async with open_reader() as reader:
        for length in range(len(tail)):
            page = MENU + b"<p>" + tail[:length]
            assert await prices(reader, page, "text/html") == [("Döner", 7.5)]


async def test_a_page_that_takes_too_long_is_given_up_while_others_are_read():
    async with open_reader(Limits(seconds=1, megabytes=1024)) as reader:
        slow = asyncio.create_task(cause(reader, ENDLESS, "text/html"))
        await asyncio.sleep(0)
        assert await prices(reader, b"<p>Pide 8,00") == [("Pide", 8)]
        assert not slow.done()
        assert await slow == "timeout"


async def test_after_a_cancelled_read_the_next_gets_its_own_answer():
    async with open_reader() as reader:
        assert await prices(reader, MENU) == [("Döner", 7.5)]
        other = asyncio.create_task(prices(reader, pdf([text(20, 50, "Pide 8,00 €")])))
        await asyncio.sleep(0)
        other.cancel()
        assert await prices(reader, MENU) == [("Döner", 7.5)]


async def test_a_small_page_that_grows_into_a_huge_tree_meets_the_memory_limit():
    page = "<p>" + "".join(f"<b id={number}>" for number in range(2500)) + "<p>x" * 2500
    async with open_reader(Limits(seconds=60, megabytes=200)) as reader:
        assert await cause(reader, page.encode(), "text/html") in ("too_large", "damaged")


@pytest.mark.parametrize("sent", [20, None], ids=["half a request", "a whole one"])
async def test_a_child_whose_parent_has_gone_ends_quietly(sent):
    request = pickle.dumps((Document(b"Pide 8,00", "text", URL, None), False))
    reading, writing = os.pipe()
    os.close(reading)
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-c", START, "30", "1024", stdin=PIPE, stdout=writing, stderr=PIPE
    )
    os.close(writing)
    assert await child.communicate(request[:sent]) == (None, b"")
    assert child.returncode == 0


def test_a_picture_of_too_many_pixels_is_not_decoded():
    file = io.BytesIO()
    Image.new("1", (9000, 9000)).save(file, "PNG")
    with pytest.raises(Unreadable, match="60,000,000 pixels"):
        read_picture(file.getvalue())


async def test_without_the_extra_a_scan_says_that_it_needs_ocr(monkeypatch):
    monkeypatch.setattr(reader_module, "OCR_MODULES", ["a_module_that_is_not_installed"])
    async with open_reader() as reader:
        assert await cause(reader, scan([("Kebap", "7,50")])) == "needs_ocr"
        assert await cause(reader, scan([("Kebap", "7,50")], "PNG")) == "needs_ocr"
        assert await prices(reader, MENU) == [("Döner", 7.5)]


@pytest.mark.skipif(not find_spec("rapidocr"), reason="needs the extra `ocr`")
async def test_a_picture_that_is_askew_is_read_line_by_line():
    picture = scan(
        [("Kebap im Brot", "7,50"), ("Lahmacun", "6,00"), ("Falafel Teller", "11,90")], "PNG"
    )
    async with open_reader() as reader:
        found = await prices(reader, picture)
    assert found == [("Kebap im Brot", 7.5), ("Lahmacun", 6), ("Falafel Teller", 11.9)]
