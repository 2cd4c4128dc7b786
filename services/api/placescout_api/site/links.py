"""Builds the site's own addresses, and decides which of other people's become links."""

import re
from collections.abc import Iterable
from urllib.parse import quote, urlencode

LONGEST_LABEL = 60

Pairs = Iterable[tuple[str, object]]


def url(path: str, pairs: Pairs = (), /, **changed: object) -> str:
    """A parameter that is changed to None is left out."""
    kept = [(name, value) for name, value in pairs if name not in changed]
    added = [(name, value) for name, value in changed.items() if value is not None]
    return f"{path}?{urlencode([*kept, *added], doseq=True, safe=',:')}".removesuffix("?")


def place_url(place_id: str) -> str:
    return f"/places/{quote(place_id, safe='')}"


def photo_url(place_id: str, photo_id: str) -> str:
    return f"/api{place_url(place_id)}/photos/{quote(photo_id, safe='')}"


def web_url(text: str | None) -> str | None:
    return text if text and re.fullmatch(r"(?i)https?://[^\s/\\]\S*", text) else None


def short(address: str) -> str:
    """A web address as the text of a link."""
    text = (address.partition("://")[2] or address).removeprefix("www.").removesuffix("/")
    return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"


def phone_url(text: str) -> str | None:
    """Only for one plain number: with an extension or a second number, it would dial wrongly."""
    text = text.replace("(0)", "") if text.startswith("+") else text
    number = re.sub(r"[\s()./-]", "", text)
    return f"tel:{number}" if re.fullmatch(r"\+?[0-9]{3,15}", number) else None


def mail_url(text: str) -> str | None:
    return f"mailto:{quote(text, safe='@')}" if re.fullmatch(r"[^\s@]+@[^\s@]+", text) else None
