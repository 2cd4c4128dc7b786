"""Runs on request: the form that asks for one, their results, and their review."""

from collections.abc import Mapping
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Here
from placescout_api.paging import Paging
from placescout_api.routes import runs
from placescout_api.site.pages.lists import lines_of
from placescout_api.site.queries import read_query, status_of
from placescout_api.site.visit import Visit, Visiting, see
from placescout_common.web.run_requests import InvalidRun

router = APIRouter(prefix="/admin/runs", **OPERATOR_ONLY)


@router.get("")
async def show_runs(visit: Visiting, place_id: str = "") -> Response:
    return await _runs_page(visit, {"place_id": place_id})


@router.post("")
async def request_run(visit: Visiting) -> Response:
    """The form's fields have the names of the API's, which checks them."""
    async with visit.request.form(max_part_size=runs.MOST_BODY_BYTES) as form:
        entered = {name: value for name, value in form.items() if value and isinstance(value, str)}
    body = entered | {"origins": lines_of(entered.get("origins", ""))}
    if entered.get("content", "").strip():
        body["mode"] = "manual"
    else:
        body.pop("content_type", None)  # It would override what the host says.
    try:
        await runs.start_run(visit.context, body)
    except InvalidRun as error:
        return await _runs_page(visit, entered, error)
    return see("/admin/runs", done="requested")


@router.post("/review")
async def review(
    context: Here,
    run: Annotated[str, Form(max_length=100)],
    origin: Annotated[int, Form(ge=0)],
    verdict: Annotated[Literal["approved", "rejected"], Form()],
    after: str | None = None,
) -> Response:
    await runs.review_run(context, run, runs.Review(review=verdict, origin=origin))
    return see("/admin/runs", after=after, done=verdict)


async def _runs_page(
    visit: Visit, entered: Mapping[str, str], error: InvalidRun | None = None
) -> Response:
    paging, refused = read_query(Paging, visit.params, ["after"])
    page = await runs.list_runs(visit.context, visit.request, paging)
    fed = {key for run in page.items for origin in run.origins for key in origin.place_ids}
    return visit.page(
        "admin/runs.html",
        422 if error else status_of(refused),
        refused=refused,
        entered=entered,
        error=error,
        runs=page.items,
        after=page.next and page.items[-1].id,
        places=await visit.context.directory.places.get_many(fed),
    )
