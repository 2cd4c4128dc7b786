"""The commands that write shops up."""

from typing import Annotated

import typer

from placescout.interface.options import DataDir, Json

app = typer.Typer()


@app.command()
def analyze(
    again: Annotated[
        bool,
        typer.Option(
            "--again", help="Also redo what another prompt or model wrote, or what failed."
        ),
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what another program put in ai_analysis.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm --again or --overwrite.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the calls, make none and change nothing.")
    ] = False,
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """Have a language model write up the shops that are new or have changed."""
    from placescout.commands.analyze import Wishes, analyze
    from placescout.settings import load_settings

    wishes = Wishes(again=again, overwrite=overwrite, confirmed=yes, count_only=dry_run)
    analyze(load_settings(data_dir=data_dir), wishes, as_json=as_json)
