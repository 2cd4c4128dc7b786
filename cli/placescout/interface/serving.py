"""The commands that show a directory, or keep running."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from placescout.interface.options import (
    DataDir,
    OsmFile,
    Queries,
    Region,
    Source,
    Tags,
    osm_options,
)

app = typer.Typer()


class Service(StrEnum):
    CRAWLER = "crawler"
    CLASSIFIER = "classifier"
    WEBSITES = "websites"
    ANALYZER = "analyzer"
    API = "api"


Host = Annotated[str | None, typer.Option(help="The address to listen on.  [default: 127.0.0.1]")]
Port = Annotated[int | None, typer.Option(help="[default: 8000, or a free one if that is taken]")]


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


@app.command()
def demo(
    data_dir: Annotated[Path, typer.Option(help="The demo's folder.")] = Path("placescout-demo"),
    port: Port = None,
    no_serve: Annotated[bool, typer.Option("--no-serve", help="End, and serve no site.")] = False,
) -> None:
    """Crawl a simulated Stuttgart and serve it. No key is needed."""
    from placescout.commands.demo import demo

    demo(data_dir, port, serve=not no_serve)


@app.command()
def run(
    services: Annotated[list[Service] | None, typer.Argument(help="[default: all]")] = None,
    data_dir: DataDir = None,
    region: Region = None,
    query: Queries = None,
    source: Source = None,
    tag: Tags = None,
    osm_file: OsmFile = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Run services until stopped."""
    from placescout.commands.run import run
    from placescout.settings import load_settings

    settings = load_settings(
        data_dir=data_dir,
        region=region,
        queries=query,
        host=host,
        port=port,
        **osm_options(source, tag, osm_file),
    )
    run(settings, set(services or ()))


@app.command()
def serve(data_dir: DataDir = None, host: Host = None, port: Port = None) -> None:
    """Serve the API and the site, until stopped."""
    from placescout.commands.run import serve
    from placescout.settings import load_settings

    serve(load_settings(data_dir=data_dir, host=host, port=port))


@app.command()
def export(
    context: typer.Context,
    data_dir: DataDir = None,
    output: Annotated[Path | None, typer.Option(help="[default: standard output]")] = None,
    output_format: Annotated[
        str | None,
        _option(
            "FORMAT", "jsonl, csv, xlsx or geojson.  [default: by --output, or jsonl]", "--format"
        ),
    ] = None,
    columns: Annotated[list[str] | None, _option("A,B,…", "[default: all]")] = None,
    separator: Annotated[str | None, _option(",|;", "Of CSV; `;` suits German Excel.")] = None,
    q: Annotated[str | None, _option("WORDS", "Of the name or the address.", "--q", "-q")] = None,
    bbox: Annotated[str | None, _option("BOX", "minLon,minLat,maxLon,maxLat")] = None,
    near: Annotated[str | None, _option("LAT,LON", "Nearest first.")] = None,
    radius: Annotated[float | None, _option("METRES", "From --near.")] = None,
    district: Annotated[str | None, _option("NAME", "")] = None,
    open_at: Annotated[str | None, _option("TIME", "`now`, or an ISO time.")] = None,
    open_late: Annotated[bool | None, typer.Option(help="Still open at 23:00.")] = None,
    payment: Annotated[
        list[str] | None, _option("KIND", "card, credit_card, debit_card, nfc or cash_only.")
    ] = None,
    vegetarian: bool | None = None,
    takeout: bool | None = None,
    delivery: bool | None = None,
    min_rating: Annotated[float | None, _option("STARS", "")] = None,
    min_price: Annotated[float | None, _option("AMOUNT", "Of the reference dish.")] = None,
    max_price: Annotated[float | None, _option("AMOUNT", "")] = None,
    currency: Annotated[str | None, _option("CODE", "Of the price, such as EUR.")] = None,
    status: Annotated[list[str] | None, _option("A,B,…", "Such as open.  [default: all]")] = None,
    source: Annotated[str | None, _option("NAME", "google, osm or list.")] = None,
    sort: Annotated[
        str | None, _option("ORDER", "id, name, rating, price, newest or distance.")
    ] = None,
    changes: Annotated[
        bool, typer.Option("--changes", help="What opened, closed or changed.")
    ] = False,
    opened_or_closed: Annotated[
        bool, typer.Option("--opened-or-closed", help="A row for each opening, closure and move.")
    ] = False,
    month: Annotated[
        str | None,
        _option("last|YYYY-MM", "Of either, in local time. It replaces {month} in --output."),
    ] = None,
    since: Annotated[str | None, _option("DATE", "Changes from this day on.")] = None,
    until: Annotated[str | None, _option("DATE", "Changes before this day.")] = None,
    kind: Annotated[list[str] | None, _option("A,B,…", "Changes such as opened,closed.")] = None,
) -> None:
    """Write out the places, or their changes."""
    from placescout.commands.export import export
    from placescout.settings import load_settings

    # The other options are the API's parameters, under the same names.
    own = "data_dir", "output", "output_format"
    options = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in context.params.items()
        if name not in own
    }
    export(load_settings(data_dir=data_dir), output, options | {"format": output_format})
