"""What follows each tick, whatever the source."""

from collections.abc import Callable

from placescout.wiring import Wiring


async def do_chores(wiring: Wiring, should_stop: Callable[[], bool]) -> None:
    pass
