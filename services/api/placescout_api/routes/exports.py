"""Downloads of places or changes."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from placescout_api.context import Here
from placescout_catalog.exports.batches import all_found
from placescout_catalog.exports.export import Export
from placescout_catalog.exports.order import Format, Order

MEDIA_TYPES = {
    Format.JSONL: "application/jsonl",
    Format.CSV: "text/csv",
    Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    Format.GEOJSON: "application/geo+json",
}

router = APIRouter(prefix="/api", tags=["exports"])


@router.get(
    "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
async def export(context: Here, order: Annotated[Order, Query()]) -> StreamingResponse:
    """The same bytes as `placescout export`. Closed shops are in it unless `status` is given."""
    name = f"{'changes' if order.is_of_events else 'places'}.{order.format}"
    batches = all_found(context.readers, order, context.clock())
    return StreamingResponse(
        Export(order, batches, context.workbook_turn).chunks(),
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
        media_type=MEDIA_TYPES[order.format],
    )
