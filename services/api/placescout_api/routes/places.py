"""Places: pages of them, one of them, and all of them for a map."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import Field
from pydantic_core import to_json

from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Context, Here
from placescout_api.paging import Paging, next_page
from placescout_api.problems import Problem
from placescout_api.shapes import FeatureCollection, PlacePage, PublicPlace
from placescout_catalog.analyses import may_have_analysis, without_outdated
from placescout_catalog.exports.batches import all_found
from placescout_catalog.exports.export import Export
from placescout_catalog.exports.order import Format, Order
from placescout_catalog.geometry import Point
from placescout_catalog.read_model.clusters import Cluster, find_clusters
from placescout_catalog.read_model.places import Hit, find_place, find_places
from placescout_catalog.read_model.prices import ShopMenu, find_menu
from placescout_catalog.selection import (
    Corners,
    Parameters,
    Selection,
    TimeOrNow,
    moment_of,
    read_boxes,
)

JSON = "application/json"
MAP_COLUMNS = [
    "id",
    "name",
    "status",
    "street",
    "postcode",
    "city",
    "district",
    "rating",
    "price",
    "currency",
    "source",
]

router = APIRouter(prefix="/api", tags=["places"])


class PlaceQuery(Selection, Paging):
    pass


class MapQuery(Selection):
    view: Corners = Field("-180,-90,180,90", description="minLon,minLat,maxLon,maxLat of the map.")
    zoom: int = Field(0, ge=0, le=24)


class Moment(Parameters):
    open_at: TimeOrNow | None = Field(None, description="The time that `isOpen` is for.")


class GeoJsonResponse(JSONResponse):
    media_type = "application/geo+json"


@router.get("/places", response_model=PlacePage)
async def list_places(
    context: Here, request: Request, query: Annotated[PlaceQuery, Query()]
) -> Response:
    now = context.clock()
    page = await context.readers.ask(find_places, query, now, query.limit, query.after)
    moment, point = query.moment(now), query.point
    items = b",".join(place_item(hit, moment, point) for hit in await shown(context, page.hits))
    rest = to_json({"total": page.total, "next": next_page(request, page.after)})
    return Response(b'{"items":[%s],%s' % (items, rest[1:]), media_type=JSON)


@router.get("/places.geojson", response_class=GeoJsonResponse, response_model=FeatureCollection)
async def all_places(context: Here, query: Annotated[Selection, Query()]) -> Response:
    """Every match, with a few of its fields. `/api/export` has the others."""
    asked = query.model_dump() | {"status": query.statuses}
    order = Order(**asked, format=Format.GEOJSON, columns=MAP_COLUMNS)
    chunks = Export(order, all_found(context.readers, order, context.clock())).chunks()
    return StreamingResponse(chunks, media_type=GeoJsonResponse.media_type)


@router.get("/clusters")
async def list_clusters(context: Here, query: Annotated[MapQuery, Query()]) -> list[Cluster]:
    """Every match in view, grouped by cells of 64 pixels."""
    view = read_boxes(query.view)
    return await context.readers.ask(find_clusters, query, context.clock(), view, query.zoom)


@router.get("/places/{place_id}", response_model=PublicPlace, responses={404: {"model": Problem}})
async def get_place(context: Here, place_id: str, query: Annotated[Moment, Query()]) -> Response:
    moment = moment_of(query.open_at, context.clock())
    [hit] = await shown(context, [existing(context, place_id)])
    return Response(place_item(hit, moment, None), media_type=JSON)


@router.get("/places/{place_id}/menu", responses={404: {"model": Problem}})
async def get_menu(context: Here, place_id: str) -> ShopMenu:
    """Dishes and prices, each with its source and date, and the reference price over time."""
    return await context.readers.ask(find_menu, existing(context, place_id).place)


@router.get(
    "/places/{place_id}/photos/{photo_id}",
    response_class=Response,
    dependencies=OPERATOR_ONLY["dependencies"],
    responses={200: {"content": {"image/*": {}}}, 404: {"model": Problem}}
    | OPERATOR_ONLY["responses"],
)
async def get_photo(context: Here, place_id: str, photo_id: str) -> Response:
    """The stored picture. Google is not asked."""
    photo = existing(context, place_id).place.photo(photo_id)
    if not (photo and photo.mime_type and (data := await context.directory.photos.get(photo.id))):
        raise HTTPException(404, "This place has no such picture.")
    return Response(data, 200, {"Cache-Control": "private, max-age=300"}, photo.mime_type)


def existing(context: Context, place_id: str) -> Hit:
    if hit := context.readers.look_up(find_place, place_id):
        return hit
    raise HTTPException(404, "There is no such place.")


async def shown(context: Context, hits: list[Hit]) -> list[Hit]:
    """Without the write-ups that are out of date."""
    if not any(map(may_have_analysis, hits)):
        return hits
    known, today = (await context.choices()).known, context.clock().date()
    return await context.readers.ask(without_outdated, hits, today, known)


def place_item(hit: Hit, moment: datetime, point: Point | None) -> bytes:
    """The stored JSON is extended as text: parsing it would take longer than finding it."""
    is_open, closes_at, opens_at = hit.state(moment)
    more = {
        "isOpen": is_open,
        "closesAt": closes_at and closes_at.isoformat(),
        "opensAt": opens_at and opens_at.isoformat(),
        "distanceMetres": point and round(hit.metres_from(point)),
    }
    return b"%s,%s" % (hit.json[:-1].encode(), to_json(more)[1:])
