"""A coverage check as GeoJSON, for the map."""

from typing import Literal

from placescout_addresses.coverage.report import Entry, Report
from placescout_common.place import Place
from placescout_common.storage.table import Model, Table

Side = Literal["both", "only_here", "only_there"]


class PointGeometry(Model):
    type: Literal["Point"] = "Point"
    coordinates: tuple[float, float]


class CoverageMark(Entry):
    side: Side
    source: str


class CoverageFeature(Model):
    type: Literal["Feature"] = "Feature"
    geometry: PointGeometry
    properties: CoverageMark


class CoverageLayer(Model):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    attribution: str
    """Of the other side. A place of the directory is credited by its `source`."""
    features: list[CoverageFeature]


async def layer_of(report: Report, places: Table[Place]) -> CoverageLayer:
    """The directory's places are read now. Those that have been deleted since are left out."""
    marks = [
        CoverageMark(
            side="both" if entry.place_id else "only_there",
            source=report.coverage.source,
            **dict(entry),
        )
        for entry in report.entries
    ]
    marks += [
        CoverageMark(
            side="only_here",
            source=place.source,
            place_id=place.id,
            name=place.name,
            address=place.formatted_address,
            latitude=place.latitude,
            longitude=place.longitude,
        )
        for place in (await places.get_many(report.only_here)).values()
    ]
    return CoverageLayer(
        attribution=report.coverage.credit,
        features=[
            CoverageFeature(
                geometry=PointGeometry(coordinates=(mark.longitude, mark.latitude)), properties=mark
            )
            for mark in marks
        ],
    )
