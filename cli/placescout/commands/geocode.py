"""`placescout geocode`: open addresses and the fail cache."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from placescout.display import number_of, print_rows, progress_bar
from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import wire
from placescout.wiring.listing import open_lists
from placescout_addresses.geocoding.locator import Pass
from placescout_addresses.lists import Lists
from placescout_addresses.open_addresses import AddressCorrection, AddressState, Pin
from placescout_common.clock import stamp
from placescout_common.errors import BadInput
from placescout_common.ledger import BudgetSpent
from placescout_common.printable import printable
from placescout_common.storage.table import BATCH

M = TypeVar("M", bound=BaseModel)


def geocode_all(settings: Settings, *, attended: bool, as_json: bool) -> None:
    async def work(lists: Lists, stop: asyncio.Event) -> None:
        async with watched(stop, "Geocoding", attended=attended) as run:
            await lists.geocode(run)
        stats = await lists.fail_stats()
        counts = {name: getattr(run, name) for name in ("found", "missed", "failed", "requests")}
        if as_json:
            print(json.dumps(counts | {"open": stats.open}))
        else:
            tried = f"{run.found:,} found, {run.missed:,} not found, {run.failed:,} unanswered"
            rows = [("Tried", tried), ("Open", number_of(stats.open, "row"))]
            if held := max(0, stats.temp + stats.nohit - run.missed - run.failed):
                rows.append(("Held back", f"{number_of(held, 'address')} that failed minutes ago"))
            print_rows(rows)
        if stats.open and lists.locator is None:
            raise BadInput(lists.no_geocoder)
        if run.problem:
            raise run.problem

    _run(settings, work)


def list_open(settings: Settings, *, as_json: bool) -> None:
    async def work(lists: Lists, _: asyncio.Event) -> None:
        page = await lists.open_addresses(10 * BATCH)
        if not page.total:
            print("No address is open.", file=sys.stderr)
        while True:
            for state in page.items:
                _print_state(state, as_json)
            if page.after is None:
                return
            page = await lists.open_addresses(10 * BATCH, page.after)

    _run(settings, work)


def correct(
    settings: Settings,
    row_id: str,
    street: str,
    postcode: str | None,
    city: str | None,
    *,
    as_json: bool,
) -> None:
    correction = _checked(AddressCorrection, street=street, postcode=postcode, city=city)
    _edit(settings, row_id, lambda lists: lists.correct(row_id, correction), as_json)


def pin(
    settings: Settings, row_id: str, latitude: float, longitude: float, *, as_json: bool
) -> None:
    point = _checked(Pin, latitude=latitude, longitude=longitude)
    _edit(settings, row_id, lambda lists: lists.pin(row_id, point), as_json)


def fail_stats(settings: Settings, *, as_json: bool) -> None:
    async def work(lists: Lists, _: asyncio.Event) -> None:
        stats = await lists.fail_stats()
        if as_json:
            print(stats.model_dump_json())
            return
        cache = f"{stats.nohit:,} without a hit, {stats.temp:,} after an error"
        rows = [
            ("Geocoder", stats.geocoder or lists.no_geocoder),
            ("Open", number_of(stats.open, "row")),
            ("Fail cache", f"{cache}, {stats.expired:,} expired"),
            ("Trouble", stats.trouble),
            ("Resting", stats.resting_until and f"until {stamp(stats.resting_until)[:16]} UTC"),
        ]
        print_rows(row for row in rows if row[1])

    _run(settings, work)


def cleanup(settings: Settings, *, as_json: bool) -> None:
    async def work(lists: Lists, _: asyncio.Event) -> None:
        removed = await lists.cleanup_expired()
        text = f"Removed {removed:,} expired entries."
        print(json.dumps({"removed": removed}) if as_json else text)

    _run(settings, work)


def clear_all(settings: Settings, *, as_json: bool) -> None:
    async def work(lists: Lists, _: asyncio.Event) -> None:
        removed = await lists.clear_all()
        text = f"Due again: {number_of(removed, 'address')}. Run `placescout geocode` to try now."
        print(json.dumps({"removed": removed}) if as_json else text)

    _run(settings, work)


def force_retry(settings: Settings, address: str, *, as_json: bool) -> None:
    async def work(lists: Lists, stop: asyncio.Event) -> None:
        async with watched(stop, "Geocoding") as run:
            retried = await lists.force_retry(address, run)
        if not retried.matched:
            raise BadInput(
                f"No open address reads {address!r}. `placescout geocode open` lists them."
            )
        if lists.locator is None:
            raise BadInput(lists.no_geocoder)
        if as_json:
            print(retried.model_dump_json())
        else:
            for state in retried.items:
                _print_state(state, as_json=False)
        if run.problem:
            raise run.problem

    _run(settings, work)


@asynccontextmanager
async def watched(stop: asyncio.Event, step: str, *, attended: bool = True) -> AsyncIterator[Pass]:
    """A pass that lasts until it is done or stopped, with a progress bar."""
    run = Pass(attended, stop.is_set)
    async with progress_bar(lambda: ("Geocoding" if run.requests else step, run.tried, run.total)):
        yield run


def raise_if_lasting(run: Pass) -> None:
    """A server's trouble passes, and ticks make up for it. A key or a budget needs the user."""
    if isinstance(run.problem, BadInput | BudgetSpent):
        raise run.problem


def _run(settings: Settings, work: Callable[[Lists, asyncio.Event], Awaitable[None]]) -> None:
    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            await wiring.directory()
            await work(await open_lists(wiring), stop)

    run_command(settings, command)


def _edit(
    settings: Settings,
    row_id: str,
    change: Callable[[Lists], Awaitable[AddressState | None]],
    as_json: bool,
) -> None:
    async def work(lists: Lists, _: asyncio.Event) -> None:
        if (state := await change(lists)) is None:
            raise BadInput(f"No row has the id {row_id!r}. `placescout geocode open` lists them.")
        _print_state(state, as_json)

    _run(settings, work)


def _checked(model: type[M], **fields: object) -> M:
    try:
        return model(**fields)
    except ValidationError as error:
        causes = (f"--{cause['loc'][0]}: {cause['msg']}" for cause in error.errors())
        raise BadInput(f"{'; '.join(causes)}.") from None


def _print_state(state: AddressState, as_json: bool) -> None:
    if as_json:
        print(state.model_dump_json())
        return
    outcome = state.reason or f"It is at {state.latitude}, {state.longitude}."
    if state.next_try_at:
        outcome += f" Next try from {stamp(state.next_try_at)[:16]} UTC."
    print(printable(f"{state.id}  {', '.join(filter(None, (state.name, state.address)))}"))
    print(printable(f"    {outcome}"))
