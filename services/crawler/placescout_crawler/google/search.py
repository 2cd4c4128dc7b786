"""Pages through Google's lists, and notes every id that they show."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress

from placescout_common.box import Box
from placescout_common.google.errors import PageTokenExpired
from placescout_common.google.prices import MAX_RESULTS
from placescout_crawler.google.mapping import read_id
from placescout_crawler.google.tick import Tick
from placescout_crawler.sighting import Sighting, glimpsed, seen

MAX_PAGES = 6
"""Twice what a list needs, since pages can be short. It ends a chain of tokens that would not."""


async def _pages(
    tick: Tick, query: str, box: Box, fields: Sequence[str]
) -> AsyncIterator[list[object]]:
    """A page is requested only when the caller asks for it. The token, not the length, decides."""
    tick.check()
    token = None
    for _ in range(MAX_PAGES):
        page = await tick.google.search(query, box, fields, tick.definition.language, token)
        yield page.places
        if (token := page.next_token) is None:
            return


async def paid_pages(tick: Tick, query: str, box: Box) -> AsyncIterator[list[object]]:
    """A list whose token expires just ends. Its other shops stay wanted."""
    with suppress(PageTokenExpired):
        async for page in _pages(tick, query, box, tick.definition.fields):
            yield page


async def probe(tick: Tick, query: str, box: Box) -> list[str]:
    """The ids in a rectangle, in Google's order. This is free."""
    try:
        return await _list_ids(tick, query, box)
    except PageTokenExpired:
        return await _list_ids(tick, query, box)


async def note_seen(
    tick: Tick, query: str, ids: Iterable[str], rough: Box | None = None
) -> dict[str, Sighting]:
    """Remember that a search has shown these ids, and return what is known about each.

    `rough` is the rectangle of a list whose part of the region other lists cover more closely.
    """
    now = tick.now()
    rule = seen if rough is None or tick.region.covers(rough) else glimpsed
    known: dict[str, Sighting] = {}

    def note(place_id: str, sighting: Sighting | None) -> Sighting | None:
        changed = rule(place_id, sighting, query, now)
        if latest := changed or sighting:
            known[place_id] = latest
        return changed

    await tick.records.sightings.upsert(ids, note)
    return known


async def _list_ids(tick: Tick, query: str, box: Box) -> list[str]:
    entries: list[object] = []
    async for page in _pages(tick, query, box, ["id"]):
        entries += page
        if len(entries) >= MAX_RESULTS:
            break
    ids = [read_id(entry) for entry in entries]
    tick.report.malformed += ids.count(None)
    return list(dict.fromkeys(filter(None, ids)))
