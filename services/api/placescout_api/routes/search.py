"""Who sells what: a search through the passages of shops' sites."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from pydantic_core import from_json, to_json

from placescout_api.context import Context, Here
from placescout_api.paging import Paging, next_page
from placescout_api.routes.places import JSON, place_item, shown
from placescout_api.shapes import PublicPlace
from placescout_catalog.passages.matching import Meaning
from placescout_catalog.passages.search import Finding, Findings, Match, Source, find_passages
from placescout_catalog.selection import Near, Selection, Sort, Text
from placescout_common.embedding.vectors import read_vectors
from placescout_common.storage.table import Model

MOST_FINDINGS = 100

router = APIRouter(prefix="/api", tags=["search"])


class SearchQuery(Selection, Paging):
    q: Text = Field(min_length=1, description="Words or a question, such as `who sells falafel`.")
    near: Near | None = Field(None, description="LAT,LON. Adds distances.")
    sort: Literal[Sort.RELEVANCE] | None = Field(None, description="The only order.")
    limit: int = Field(20, ge=1, le=MOST_FINDINGS)


class SearchItem(Model):
    shop: PublicPlace | None = Field(description="Null for a document that belongs to no shop.")
    passage: str = Field(description="Plain text from someone else's site.")
    match: Match = Field(description="`words`: it has them all. The other two are guesses.")
    source: Source


class SearchPage(Model):
    items: list[SearchItem]
    total: int
    next: str | None = Field(description="The path and query of the next page.")
    used_embeddings: bool = Field(description="False without a model, or without its vectors.")


@router.get("/search", response_model=SearchPage)
async def search(
    context: Here, request: Request, query: Annotated[SearchQuery, Query()]
) -> Response:
    """Each shop once, with its best passage."""
    now = context.clock()
    found = await find(context, query, now)
    reply = {
        "items": [await _item(context, finding, query, now) for finding in found.items],
        "total": found.total,
        "next": next_page(request, found.after),
        "usedEmbeddings": found.used_embeddings,
    }
    return Response(to_json(reply), media_type=JSON)


async def find(context: Context, query: SearchQuery, now: datetime) -> Findings:
    meaning = None
    if embedder := await context.embedder():
        [stored] = await embedder.embed([query.q])
        if len(vectors := read_vectors(stored)):
            meaning = Meaning(embedder.profile, vectors[0])
    return await context.readers.ask(find_passages, query, meaning, now, query.limit, query.after)


async def _item(
    context: Context, finding: Finding, query: SearchQuery, now: datetime
) -> dict[str, object]:
    shop = None
    if finding.shop:
        [hit] = await shown(context, [finding.shop])
        shop = from_json(place_item(hit, query.moment(now), query.point))
    return {
        "shop": shop,
        "passage": finding.passage,
        "match": finding.match,
        "source": finding.source,
    }
