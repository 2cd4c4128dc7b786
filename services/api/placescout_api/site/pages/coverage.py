"""The last coverage check with its map, and the forms that start another."""

from fastapi import APIRouter, Response, UploadFile

from placescout_addresses.coverage.report import load_report
from placescout_api.access import OPERATOR_ONLY
from placescout_api.routes import lists
from placescout_api.site.pages.lists import Lines, lines_of, lists_page
from placescout_api.site.visit import Visit, Visiting, see
from placescout_common.errors import BadInput

PATH = "/admin/coverage"
MISSING_SHOWN = 50

router = APIRouter(prefix=PATH, **OPERATOR_ONLY)


@router.get("")
async def show_coverage(visit: Visiting) -> Response:
    return await _page(visit)


@router.post("")
async def check(
    visit: Visiting, file: UploadFile | None = None, columns: Lines = "", tags: Lines = ""
) -> Response:
    try:
        await lists.check_coverage(visit.context, file, lines_of(columns), lines_of(tags))
    except BadInput as error:
        return await _page(visit, problem=str(error), columns=columns, tags=tags)
    return see(PATH)


@router.post("/add")
async def add_unmatched(visit: Visiting) -> Response:
    return await lists_page(visit, await lists.add_unmatched(visit.context))


async def _page(visit: Visit, *, problem: str = "", columns: str = "", tags: str = "") -> Response:
    report = await load_report(visit.context.lists.shelf.reports)
    missing = [entry for entry in report.entries if not entry.place_id] if report else []
    return visit.page(
        "admin/coverage.html",
        422 if problem else 200,
        coverage=report and report.coverage,
        missing=missing[:MISSING_SHOWN],
        problem=problem,
        columns=columns,
        tags=tags,
    )
