"""What reading a document gives."""

from dataclasses import dataclass, field
from typing import Literal

Cause = Literal["unsupported", "damaged", "too_large", "timeout", "needs_ocr"]


@dataclass(frozen=True, slots=True)
class Item:
    """A dish or a drink in one size."""

    name: str
    price: float
    currency: str
    size: str | None = None
    """Or whatever else tells the prices of one dish apart, such as "Kalb"."""
    section: str | None = None


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    """Absolute, http or https, without a fragment."""
    text: str


@dataclass(frozen=True, slots=True)
class Parsed:
    title: str | None = None
    language: str | None = None
    blocks: list[str] = field(default_factory=list)
    """All readable text in reading order. A dish shares a block with its description and price."""
    links: list[Link] = field(default_factory=list)
    pictures: list[Link] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    noindex: bool = False
    nofollow: bool = False
    scanned_pages: int = 0
    """The pages of a PDF that only OCR can read, and that were left out for want of it."""


class Unreadable(Exception):
    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(cause, message)
        self.cause: Cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message
