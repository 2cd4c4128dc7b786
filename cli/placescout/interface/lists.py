"""The commands for address lists."""

import typer

app = typer.Typer()
