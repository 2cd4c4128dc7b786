"""The commands that crawl shops' own sites."""

from typing import Annotated

import typer

from placescout.interface.options import DataDir, Json
from placescout_common.errors import BadInput

app = typer.Typer()


@app.command()
def websites(
    everything: Annotated[bool, typer.Option("--all", help="Treat every site as due.")] = False,
    why: Annotated[
        str | None,
        typer.Option(metavar="SHOP", help="Fetch nothing: explain a shop's price, by id or name."),
    ] = None,
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """Read the shops' own sites that are due, for menus, prices and search."""
    if everything and why is not None:
        raise BadInput("--why only shows what is stored. Leave --all out.")
    from placescout.commands.websites import explain, websites
    from placescout.settings import load_settings

    settings = load_settings(data_dir=data_dir)
    if why is None:
        websites(settings, everything=everything, as_json=as_json)
    else:
        explain(settings, why, as_json=as_json)
