"""The commands that deal with photos."""

from typing import Annotated

import typer

from placescout.interface.options import DataDir, Json

app = typer.Typer()
model = typer.Typer(help="Manage the photo model.", no_args_is_help=True)
app.add_typer(model, name="model")


@app.command()
def classify(data_dir: DataDir = None, as_json: Json = False) -> None:
    """Download and classify the queued photos."""
    from placescout.commands.classify import classify
    from placescout.settings import load_settings

    classify(load_settings(data_dir=data_dir), as_json=as_json)


@app.command()
def dead_letters(
    ids: Annotated[list[str] | None, typer.Argument(help="[default: all]")] = None,
    data_dir: DataDir = None,
    requeue: Annotated[bool, typer.Option("--requeue", help="Try them again.")] = False,
    as_json: Json = False,
) -> None:
    """List or requeue the photos that failed."""
    from placescout.commands.dead_letters import dead_letters
    from placescout.settings import load_settings

    dead_letters(load_settings(data_dir=data_dir), ids or [], requeue=requeue, as_json=as_json)


@model.command()
def prepare() -> None:
    """Download and convert the photo model now, not on first use."""
    from placescout.commands.model import prepare
    from placescout.settings import load_settings

    prepare(load_settings())
