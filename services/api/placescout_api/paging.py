"""How a list is asked for in pages."""

from fastapi import Request
from pydantic import Field

from placescout_catalog.selection import Parameters

MOST_ITEMS = 1000


class Paging(Parameters):
    limit: int = Field(20, ge=1, le=MOST_ITEMS)
    after: str | None = Field(None, max_length=8000, description="Set by `next`.")


def next_page(request: Request, after: str | None) -> str | None:
    """The path and query of the page that follows."""
    if after is None:
        return None
    return f"{request.url.path}?{request.url.include_query_params(after=after).query}"
