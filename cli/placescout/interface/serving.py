"""The commands that show a directory, or keep running."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from placescout.interface.options import DataDir, Queries, Region

app = typer.Typer()


class Service(StrEnum):
    CRAWLER = "crawler"
    CLASSIFIER = "classifier"


class Format(StrEnum):
    JSONL = "jsonl"


@app.command()
def demo(
    data_dir: Annotated[Path, typer.Option(help="The demo's folder.")] = Path("placescout-demo"),
) -> None:
    """Crawl a simulated Stuttgart and classify its photos. No key is needed."""
    from placescout.commands.demo import demo

    demo(data_dir)


@app.command()
def run(
    services: Annotated[list[Service] | None, typer.Argument(help="[default: all]")] = None,
    data_dir: DataDir = None,
    region: Region = None,
    query: Queries = None,
) -> None:
    """Run services until stopped."""
    from placescout.commands.run import run
    from placescout.settings import load_settings

    run(load_settings(data_dir=data_dir, region=region, queries=query), set(services or ()))


@app.command()
def export(
    data_dir: DataDir = None,
    output_format: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.JSONL,
    output: Annotated[Path | None, typer.Option(help="[default: standard output]")] = None,
) -> None:
    """Write out the places."""
    from placescout.commands.export import export
    from placescout.settings import load_settings

    export(load_settings(data_dir=data_dir), output)
