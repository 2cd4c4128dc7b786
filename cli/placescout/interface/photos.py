"""The commands that deal with photos."""

from pathlib import Path
from typing import Annotated

import typer

from placescout.interface.options import DataDir, Json
from placescout_common.errors import BadInput

app = typer.Typer()
model = typer.Typer(help="Manage the photo model and the text model.", no_args_is_help=True)
app.add_typer(model, name="model")

ClassesFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Your own classes; `model classes` prints the default."),
]


@app.command()
def classify(
    paths: Annotated[list[str] | None, typer.Argument(help="For --files.")] = None,
    files: Annotated[
        bool,
        typer.Option("--files", help="Label these files and folders: a JSON line a picture."),
    ] = False,
    again: Annotated[bool, typer.Option("--again", help="Label the stored photos again.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Let --again pay for Azure Vision.")] = False,
    classes: ClassesFile = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a contact sheet in HTML.")
    ] = None,
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """Download and classify the queued photos, or classify files."""
    if files != bool(paths):
        raise BadInput("Name pictures or folders after --files: placescout classify --files PATH…")
    if files and again:
        raise BadInput("--again is for a directory's stored photos. Leave it out with --files.")
    from placescout.commands.classify import classify, classify_files
    from placescout.settings import load_settings

    settings = load_settings(data_dir=data_dir, classes_file=classes)
    if paths:
        classify_files(settings, paths, report)
    else:
        classify(settings, again=again, may_pay=yes, report=report, as_json=as_json)


@app.command()
def dead_letters(
    ids: Annotated[list[str] | None, typer.Argument(help="[default: all]")] = None,
    data_dir: DataDir = None,
    requeue: Annotated[bool, typer.Option("--requeue", help="Try them again.")] = False,
    as_json: Json = False,
) -> None:
    """List or requeue the photos, websites and analyses that failed."""
    from placescout.commands.dead_letters import dead_letters
    from placescout.settings import load_settings

    dead_letters(load_settings(data_dir=data_dir), ids or [], requeue=requeue, as_json=as_json)


@model.command()
def prepare(
    classes: ClassesFile = None,
    text: Annotated[
        bool, typer.Option("--text", help="The text model instead, to search by meaning (476 MB).")
    ] = False,
) -> None:
    """Download and convert the photo model now, not on first use, or the text model."""
    if text and classes:
        raise BadInput("--classes is for the photo model. Leave it out with --text.")
    from placescout.commands.model import prepare, prepare_text
    from placescout.settings import load_settings

    (prepare_text if text else prepare)(load_settings(classes_file=classes))


@model.command("classes")
def print_classes() -> None:
    """Print the default classes file, to start your own from."""
    from placescout_classifier.classes import default_text

    print(default_text(), end="")
