"""The classified photos, least certain first, and the form that corrects one."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Here
from placescout_api.routes import operator
from placescout_api.site.queries import page_or_first, status_of
from placescout_api.site.visit import Visiting, see
from placescout_catalog.read_model.photos import find_photos

PHOTOS = 24

router = APIRouter(prefix="/admin/photos", **OPERATOR_ONLY)


@router.get("")
async def show_photos(visit: Visiting, category: str = "") -> Response:
    counts = await operator.count_photo_classes(visit.context)
    refused = ["category"] if category and category not in counts else []
    shown = category if category in counts else next(iter(counts))
    page = await page_or_first(
        lambda after: visit.context.readers.ask(find_photos, shown, PHOTOS, after),
        visit.params,
        refused,
    )
    return visit.page(
        "admin/photos.html",
        status_of(refused),
        refused=refused,
        counts=counts,
        category=shown,
        page=page,
    )


@router.post("")
async def correct(
    context: Here,
    place: Annotated[str, Form()],
    photo: Annotated[str, Form()],
    correction: Annotated[str, Form()],
    category: str | None = None,
    after: str | None = None,
) -> Response:
    """`category` and `after` name the page to go back to."""
    await operator.correct(context, place, photo, operator.Correction(category=correction))
    return see("/admin/photos", category=category, after=after, done="corrected")
