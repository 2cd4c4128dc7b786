"""What only the operator may see and do."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import Field

from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Here
from placescout_api.paging import Paging, next_page
from placescout_api.problems import Problem
from placescout_api.shapes import Feature, FeatureCollection
from placescout_catalog.read_model.photos import count_photos, find_photos
from placescout_catalog.selection import Text
from placescout_common.clock import NEVER, Timestamp, stamp
from placescout_common.errors import BadInput, BadParameter
from placescout_common.gallery import correct_photo
from placescout_common.place import Attribution
from placescout_common.storage.ports import DeadLetter, NotPermitted, Queue
from placescout_common.storage.table import Model

NOT_FOUND: dict[int | str, dict[str, Any]] = {404: {"model": Problem}}

router = APIRouter(prefix="/api/admin", tags=["operator"], **OPERATOR_ONLY)


class Crawl(Model):
    requested_at: Timestamp | None
    """Set until a running crawler has done the tick."""


class QueueState(Model):
    name: str
    messages: int | None
    """Null where this service may only send to the queue."""


class Letter(Model):
    id: str
    body: str
    reason: str
    queue: str


class Requeuing(Model, extra="forbid"):
    ids: list[str] | None = Field(None, description="By default all.")


class PhotoQuery(Paging):
    category: Text


class PhotoEntry(Model):
    id: str
    place_id: str
    place_name: str | None
    category: str
    confidence: float | None
    corrected: bool
    duplicate_of: str | None
    attribution: Attribution | None


class PhotoList(Model):
    items: list[PhotoEntry]
    total: int
    next: str | None


class Correction(Model, extra="forbid"):
    category: str


@router.get("/status", responses=NOT_FOUND)
async def get_status(context: Here) -> dict[str, Any]:
    """What `placescout status --json` prints, the budget included."""
    if status := await context.operations.status():
        return status.model_dump(mode="json")
    raise HTTPException(404, "Nothing is crawled for this directory.")


@router.get("/grid")
async def get_grid(context: Here) -> FeatureCollection:
    """The cells that are not split."""
    shown = "id", "query", "level", "status", "resultsCount", "overflow"
    features = []
    async for cell in context.operations.cells():
        if cell["status"] != "SPLIT":
            surveyed = None if cell["lastProcessedAt"] == stamp(NEVER) else cell["lastProcessedAt"]
            properties = {name: cell[name] for name in shown} | {"lastProcessedAt": surveyed}
            features.append(Feature(geometry=cell["geometry"], properties=properties))
    return FeatureCollection(features=features)


@router.get("/crawl")
async def get_crawl_request(context: Here) -> Crawl:
    request = await context.directory.crawl_request()
    return Crawl(requested_at=request.at if request else None)


@router.post("/crawl", status_code=202)
async def crawl_now(context: Here) -> Crawl:
    """Have the running crawler survey everything, and buy what is new within the budget."""
    await context.directory.request_crawl(context.clock())
    return await get_crawl_request(context)


@router.get("/queues")
async def list_queues(context: Here) -> list[QueueState]:
    directory = context.directory
    queues = {
        "places": directory.photo_queue,
        "classified-images": directory.shop_queue,
        "websites": directory.site_queue,
    }
    return [QueueState(name=name, messages=await _depth(queue)) for name, queue in queues.items()]


@router.get("/dead-letters")
async def list_dead_letters(context: Here) -> list[Letter]:
    return _letters(await context.directory.dead_letters())


@router.post("/dead-letters/requeue")
async def requeue(context: Here, which: Requeuing) -> list[Letter]:
    """Try them again, which pays for photos and analyses again. Gives those that are requeued."""
    letters = await context.directory.dead_letters(which.ids)
    await context.operations.requeue(letters["places"])
    await context.directory.site_queue.requeue([letter.id for letter in letters["websites"]])
    await context.analyses.requeue(letters["classified-images"])
    return _letters(letters)


@router.get("/photo-classes")
async def count_photo_classes(context: Here) -> dict[str, int]:
    counts = await context.readers.ask(count_photos)
    return dict.fromkeys(context.operations.photo_classes, 0) | counts


@router.get("/photos")
async def list_photos(
    context: Here, request: Request, query: Annotated[PhotoQuery, Query()]
) -> PhotoList:
    """A class's photos, least certain first."""
    counts = await count_photo_classes(context)
    if query.category not in counts:
        raise BadParameter("category", f"The classes are {', '.join(counts)}.")
    page = await context.readers.ask(find_photos, query.category, query.limit, query.after)
    items = [
        PhotoEntry(
            place_id=place.id,
            place_name=place.name,
            **{name: value for name, value in photo if name in PhotoEntry.model_fields},
        )
        for place, photo in page.photos
    ]
    return PhotoList(items=items, total=counts[query.category], next=next_page(request, page.after))


@router.put("/places/{place_id}/photos/{photo_id}", status_code=204, responses=NOT_FOUND)
async def correct(context: Here, place_id: str, photo_id: str, correction: Correction) -> None:
    """Set a photo's class. No model changes it again."""
    classes = context.operations.photo_classes
    if correction.category not in classes:
        raise BadInput(f"The classes are {', '.join(classes)}.")
    directory, now = context.directory, context.clock()
    if not await correct_photo(directory, place_id, photo_id, correction.category, now):
        raise HTTPException(404, "This place has no such classified photo.")
    await context.catch_up()


def _letters(by_queue: dict[str, list[DeadLetter]]) -> list[Letter]:
    return [Letter(queue=name, **one._asdict()) for name in by_queue for one in by_queue[name]]


async def _depth(queue: Queue) -> int | None:
    try:
        return await queue.depth()
    except NotPermitted:
        return None
