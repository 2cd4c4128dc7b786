"""A shop's menu as it is stored."""

from pydantic import Field

from placescout_common.clock import Timestamp
from placescout_common.storage.ports import Container
from placescout_common.storage.table import Model, Record

MENUS = Container("Menus", tombstones=True)
MAX_ITEMS = 1000


class MenuItem(Model):
    """One dish in one size."""

    name: str
    size: str | None = None
    section: str | None = None
    price: float
    currency: str
    source_url: str | None = None
    source_photo_id: str | None = None
    since: Timestamp
    """When it was first read at this price."""


class Menu(Record):
    """Its id is the shop's. It is written only when it changes, and deleted when it is empty."""

    items: list[MenuItem]
    changed_at: Timestamp
    scanned_pages: int = Field(default=0, exclude_if=lambda pages: not pages)
    """Of its PDFs, left out for want of OCR. With any, the menu may be incomplete."""
