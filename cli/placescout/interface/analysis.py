"""The commands that write shops up."""

import typer

app = typer.Typer()
