"""What people see: results on standard output, progress on standard error."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from placescout_common.printable import printable


def print_rows(rows: Iterable[tuple[str, object]]) -> None:
    for label, value in rows:
        print(f"{label:<13}{printable(str(value))}")


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.01 or not amount else f"${amount:.3f}"


def number_of(number: int, noun: str) -> str:
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"


def counted(counts: Iterable[tuple[int, str]], nothing: str = "none") -> str:
    return ", ".join(f"{number:,} {label}" for number, label in counts if number) or nothing


def refresh_interval(days: float, wished: timedelta) -> str:
    wished_days = round(wished / timedelta(days=1), 2)
    why = f" (not {wished_days:g}, to fit the budget and quota)" if days > wished_days else ""
    return f"every {round(days, 1) if why else days:g} days{why}"


@asynccontextmanager
async def progress_bar(read: Callable[[], tuple[str, int, int | None]]) -> AsyncIterator[None]:
    """Follow `read`, which gives the step, how much is done and the total. Only on a terminal."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    bar = Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )

    async def follow() -> None:
        task, shown = bar.add_task(""), ""
        while True:
            step, done, total = read()
            if step != shown:
                bar.remove_task(task)
                task, shown = bar.add_task(step, total=None), step
            bar.update(task, completed=done, total=total and max(total, done))
            await asyncio.sleep(0.1)

    with bar:
        following = asyncio.create_task(follow())
        try:
            yield
        finally:
            following.cancel()
