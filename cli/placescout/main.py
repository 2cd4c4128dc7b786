"""The entry point: gathers the commands, and turns a failure into its message and exit code."""

import io
import sys
from typing import Annotated

import typer

from placescout.interface import analysis, crawling, lists, menus, photos, serving, upkeep, websites
from placescout_common.errors import Failure

app = typer.Typer(
    help="Finds every shop of a kind in a region, and keeps that directory fresh.",
    epilog="Exit codes: 0 done, 1 failed, 2 bad input or settings, 3 paused by budget or quota.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Pretty tracebacks can show local variables, and with them a key.
    pretty_exceptions_enable=False,
)
for group in (serving, crawling, photos, websites, menus, analysis, lists, upkeep):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"placescout {version('placescout')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="placescout")
    except Failure as failure:
        print(f"placescout: {failure}", file=sys.stderr)
        raise SystemExit(failure.exit_code) from None
