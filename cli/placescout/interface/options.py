"""The options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

DataDir = Annotated[
    Path | None, typer.Option(help="The directory's folder.  [default: placescout-data]")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Region = Annotated[
    str | None,
    typer.Option(
        help="A name, a GeoJSON file or minLon,minLat,maxLon,maxLat.  [default: Stuttgart]"
    ),
]
Queries = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help="The kind of shop; repeatable.  [default: Döner]"),
]


class SourceName(StrEnum):
    GOOGLE = "google"
    OSM = "osm"


Source = Annotated[
    SourceName | None,
    typer.Option(help="Where places come from.  [default: google with a key, else osm]"),
]
Tags = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE",
        help="The OpenStreetMap tag of the shops; repeat it to take those of any.",
    ),
]
OsmFile = Annotated[
    Path | None,
    typer.Option(help="Read OpenStreetMap from this .osm.pbf or .osm file; `none` for Overpass."),
]


def osm_options(
    source: SourceName | None, tags: list[str] | None, osm_file: Path | None
) -> dict[str, object]:
    """For `load_settings`. Who types a tag or an extract means OpenStreetMap, or says otherwise."""
    implied = SourceName.OSM if tags or osm_file else None
    return {"source": source or implied, "tags": tags, "osm_file": osm_file}
