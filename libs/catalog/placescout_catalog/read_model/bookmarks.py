"""Marks where a page ends by its last row's values, so that changes elsewhere shift nothing."""

import base64

from pydantic import FiniteFloat, TypeAdapter

from placescout_common.errors import BadParameter

_BOOKMARK = TypeAdapter(tuple[str, str | FiniteFloat, str])


def write_bookmark(order: str, key: str | float, row_id: str) -> str:
    return base64.urlsafe_b64encode(_BOOKMARK.dump_json((order, key, row_id))).decode().rstrip("=")


def read_bookmark(text: str, *orders: str) -> tuple[str, str | float, str]:
    """The order in which it was made, which must be one of `orders`, the key and the id."""
    try:
        bookmark = _BOOKMARK.validate_json(base64.urlsafe_b64decode(f"{text}=="))
    except ValueError:
        bookmark = None
    if bookmark is None or bookmark[0] not in orders:
        raise BadParameter("after", "`after` does not come from the `next` of this request.")
    return bookmark
