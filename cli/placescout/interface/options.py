"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

DataDir = Annotated[
    Path | None, typer.Option(help="The directory's folder.  [default: placescout-data]")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Region = Annotated[
    str | None,
    typer.Option(help="A GeoJSON file or minLon,minLat,maxLon,maxLat.  [default: Stuttgart]"),
]
Queries = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help="The kind of shop; repeatable.  [default: Döner]"),
]
