"""Uploading a list to import it, and removing one again."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from placescout_addresses.keeping.importing import Imported
from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Here
from placescout_api.routes import lists
from placescout_api.site.visit import Visit, Visiting, see
from placescout_common.errors import BadInput

Lines = Annotated[str, Form(max_length=2000)]

router = APIRouter(prefix="/admin/lists", **OPERATOR_ONLY)


@router.get("")
async def show_lists(visit: Visiting) -> Response:
    return await lists_page(visit)


@router.post("")
async def upload(visit: Visiting, file: UploadFile, columns: Lines = "") -> Response:
    """The result is shown at once: sending the same file again adds nothing."""
    try:
        summary = await lists.import_list(visit.context, file, lines_of(columns))
    except BadInput as error:
        return await lists_page(visit, problem=str(error), columns=columns)
    return await lists_page(visit, summary)


@router.post("/remove")
async def remove(context: Here, name: Annotated[str, Form(max_length=1000)]) -> Response:
    removed = await lists.undo_import(context, name)
    return see("/admin/lists", done="removed", n=removed.rows)


async def lists_page(
    visit: Visit, summary: Imported | None = None, *, problem: str = "", columns: str = ""
) -> Response:
    return visit.page(
        "admin/lists.html",
        422 if problem else 200,
        imported=await lists.count_imported(visit.context),
        summary=summary,
        problem=problem,
        columns=columns,
    )


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
