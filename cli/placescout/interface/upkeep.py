"""The commands that look after spending and stored data."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from placescout.interface.options import DataDir

app = typer.Typer()


class Source(StrEnum):
    GOOGLE = "google"
    OSM = "osm"
    LIST = "list"
    SIMULATOR = "simulator"


@app.command()
def pause(data_dir: DataDir = None) -> None:
    """Stop all spending, in every directory."""
    from placescout.commands.spending import set_paused
    from placescout.settings import load_settings

    set_paused(load_settings(data_dir=data_dir), paused=True)


@app.command()
def resume(data_dir: DataDir = None) -> None:
    """Allow spending again."""
    from placescout.commands.spending import set_paused
    from placescout.settings import load_settings

    set_paused(load_settings(data_dir=data_dir), paused=False)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to write.")], data_dir: DataDir = None
) -> None:
    """Write the whole directory, photos included, to one file."""
    from placescout.commands.backup import backup
    from placescout.settings import load_settings

    backup(load_settings(data_dir=data_dir), file)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup.")], data_dir: DataDir = None
) -> None:
    """Read a backup into an empty store, on either back end."""
    from placescout.commands.backup import restore
    from placescout.settings import load_settings

    restore(load_settings(data_dir=data_dir), file)


@app.command()
def purge(
    source: Annotated[Source, typer.Option(case_sensitive=False, show_default=False)],
    data_dir: DataDir = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Remove all that a source has given, but for its ids."""
    from placescout.commands.purge import purge
    from placescout.settings import load_settings

    purge(load_settings(data_dir=data_dir), source.value, confirmed=yes)
