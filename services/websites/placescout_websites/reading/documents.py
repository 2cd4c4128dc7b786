"""Tells what kind of document some bytes are, and reads them with the code for that kind."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from w3lib.encoding import html_to_unicode

from placescout_common.panics import panics_as_errors
from placescout_websites.reading.pages import read_html, read_text
from placescout_websites.reading.parsed import Cause, Parsed, Unreadable

Format = Literal["html", "text", "pdf", "picture"]
FORMATS: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "text",
    "application/pdf": "pdf",
    "image/jpeg": "picture",
    "image/png": "picture",
    "image/webp": "picture",
}
MEDIA_TYPES = frozenset(FORMATS)
MOST_BYTES: dict[Format, int] = {
    "html": 20_000_000,
    "text": 5_000_000,
    "pdf": 100_000_000,
    "picture": 30_000_000,
}
MOST_ITEMS = 20_000
PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP", re.DOTALL)
PDF = re.compile(rb"[^<]{0,1024}%PDF-")
TAG = re.compile(rb"<\0?[!a-zA-Z]")


@dataclass(frozen=True, slots=True)
class Document:
    data: bytes
    format: Format
    url: str
    charset: str | None


def identify(data: bytes, media_type: str | None, url: str, charset: str | None) -> Document:
    """Servers often give the wrong type, so the signature of a PDF or a picture wins."""
    media_type = (media_type or "").partition(";")[0].strip().lower()
    kind = FORMATS.get(media_type)
    if PICTURE.match(data):
        kind = "picture"
    elif PDF.match(data):
        kind = "pdf"
    elif media_type in ("", "application/octet-stream"):
        kind = "html" if TAG.search(data, 0, 4096) else "text"
    if kind is None:
        raise Unreadable("unsupported", f"{media_type[:80]} is not HTML, text, a PDF or a picture.")
    if len(data) > MOST_BYTES[kind]:
        raise Unreadable("too_large", f"It is over the limit of {MOST_BYTES[kind] // 10**6} MB.")
    return Document(data, kind, url, charset)


def read_document(document: Document, *, with_ocr: bool = False) -> Parsed:
    """Raises nothing but `Unreadable`."""
    try:
        with panics_as_errors():
            parsed = _read(document, with_ocr)
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable("too_large", "It needs more memory than the reader has.") from None
    except ImportError as error:
        cause: Cause = "needs_ocr" if with_ocr else "unsupported"
        raise Unreadable(cause, f"A library that reads it does not load: {error}.") from error
    except Exception as error:  # Decoders fail in many ways on a broken file.
        message = f"It is damaged ({type(error).__name__}: {error!s:.200})."
        raise Unreadable("damaged", message) from error
    if len(parsed.items) > MOST_ITEMS:
        raise Unreadable("too_large", f"It lists more than {MOST_ITEMS:,} prices.")
    return parsed


def _read(document: Document, with_ocr: bool) -> Parsed:
    # PDFium, Pillow and the OCR models load only in the child process that uses them.
    if document.format == "pdf":
        from placescout_websites.reading.pdf import read_pdf

        return read_pdf(document.data, with_ocr=with_ocr)
    if document.format == "picture":
        from placescout_websites.reading.ocr import read_picture

        return read_picture(document.data)
    header = document.charset and f"text/html; charset={document.charset}"
    data = re.sub(rb"(?i)<meta\Z", b"", document.data)  # frostwork 0.2 panics on that end.
    _, text = html_to_unicode(header, data, url=document.url or None)
    if text.count("\0", 0, 1000) > 2:
        raise Unreadable("unsupported", "It is not HTML, text, a PDF, a JPEG, a PNG or a WebP.")
    text = unicodedata.normalize("NFC", text)
    return read_html(text, document.url) if document.format == "html" else read_text(text)
