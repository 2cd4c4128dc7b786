"""The addresses that have no coordinates yet: correcting, pinning and trying them again."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from placescout_addresses.open_addresses import AddressCorrection, Pin
from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Here
from placescout_api.routes import lists
from placescout_api.site.visit import Visiting, see

PATH = "/admin/addresses"
ADDRESSES = 20

router = APIRouter(prefix=PATH, **OPERATOR_ONLY)


@router.get("")
async def show_addresses(visit: Visiting, after: str | None = None) -> Response:
    return visit.page(
        "admin/addresses.html",
        page=await visit.context.lists.open_addresses(ADDRESSES, after),
        stats=await lists.get_fail_stats(visit.context),
    )


@router.post("/{row_id}/address")
async def correct(
    context: Here,
    row_id: lists.RowId,
    correction: Annotated[AddressCorrection, Form()],
    after: str | None = None,
) -> Response:
    state = await lists.correct_address(context, row_id, correction)
    return see(PATH, after=after, done="saved" if state.latitude is None else "located")


@router.post("/{row_id}/pin")
async def pin(
    context: Here, row_id: lists.RowId, point: Annotated[Pin, Form()], after: str | None = None
) -> Response:
    await lists.pin_address(context, row_id, point)
    return see(PATH, after=after, done="pinned")


@router.post("/{row_id}/retry")
async def retry(context: Here, row_id: lists.RowId, after: str | None = None) -> Response:
    retried = await lists.force_retry(context, row_id)
    return see(PATH, after=after, done="located" if retried.found else "still_open")


@router.post("/cleanup")
async def drop_expired(context: Here) -> Response:
    return see(PATH, done="dropped", n=(await lists.cleanup_fail_cache(context)).removed)


@router.post("/clear")
async def drop_all(context: Here) -> Response:
    return see(PATH, done="dropped", n=(await lists.clear_all_fail_cache(context)).removed)
