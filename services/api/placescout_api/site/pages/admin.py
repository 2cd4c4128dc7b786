"""The operator's overview: the crawl and its grid, the budget, queues and dead letters."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Here
from placescout_api.routes import operator
from placescout_api.site.visit import Visiting, see

LETTERS_SHOWN = 50

router = APIRouter(prefix="/admin", **OPERATOR_ONLY)


@router.get("")
async def show_overview(visit: Visiting) -> Response:
    context = visit.context
    status, letters = await context.operations.status(), await operator.list_dead_letters(context)
    return visit.page(
        "admin/overview.html",
        status=status.model_dump(by_alias=False) if status else {},
        crawl=await operator.get_crawl_request(context),
        queues=await operator.list_queues(context),
        letters=letters[:LETTERS_SHOWN],
        letter_count=len(letters),
    )


@router.post("/crawl")
async def crawl_now(context: Here) -> Response:
    await operator.crawl_now(context)
    return see("/admin")


@router.post("/requeue")
async def requeue(context: Here, letter: Annotated[list[str] | None, Form()] = None) -> Response:
    letters = await operator.requeue(context, operator.Requeuing(ids=letter))
    return see("/admin", done="requeued", n=len(letters))
