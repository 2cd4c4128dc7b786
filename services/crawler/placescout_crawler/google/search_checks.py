"""Checks the two things that a survey takes on trust: the rectangle, and the end of a list."""

import math
from datetime import timedelta

import structlog

from placescout_common.box import Box
from placescout_common.errors import BadInput
from placescout_common.ledger import BudgetSpent
from placescout_crawler.google.intake import read
from placescout_crawler.google.mapping import GENERIC_TYPES
from placescout_crawler.google.planner.groups import WIDEST_DEGREES
from placescout_crawler.google.search import note_seen, probe
from placescout_crawler.google.tick import Tick
from placescout_crawler.grid import CellStatus, GridCell
from placescout_crawler.progress import FULL_AT_WHEN_CUT_EARLY

SUSPICIOUS_LENGTH = 40
PINPRICKS = ((0.1373, 0.8219), (0.7931, 0.1847))
"""Two spots far apart, as shares of the region's bounds, that no regular pattern would hit."""
PINPRICK_DEGREES = 5e-6

CUT_CHECK_INTERVAL = timedelta(days=30)
CUT_CHECK_CELLS = 8
CUT_CHECK_SPLITS = 6
CUT_CHECK_SHARE = 0.15
"""Of a day quota."""
HIDDEN_IDS = 10
HIDDEN_SHARE = 0.08
"""Lists vary a little from call to call. This much more in their parts is beyond that."""
TYPE_SAMPLE = 3

log = structlog.get_logger()


async def check_rectangle_is_honoured(tick: Tick, query: str) -> None:
    """If rectangles a metre wide are full wherever they lie, splitting would never end."""
    bounds = tick.region.bounds
    for across, up in PINPRICKS:
        pinprick = Box.at(
            bounds.south + up * (bounds.north - bounds.south),
            bounds.west + across * (bounds.east - bounds.west),
            PINPRICK_DEGREES,
        )
        if len(found := await probe(tick, query, pinprick)) < SUSPICIOUS_LENGTH:
            return
    raise BadInput(
        f"Google ignores the search rectangle for the query {query!r}, or pads its lists: it "
        f"returns {len(found)} places even for one square metre. Use a kind of shop as the query, "
        "without a brand or a place name, and pass --replace."
    )


def is_cut_check_due(tick: Tick) -> bool:
    progress = tick.progress
    if progress.full_at == FULL_AT_WHEN_CUT_EARLY:
        return False
    # A directory that has never had a full list is small, and any opening may reach the cut.
    interval = CUT_CHECK_INTERVAL if progress.lists_are_whole else tick.schedule.survey_interval
    return tick.now() - progress.cut_checked_at > interval


async def check_for_early_cuts(tick: Tick) -> None:
    """Split at a lower length from now on if the parts of long lists show more than these do."""
    progress = tick.progress
    leaves = [leaf for leaf in await tick.records.leaves() if not leaf.overflow]
    suspects = [leaf for leaf in leaves if leaf.results_count >= SUSPICIOUS_LENGTH]
    suspects = sorted(suspects, key=lambda leaf: leaf.level)[:CUT_CHECK_CELLS]
    hidden: dict[str, str] = {}
    still_long: list[Box] = []
    # A check that a day quota cut off would start again each day, and nothing else would be done.
    last_request = tick.google.requests + CUT_CHECK_SHARE * (tick.schedule.day_quota or math.inf)

    async def look_closer(leaf: GridCell) -> None:
        long, unknown = [leaf.box], set[str]()
        for _ in range(CUT_CHECK_SPLITS):
            if not long or tick.google.requests >= last_request:
                break
            for part in filter(None, map(tick.region.clip, long.pop().halves())):
                ids = await probe(tick, leaf.query, part)
                unknown |= set(ids) - set(await tick.records.sightings.get_many(ids))
                long += [part] if len(ids) >= SUSPICIOUS_LENGTH else []
        if unknown and leaf.last_processed_at < tick.started:
            # What has opened since the leaf's survey is new, and not hidden.
            whole = await probe(tick, leaf.query, leaf.box)
            new = unknown.intersection(whole) if len(whole) < progress.full_at else unknown
            await note_seen(tick, leaf.query, sorted(new))
            unknown = unknown - new
        hidden.update(dict.fromkeys(sorted(unknown), leaf.query))
        still_long.extend(long)

    failures = tick.report.failures
    await tick.each(suspects, look_closer)
    shown = sum(leaf.results_count for leaf in suspects)
    is_telling = max(HIDDEN_IDS, HIDDEN_SHARE * shown) if progress.lists_are_whole else 1
    if len(hidden) < is_telling:
        for key, query in hidden.items():
            await note_seen(tick, query, [key])
    # Where lists soon get short, splitting earlier is cheap even if the hidden ids are padding.
    elif still_long and await _are_padding(tick, hidden):
        log.warning("survey.lists_are_padded", padding=len(hidden))
        progress.lists_are_whole = True
    else:
        log.warning("survey.lists_cut_early", hidden=len(hidden), split_at=FULL_AT_WHEN_CUT_EARLY)
        long = (leaf.id for leaf in leaves if leaf.results_count >= FULL_AT_WHEN_CUT_EARLY)
        await tick.records.cells.assign(long, status=CellStatus.PENDING)
        progress.full_at = FULL_AT_WHEN_CUT_EARLY
        progress.baseline = True
    if tick.report.failures == failures:
        progress.cut_checked_at = tick.now()
    await tick.save_progress()


async def _are_padding(tick: Tick, hidden: dict[str, str]) -> bool:
    """Whether hidden ids are of other types than the best hits for their query in the region.

    Where the types cannot be bought, the answer that misses no shop is no.
    """
    if not tick.may_buy:
        return False
    query, bounds = hidden[min(hidden)], tick.region.bounds
    widest = bounds.with_span(0, bounds.west, min(bounds.east, bounds.west + WIDEST_DEGREES))
    best_hits = (await probe(tick, query, widest))[:TYPE_SAMPLE]
    suspects = sorted(key for key in hidden if hidden[key] == query)[:TYPE_SAMPLE]
    try:
        usual = {name for key in best_hits for name in await _types(tick, key)}
        sample = [await _types(tick, key) for key in suspects]
    except BudgetSpent:
        return False
    return bool(usual) and all(types and types.isdisjoint(usual) for types in sample)


async def _types(tick: Tick, place_id: str) -> set[str]:
    tick.check()
    mask = ["id", "types"]
    reply = await tick.google.details(place_id, mask)
    found = read(tick, [reply] if reply else [], mask)
    return {name for facts in found for name in facts.fields.get("types") or ()} - GENERIC_TYPES
