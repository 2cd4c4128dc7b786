"""The commands that find shops."""

from typing import Annotated

import typer

from placescout.interface.options import (
    DataDir,
    Json,
    OsmFile,
    Queries,
    Region,
    Source,
    Tags,
    osm_options,
)

app = typer.Typer()


ExcludeTypes = Annotated[
    list[str] | None,
    typer.Option(metavar="TYPE", help="Leave out places of this Google type; repeatable."),
]
RequireTypes = Annotated[
    list[str] | None,
    typer.Option(metavar="TYPE", help="Keep only places with one of these types; repeatable."),
]
Replace = Annotated[
    bool, typer.Option("--replace", help="Change the region, queries or tags. No place is deleted.")
]


@app.command()
def estimate(
    data_dir: DataDir = None,
    region: Region = None,
    query: Queries = None,
    source: Source = None,
    tag: Tags = None,
    osm_file: OsmFile = None,
    exclude_type: ExcludeTypes = None,
    require_type: RequireTypes = None,
    as_json: Json = False,
) -> None:
    """Survey for free, and say what a crawl would cost."""
    from placescout.commands.estimate import estimate
    from placescout.settings import load_settings

    settings = load_settings(
        data_dir=data_dir,
        region=region,
        queries=query,
        exclude_types=exclude_type,
        require_types=require_type,
        **osm_options(source, tag, osm_file),
    )
    estimate(settings, as_json=as_json)


@app.command()
def crawl(
    data_dir: DataDir = None,
    region: Region = None,
    query: Queries = None,
    source: Source = None,
    tag: Tags = None,
    osm_file: OsmFile = None,
    exclude_type: ExcludeTypes = None,
    require_type: RequireTypes = None,
    survey: Annotated[
        bool, typer.Option("--survey", help="Treat every cell as due, or read OpenStreetMap now.")
    ] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Treat every place as due.")] = False,
    replace: Replace = False,
    as_json: Json = False,
) -> None:
    """Find and refresh shops until nothing is due."""
    from placescout.commands.crawl import crawl
    from placescout.settings import load_settings

    settings = load_settings(
        data_dir=data_dir,
        region=region,
        queries=query,
        exclude_types=exclude_type,
        require_types=require_type,
        **osm_options(source, tag, osm_file),
    )
    crawl(settings, survey=survey, refresh=refresh, replace=replace, as_json=as_json)


@app.command()
def status(data_dir: DataDir = None, as_json: Json = False) -> None:
    """Show coverage, freshness and this month's spending."""
    from placescout.commands.status import status
    from placescout.settings import load_settings

    status(load_settings(data_dir=data_dir), as_json=as_json)
