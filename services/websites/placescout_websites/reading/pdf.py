"""Reads a PDF by where its letters stand, since the order in which they are stored means little."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from placescout_websites.reading.layout import Piece, runs_of_pages
from placescout_websites.reading.menu import read_menu
from placescout_websites.reading.parsed import Parsed, Unreadable
from placescout_websites.reading.prices import may_have_prices
from placescout_websites.reading.runs import one_line

MOST_PAGES = 200
MOST_SCANNED_PAGES = 24
SCAN_SIDE = 2400
FEW_LETTERS = 200
"""With fewer than these and no price, a page's text may be only a footer below a picture."""
BOLD = re.compile(r"bold|black|heavy|demi", re.IGNORECASE)


class Letter(NamedTuple):
    left: float
    right: float
    baseline: float
    size: float
    text: str
    font: str


def read_pdf(data: bytes, *, with_ocr: bool) -> Parsed:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise Unreadable("unsupported", "The PDF needs a password.") from None
        raise Unreadable("damaged", "It is a damaged PDF, or none at all.") from None
    with closing(document):
        if len(document) > MOST_PAGES:
            raise Unreadable("too_large", f"The PDF has more than {MOST_PAGES} pages.")
        pages: list[list[Piece]] = []
        scans: list[int] = []
        for number in range(len(document)):
            with closing(document[number]) as page:
                pages.append(list(_pieces(_letters(page))))
                if _is_scan(page, pages[-1]):
                    scans.append(number)
        priced = sum(may_have_prices(piece.text) for page in pages for piece in page)
        if priced > 10 * len(scans):
            scans = []  # They are the covers and photos of a menu that has its text.
        if with_ocr:
            _recognise(document, scans, pages)
        title = document.get_metadata_value("Title")
    blocks, items = read_menu(runs_of_pages(pages))
    return Parsed(
        title=one_line(title)[:200] or None,
        blocks=blocks,
        items=items,
        scanned_pages=0 if with_ocr else len(scans),
    )


def _recognise(document: pdfium.PdfDocument, scans: list[int], pages: list[list[Piece]]) -> None:
    from placescout_websites.reading.ocr import recognise

    if len(scans) > MOST_SCANNED_PAGES:
        raise Unreadable("too_large", f"The PDF has more than {MOST_SCANNED_PAGES} scanned pages.")
    for number in scans:
        with closing(document[number]) as page:
            pages[number] = recognise(page.render(scale=SCAN_SIDE / max(page.get_size())).to_pil())


def _is_scan(page: pdfium.PdfPage, pieces: list[Piece]) -> bool:
    """Letters that were turned into outlines, or that a font scrambles, need OCR as well."""
    text = " ".join(piece.text for piece in pieces)
    if may_have_prices(text) or sum(map(str.isalpha, text)) >= FEW_LETTERS:
        return False
    drawn = Counter(shape.type for shape in page.get_objects())
    return bool(
        drawn[raw.FPDF_PAGEOBJ_IMAGE]
        or drawn[raw.FPDF_PAGEOBJ_PATH] > 20
        or drawn[raw.FPDF_PAGEOBJ_TEXT] > 20 + len(text)
    )


def _letters(page: pdfium.PdfPage) -> list[Letter]:
    """Those that run the way most do, turned so that they run from left to right."""
    turns: dict[int, list[Letter]] = {}
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    name = ctypes.create_string_buffer(128)
    west, south, east, north = page.get_bbox()
    with closing(page.get_textpage()) as textpage:
        text = textpage.raw
        for index in range(textpage.count_chars()):
            code = raw.FPDFText_GetUnicode(text, index)
            # PDFium gives a hyphen at the end of a line as 2.
            char = "-" if code == 2 else chr(min(code, 0x10FFFF))
            if not (char.isprintable() or char == "\xa0") or raw.FPDFText_IsGenerated(text, index):
                continue
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            if not (west - 5 <= x.value <= east and south - 5 <= y.value <= north):
                continue
            raw.FPDFText_GetLooseCharBox(text, index, box)
            raw.FPDFText_GetMatrix(text, index, matrix)
            raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
            size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
            turn = round(math.atan2(matrix.b, matrix.a) / math.pi * 2) % 4
            place = (
                (box.left, box.right, -y.value),
                (box.bottom, box.top, x.value),
                (-box.right, -box.left, y.value),
                (-box.top, -box.bottom, -x.value),
            )[turn]
            if size > 0.5:
                font = name.value.decode("latin-1").rpartition("+")[2] or "unnamed"
                turns.setdefault(turn, []).append(Letter(*place, size, char, font))
    return max(turns.values(), key=len, default=[])


def _pieces(letters: list[Letter]) -> Iterator[Piece]:
    line, baseline = 0, -math.inf

    def line_of(letter: Letter) -> int:
        nonlocal line, baseline
        if letter.baseline - baseline > 0.15 * letter.size:
            line += 1
        baseline = letter.baseline
        return line

    for _, group in groupby(sorted(letters, key=lambda letter: letter.baseline), key=line_of):
        # The sort is stable, which keeps the letters of a ligature in order.
        yield from _pieces_of_line(sorted(group, key=lambda letter: letter.left))


def _pieces_of_line(letters: list[Letter]) -> Iterator[Piece]:
    word: list[Letter] = []
    text, spaced = "", False
    for letter in letters:
        if letter.text.isspace():
            spaced = bool(word) and letter.right - word[-1].right > 0.1 * letter.size
            continue
        if word:
            last = word[-1]
            gap = (letter.left - last.right) / max(last.size, letter.size)
            shift = letter.left - last.left
            if (
                letter.text == last.text
                and shift < 0.3 * (last.right - last.left)
                and last.text != "f"
            ):
                continue  # Drawn twice, for a shadow or an outline.
            spaced = (spaced and gap > 0.05) or gap > 0.18
            resized = abs(letter.size - last.size) > 0.12 * last.size
            retyped = letter.font != word[0].font and letter.text not in "€$£,.&-"
            if gap > 0.9 or spaced + retyped + resized > 1 or (resized and letter.text.isdigit()):
                yield _piece(text, word)
                word, text, spaced = [], "", False
        word.append(letter)
        text += " " * spaced + letter.text
        spaced = False
    if word:
        yield _piece(text, word)


def _piece(text: str, letters: list[Letter]) -> Piece:
    middle = letters[len(letters) // 2]
    return Piece(
        unicodedata.normalize("NFC", text),
        letters[0].left,
        letters[-1].right,
        middle.baseline - 0.35 * middle.size,
        middle.size,
        middle.font,
        BOLD.search(middle.font) is not None,
    )
