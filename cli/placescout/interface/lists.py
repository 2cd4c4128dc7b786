"""The commands for address lists."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from placescout.interface.options import DataDir, Json, OsmFile, Tags

if TYPE_CHECKING:
    from placescout.settings import Settings

app = typer.Typer()
geocode = typer.Typer(invoke_without_command=True)
app.add_typer(geocode, name="geocode")

Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=HEADER", help="Say which column holds a field; repeatable."),
]
RowId = Annotated[str, typer.Argument(metavar="ID", help="From `placescout geocode open`.")]


@app.command("import")
def import_list(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, XLSX or GeoJSON.")],
    data_dir: DataDir = None,
    column: Columns = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the rows, and store nothing.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Remove what imports of this file name have added.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Add the places of your own list."""
    from placescout.commands import import_list
    from placescout.settings import load_settings

    if undo and dry_run:
        raise typer.BadParameter("It does not go with --dry-run.", param_hint="--undo")
    settings = load_settings(data_dir=data_dir)
    if undo:
        import_list.undo(settings, file, as_json=as_json)
    else:
        import_list.import_list(settings, file, column or [], dry_run=dry_run, as_json=as_json)


@app.command()
def coverage(
    file: Annotated[Path | None, typer.Argument(help="A list.  [default: OpenStreetMap]")] = None,
    data_dir: DataDir = None,
    column: Columns = None,
    tag: Tags = None,
    osm_file: OsmFile = None,
    add: Annotated[bool, typer.Option("--add", help="Add the rows that match nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Compare the directory with a list or with OpenStreetMap."""
    from placescout.commands import coverage
    from placescout.settings import load_settings

    if file and (tag or osm_file):
        raise typer.BadParameter("Give a list, or --tag and --osm-file, but not both.")
    settings = load_settings(data_dir=data_dir)
    if file:
        coverage.with_list(settings, file, column or [], add=add, as_json=as_json)
    else:
        coverage.with_osm(settings, tag or [], osm_file, add=add, as_json=as_json)


@geocode.callback()
def geocode_all(
    context: typer.Context,
    data_dir: DataDir = None,
    unattended: Annotated[
        bool, typer.Option("--unattended", help="At the pace of a tick: for scheduled runs.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Find the coordinates of open addresses.

    PLACESCOUT_GEOCODER chooses photon, nominatim or google. Before you choose the public
    Nominatim, read https://operations.osmfoundation.org/policies/nominatim/
    """
    if context.invoked_subcommand is None:
        from placescout.commands.geocode import geocode_all

        geocode_all(_settings(data_dir), attended=not unattended, as_json=as_json)
    elif data_dir or unattended or as_json:
        raise typer.BadParameter(f"Options go after `{context.invoked_subcommand}`.")


@geocode.command("open")
def list_open(data_dir: DataDir = None, as_json: Json = False) -> None:
    """List the open addresses, and why they are open."""
    from placescout.commands.geocode import list_open

    list_open(_settings(data_dir), as_json=as_json)


@geocode.command()
def correct(
    row_id: RowId,
    street: Annotated[str, typer.Option(help="With the house number.")],
    postcode: str | None = None,
    city: str | None = None,
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """Replace a row's whole address, and try it."""
    from placescout.commands.geocode import correct

    correct(_settings(data_dir), row_id, street, postcode, city, as_json=as_json)


@geocode.command()
def pin(
    row_id: RowId,
    latitude: Annotated[float, typer.Option()],
    longitude: Annotated[float, typer.Option()],
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """Give a row its coordinates yourself."""
    from placescout.commands.geocode import pin

    pin(_settings(data_dir), row_id, latitude, longitude, as_json=as_json)


@geocode.command()
def fail_stats(data_dir: DataDir = None, as_json: Json = False) -> None:
    """Count the open addresses and the fail cache, and show the geocoder's trouble."""
    from placescout.commands.geocode import fail_stats

    fail_stats(_settings(data_dir), as_json=as_json)


@geocode.command()
def cleanup_fail_cache(data_dir: DataDir = None, as_json: Json = False) -> None:
    """Drop the expired entries of the fail cache."""
    from placescout.commands.geocode import cleanup

    cleanup(_settings(data_dir), as_json=as_json)


@geocode.command()
def clear_all_fail_cache(data_dir: DataDir = None, as_json: Json = False) -> None:
    """Make every open address due at once."""
    from placescout.commands.geocode import clear_all

    clear_all(_settings(data_dir), as_json=as_json)


@geocode.command()
def force_retry(
    address: Annotated[str, typer.Argument(help="An open address, or its row's id.")],
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """Try one address now."""
    from placescout.commands.geocode import force_retry

    force_retry(_settings(data_dir), address, as_json=as_json)


def _settings(data_dir: Path | None) -> "Settings":
    from placescout.settings import load_settings

    return load_settings(data_dir=data_dir)
