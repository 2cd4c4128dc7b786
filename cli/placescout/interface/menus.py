"""The command that reads one menu."""

from typing import Annotated

import typer

from placescout.interface.options import Json

app = typer.Typer()


@app.command()
def menu(
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE_OR_URL", help="A page, a PDF, a picture, a folder of them, or a site."
        ),
    ],
    dish: Annotated[
        str | None, typer.Option(metavar="NAME", help="The reference dish.  [default: Döner]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Read a menu: its dishes, their prices and the reference price."""
    from placescout.commands.menu import menu
    from placescout.settings import load_settings

    menu(load_settings(reference_dish=dish), source, as_json=as_json)
