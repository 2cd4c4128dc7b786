"""The commands that crawl shops' own sites."""

import typer

app = typer.Typer()
