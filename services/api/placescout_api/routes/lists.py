"""Own lists, their open addresses and the coverage check. All of it is the operator's."""

from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Form, HTTPException, Path, Query, Request, UploadFile

from placescout_addresses.coverage.layer import CoverageLayer
from placescout_addresses.coverage.report import Coverage
from placescout_addresses.keeping.importing import Imported, Removed
from placescout_addresses.open_addresses import (
    AddressCorrection,
    AddressState,
    FailStats,
    Pin,
    Retried,
)
from placescout_addresses.reading import MAX_BYTES
from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Here
from placescout_api.paging import Paging, next_page
from placescout_api.problems import Problem
from placescout_common.errors import BadInput
from placescout_common.storage.table import Model

NOT_FOUND: dict[int | str, dict[str, Any]] = {404: {"model": Problem}}
BAD_UPLOAD: dict[int | str, dict[str, Any]] = {400: {"model": Problem}, 413: {"model": Problem}}
NO_ROW = "No imported row has this id."
NO_CHECK = "There has been no coverage check yet."

T = TypeVar("T")
RowId = Annotated[str, Path(max_length=100, pattern=r"^[A-Za-z0-9-]+$")]
Columns = Annotated[list[str] | None, Form(description="FIELD=HEADER, as for `--column`.")]
Words = Annotated[str, Query(min_length=1, max_length=1000)]

router = APIRouter(prefix="/api", tags=["lists"], **OPERATOR_ONLY)


class OpenAddressPage(Model):
    items: list[AddressState]
    total: int
    next: str | None


class Cleared(Model):
    removed: int


@router.post("/import", responses=BAD_UPLOAD)
async def import_list(context: Here, file: UploadFile, column: Columns = None) -> Imported:
    """Add a CSV, TSV, XLSX or GeoJSON file. What is not geocoded in seconds is left to ticks."""
    summary = await context.lists.import_list(*await _uploaded(file), column or ())
    await context.catch_up()
    return summary


@router.get("/import")
async def count_imported(context: Here) -> dict[str, int]:
    """The number of rows of each imported list."""
    return await context.lists.imported()


@router.delete("/import")
async def undo_import(context: Here, name: Words) -> Removed:
    """Remove the rows that imports of a file name have added, with their places."""
    removed = await context.lists.remove(name)
    await context.catch_up()
    return removed


@router.get("/geocode/open")
async def list_open_addresses(
    context: Here, request: Request, query: Annotated[Paging, Query()]
) -> OpenAddressPage:
    page = await context.lists.open_addresses(query.limit, query.after)
    return OpenAddressPage(items=page.items, total=page.total, next=next_page(request, page.after))


@router.put("/geocode/rows/{row_id}/address", responses=NOT_FOUND)
async def correct_address(
    context: Here, row_id: RowId, correction: AddressCorrection
) -> AddressState:
    """Replace a row's address, and try it at once."""
    state = _found(await context.lists.correct(row_id, correction), NO_ROW)
    await context.catch_up()
    return state


@router.put("/geocode/rows/{row_id}/pin", responses=NOT_FOUND)
async def pin_address(context: Here, row_id: RowId, pin: Pin) -> AddressState:
    """Set a row's coordinates. No geocoder and no import changes them."""
    state = _found(await context.lists.pin(row_id, pin), NO_ROW)
    await context.catch_up()
    return state


@router.get("/geocode/fail-stats")
async def get_fail_stats(context: Here) -> FailStats:
    return await context.lists.fail_stats()


@router.post("/geocode/cleanup-fail-cache")
async def cleanup_fail_cache(context: Here) -> Cleared:
    """Drop the entries that have expired."""
    return Cleared(removed=await context.lists.cleanup_expired())


@router.post("/geocode/clear-all-fail-cache")
async def clear_all_fail_cache(context: Here) -> Cleared:
    """Make every open address due at once."""
    return Cleared(removed=await context.lists.clear_all())


@router.post("/geocode/force-retry")
async def force_retry(context: Here, address: Words) -> Retried:
    """Try an open address now. Its town may be left out, and a row's id will do too."""
    retried = await context.lists.force_retry(address)
    await context.catch_up()
    return retried


@router.get("/coverage", responses=NOT_FOUND)
async def get_coverage(context: Here) -> Coverage:
    """The result of the last check."""
    return _found(await context.lists.last_coverage(), NO_CHECK)


@router.get("/coverage.geojson", responses=NOT_FOUND)
async def get_coverage_layer(context: Here) -> CoverageLayer:
    return _found(await context.lists.coverage_layer(), NO_CHECK)


@router.post("/coverage", responses=BAD_UPLOAD)
async def check_coverage(
    context: Here,
    file: UploadFile | None = None,
    column: Columns = None,
    tag: Annotated[list[str] | None, Form(description="KEY=VALUE, as for `--tag`.")] = None,
) -> Coverage:
    """Compare the directory with a file or, without one, with OpenStreetMap."""
    lists, tags = context.lists, [text for text in tag or () if text]
    # A form sends a nameless, empty file where none is chosen.
    if file is None or not (file.filename or file.size):
        return (await lists.check_osm(tags)).coverage
    if tags:
        raise BadInput("Send a file or tags, but not both.")
    data, name = await _uploaded(file)
    return (await lists.check_list(await lists.read(data, name, column or ()), name)).coverage


@router.post("/coverage/add")
async def add_unmatched(context: Here) -> Imported:
    """Add the rows of the last check's list that match nothing."""
    summary = await context.lists.add_unmatched()
    await context.catch_up()
    return summary


async def _uploaded(file: UploadFile) -> tuple[bytes, str]:
    if (file.size or 0) > MAX_BYTES:
        raise HTTPException(413, f"A list may have at most {MAX_BYTES:,} bytes.")
    return await file.read(), file.filename or "list"


def _found(thing: T | None, otherwise: str) -> T:
    if thing is None:
        raise HTTPException(404, otherwise)
    return thing
