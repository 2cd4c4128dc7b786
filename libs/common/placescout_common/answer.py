"""What a service sent back, for code that reads it without loading an HTTP client."""

from datetime import datetime
from typing import NamedTuple


class Answer(NamedTuple):
    status: int
    body: bytes
    retry_after: float | None
    """The seconds for which the server asks to be left alone."""
    is_cut: bool
    """The body went on beyond the limit."""
    date: datetime | None = None
    """By the server's clock."""
