"""The directory as a whole."""

from fastapi import APIRouter

from placescout_api.context import Here
from placescout_api.shapes import Feature, FeatureCollection
from placescout_catalog.read_model.overview import (
    District,
    find_districts,
    find_extent,
    find_sources,
)
from placescout_common.sources import CREDITS
from placescout_common.storage.table import Model

router = APIRouter(prefix="/api", tags=["directory"])


class Source(Model):
    source: str
    credit: str
    url: str | None


class Overview(Model):
    title: str
    sources: list[Source]
    """Whoever shows the data credits these."""
    districts: list[District]
    bbox: tuple[float, float, float, float] | None


@router.get("/directory")
async def get_overview(context: Here) -> Overview:
    ask = context.readers.ask
    return Overview(
        title=context.title,
        sources=[
            Source(source=source, credit=credit.text, url=credit.url)
            for source in await ask(find_sources)
            if (credit := CREDITS.get(source))
        ],
        districts=await ask(find_districts),
        bbox=await ask(find_extent),
    )


@router.get("/region")
async def get_region(context: Here) -> FeatureCollection:
    """The region's outline, simplified. A directory of lists alone has none."""
    scope = context.scope
    features = [scope.outline] if scope.outline else []
    return FeatureCollection(
        features=[Feature(geometry=f, properties={"name": scope.region_name}) for f in features]
    )
