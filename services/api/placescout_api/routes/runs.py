"""Runs on request: the operator has documents read now, and reviews what they gave."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from pydantic_core import from_json

from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Context, Here
from placescout_api.paging import Paging, next_page
from placescout_api.problems import Problem
from placescout_common.clock import NEVER, Timestamp
from placescout_common.pages import BadTransition
from placescout_common.storage.table import Model, where
from placescout_common.web.decisions import Decision
from placescout_common.web.run_requests import MOST_BYTES, InvalidRun, RunRequest, origins_of
from placescout_common.web.runs import OPEN, RAW_PAGES, Dish, OriginState, Run

MOST_WAITING = 100
MOST_LISTED = 100
MOST_BODY_BYTES = 6 * MOST_BYTES
"""JSON may spell a byte with six."""
NOT_FOUND: dict[int | str, dict[str, Any]] = {404: {"model": Problem}}

router = APIRouter(prefix="/api/crawler/runs", tags=["operator"], **OPERATOR_ONLY)

RunId = Annotated[str, Path(max_length=100)]


class Cause(BaseModel):
    loc: list[str | int]
    msg: str
    type: str


class Refusal(BaseModel):
    code: str
    detail: list[Cause]


class OriginResult(Model):
    origin_url: str
    options: dict[str, Any] = Field(description="As in a request, with the defaults copied in.")
    state: OriginState
    changed_at: Timestamp
    place_ids: list[str]
    decision: Decision | None
    excerpt: str | None
    dishes: list[Dish]
    snapshot: str | None = Field(description="The path of its raw bytes, where they are kept.")


class RunResult(Model):
    id: str
    requested_at: Timestamp
    state: Literal["queued", "held", "done"]
    origins: list[OriginResult]


class RunList(Model):
    items: list[RunResult]
    next: str | None


class Review(Model, extra="forbid"):
    review: Literal["approved", "rejected"]
    origin: int | None = Field(None, ge=0, description="Its index. By default all that are held.")


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(part, definitions) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _inlined(part, definitions) for key, part in schema.items() if key != "$defs"}


_SCHEMA = RunRequest.model_json_schema()
# The route reads its body itself, so that every fault in it gets a code.
_BODY = {"content": {"application/json": {"schema": _inlined(_SCHEMA, _SCHEMA["$defs"])}}}


@router.post(
    "",
    status_code=202,
    response_model=RunResult,
    responses={422: {"model": Refusal}, 429: {"model": Problem}},
    openapi_extra={"requestBody": _BODY | {"required": True}},
)
async def request_run(context: Here, request: Request, response: Response) -> RunResult | Response:
    """Have the websites service read one document for each origin."""
    try:
        run = await start_run(context, await _body(request))
    except InvalidRun as error:
        cause = Cause(loc=["body", *error.where], msg=str(error), type=error.code)
        return JSONResponse(Refusal(code=error.code, detail=[cause]).model_dump(), 422)
    response.headers["Location"] = f"{router.prefix}/{run.id}"
    return run


async def start_run(context: Context, body: object) -> RunResult:
    """Raises `InvalidRun`."""
    origins = origins_of(body)
    named = {origin.place_id for origin in origins if origin.place_id}
    if unknown := named.difference(await context.directory.places.get_many(named)):
        raise InvalidRun("invalid_place_id", f"There is no shop {min(unknown)!r}.", ("place_id",))
    if await context.runs.table.count(where("queuedAt", ">", NEVER)) >= MOST_WAITING:
        message = f"{MOST_WAITING} runs are waiting. `placescout websites` does them."
        raise HTTPException(429, message)
    return _shown(await context.runs.request(origins, context.clock()))


@router.get("")
async def list_runs(context: Here, request: Request, query: Annotated[Paging, Query()]) -> RunList:
    """Those of the last 30 days, newest first, and at most 100 a page."""
    limit = min(query.limit, MOST_LISTED)
    runs = await context.runs.table.first(where("id", ">", query.after or ""), limit=limit + 1)
    after = runs[limit - 1].id if len(runs) > limit else None
    return RunList(items=[_shown(run) for run in runs[:limit]], next=next_page(request, after))


@router.get("/{run_id}", responses=NOT_FOUND)
async def get_run(context: Here, run_id: RunId) -> RunResult:
    return _shown(_found(await context.runs.table.get(run_id)))


@router.post("/{run_id}/review", responses=NOT_FOUND | {409: {"model": Problem}})
async def review_run(context: Here, run_id: RunId, review: Review) -> RunResult:
    """Approve or reject what is held. What is approved is stored as it was fetched."""
    verdict = OriginState(review.review)
    try:
        run = await context.runs.review(run_id, verdict, review.origin, context.clock())
    except BadTransition as error:
        raise HTTPException(409, str(error)) from None
    run, blobs = _found(run), await context.directory.backend.blobs(RAW_PAGES)
    for index, origin in enumerate(run.origins):
        if origin.state == OriginState.REJECTED and origin.raw is None:
            await blobs.delete(run.blob(index))
    return _shown(run)


@router.get(
    "/{run_id}/origins/{index}/snapshot",
    response_class=Response,
    responses=NOT_FOUND | {200: {"content": {"application/octet-stream": {}}}},
)
async def get_snapshot(context: Here, run_id: RunId, index: Annotated[int, Path(ge=0)]) -> Response:
    """The raw bytes, as a download: a stranger's page never runs under this site's name."""
    run = _found(await context.runs.table.get(run_id))
    if index < len(run.origins) and run.origins[index].raw:
        blobs = await context.directory.backend.blobs(RAW_PAGES)
        if (data := await blobs.get(run.blob(index))) is not None:
            headers = {"Content-Disposition": f'attachment; filename="{run.blob(index)}"'}
            return Response(data, media_type="application/octet-stream", headers=headers)
    raise HTTPException(404, "No bytes are kept of this origin.")


async def _body(request: Request) -> object:
    if int(request.headers.get("content-length", 0)) > MOST_BODY_BYTES:
        raise InvalidRun("invalid_content", f"A run may have {MOST_BYTES:,} bytes.")
    try:
        return from_json(await request.body() or b"{}")
    except ValueError as error:
        raise InvalidRun("invalid_request", f"The body is not JSON: {error}.") from None


def _found(run: Run | None) -> Run:
    if run is None:
        raise HTTPException(404, "There is no such run.")
    return run


def _shown(run: Run) -> RunResult:
    states = {origin.state for origin in run.origins}
    is_held = OriginState.HELD in states
    return RunResult(
        id=run.id,
        requested_at=run.requested_at,
        state="queued" if states.intersection(OPEN) else "held" if is_held else "done",
        origins=[
            OriginResult(
                origin_url=str(origin.options.origin_url),
                options=origin.options.model_dump(mode="json", exclude={"content"}),
                state=origin.state,
                changed_at=origin.changed_at,
                place_ids=origin.place_ids,
                decision=origin.decision,
                excerpt=origin.excerpt,
                dishes=origin.dishes,
                snapshot=origin.raw and f"{router.prefix}/{run.id}/origins/{index}/snapshot",
            )
            for index, origin in enumerate(run.origins)
        ],
    )
