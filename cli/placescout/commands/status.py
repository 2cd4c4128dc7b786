"""`placescout status`: coverage, freshness and spending at a glance."""

import asyncio
import json
from datetime import datetime, timedelta

from placescout.display import counted, dollars, print_rows, refresh_interval
from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import location, wire
from placescout.wiring.status import pace_of, read_status
from placescout_common.clock import system_clock
from placescout_common.sources import CREDITS, LIST, OSM
from placescout_crawler.month import MonthStatus, month_status
from placescout_crawler.sighting import Standing
from placescout_crawler.status import DirectoryStatus, Photos


def status(settings: Settings, *, as_json: bool) -> None:
    async def command(_: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            state = await read_status(wiring)
            if state is None:
                month = await month_status(await wiring.ledger(wiring.source_of(None)), {})
                if as_json:
                    print(json.dumps({"source": None, "spending": month.model_dump(mode="json")}))
                else:
                    print_rows([("Directory", f"none in {location(settings)}")])
                    _print_month(month)
                return
        if as_json:
            print(state.model_dump_json())
        else:
            _print_directory(state, pace_of(settings).refresh_interval, system_clock())

    run_command(settings, command)


def _print_directory(state: DirectoryStatus, wished: timedelta, now: datetime) -> None:
    shops = counted((n, name.replace("_", " ")) for name, n in state.places.items())
    listed = f"; {state.listed_shops:,} are from lists" if state.listed_shops else ""
    print_rows([("Directory", state.title), ("Shops", shops + listed)])
    if state.source != LIST:
        print_rows(osm_rows(state) if state.osm else _google_rows(state, wished, now))
    print_rows(_photo_rows(state.photos))
    if state.source != LIST:
        last_tick = f"{_age(state.last_tick, now)}. {state.last_problem or ''}"
        print_rows([("Last tick", last_tick.strip())])
    _print_month(state.spending)
    print_rows(("Note", note) for note in state.notes)


def _google_rows(state: DirectoryStatus, wished: timedelta, now: datetime) -> list[tuple[str, str]]:
    cells, refresh = state.cells, refresh_interval(state.refresh_days, wished)
    ids = (
        (state.ids[Standing.WANTED], "seen but not yet bought"),
        (state.ids[Standing.MISSING], "missing from surveys"),
        (state.ids[Standing.OUTSIDE], "outside the region"),
        (state.ids[Standing.UNWANTED], "of an unwanted type"),
        (state.ids[Standing.UNREADABLE], "unreadable"),
    )
    surveyed, fetched = _age(state.oldest_survey, now), _age(state.oldest_fetch, now)
    return [
        ("Other ids", counted(ids)),
        (
            "Cells",
            f"{cells.done:,} done, {cells.pending:,} pending, {cells.overflowed:,} overflowed",
        ),
        ("Surveys", f"every {state.survey_hours:g} hours; the oldest: {surveyed}"),
        ("Refreshes", f"{refresh}; the oldest: {fetched}"),
    ]


def _photo_rows(photos: Photos) -> list[tuple[str, str]]:
    free = f" ({photos.queued_from_sites:,} from shops' sites)" if photos.queued_from_sites else ""
    counts = (
        (photos.queued, f"queued for `classify` or `run`{free}"),
        (photos.waiting, "waiting"),
        (photos.dead_letters, "dead letters"),
    )
    return [("Photos", text)] if (text := counted(counts, "")) else []


def _print_month(month: MonthStatus) -> None:
    print_rows(
        [
            (
                month.month,
                f"{dollars(month.billed_dollars)} billed of a budget of "
                f"{dollars(month.budget_dollars)}; {dollars(month.projected_dollars)} projected"
                + ("; PAUSED until `placescout resume`" if month.paused else ""),
            )
        ]
    )
    for name, use in month.skus.items():
        cost = f"{dollars(use.billed_dollars)} billed, {dollars(use.list_dollars)} at list price"
        detail = "free" if use.free_calls is None else f"{use.free_calls:,} are free; {cost}"
        print(f"  {name:<19}{use.calls:>9,} calls ({detail})")


def _age(moment: datetime | None, now: datetime) -> str:
    if moment is None:
        return "none yet"
    minutes = (now - moment).total_seconds() / 60
    if minutes < 120:
        return "just now" if minutes < 2 else f"{minutes:.0f} minutes ago"
    return f"{minutes / 60:.0f} hours ago" if minutes < 2880 else f"{minutes / 1440:.0f} days ago"


def osm_rows(status: DirectoryStatus) -> list[tuple[str, str]]:
    assert status.osm is not None
    osm, read = status.osm, status.oldest_survey
    again = "again when the file changes" if osm.file else "once a day, or with `crawl --survey`"
    data_of = f"; its data is of {osm.data_of:%Y-%m-%d}" if osm.data_of else ""
    return [
        ("Tags", " or ".join(f"the preset {tag}" if "=" not in tag else tag for tag in osm.tags)),
        ("Read from", f"{osm.file or 'Overpass'}; {again}"),
        ("Last read", f"{read:%Y-%m-%d %H:%M} UTC{data_of}" if read else "not yet"),
        ("Credit", f"{CREDITS[OSM].text} ({CREDITS[OSM].url})"),
    ]
