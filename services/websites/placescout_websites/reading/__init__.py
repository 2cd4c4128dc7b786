"""Turns one document's bytes into text, links and menu items, and picks the reference price."""

from placescout_websites.reading.documents import MEDIA_TYPES
from placescout_websites.reading.parsed import Item, Link, Parsed, Unreadable
from placescout_websites.reading.reader import Reader, has_ocr, open_reader
from placescout_websites.reading.reference import reference_item

VERSION = 3
"""Raised whenever the same bytes would be read differently, so that stored pages are read again."""

__all__ = [
    "MEDIA_TYPES",
    "VERSION",
    "Item",
    "Link",
    "Parsed",
    "Reader",
    "Unreadable",
    "has_ocr",
    "open_reader",
    "reference_item",
]
