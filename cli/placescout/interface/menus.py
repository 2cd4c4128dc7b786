"""The command that reads one menu."""

import typer

app = typer.Typer()
