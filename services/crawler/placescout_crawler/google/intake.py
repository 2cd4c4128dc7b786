"""Stores what has been bought: each shop, and the standing of each id."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

import structlog

from placescout_common.errors import Outage
from placescout_common.google.errors import Rejected
from placescout_common.merge import Facts, create, merge
from placescout_common.outbox import send_owed
from placescout_common.place import Place, Status
from placescout_crawler.google.mapping import GENERIC_TYPES, read_place
from placescout_crawler.google.photo_release import queue_photos
from placescout_crawler.google.search import note_seen
from placescout_crawler.google.tick import Tick
from placescout_crawler.sighting import SECOND_LOOK, Sighting, Standing

log = structlog.get_logger()


class Occasion(Enum):
    PAGE = auto()
    """A page of search results."""
    SINGLE = auto()
    """Place Details, with all fields."""
    INQUIRY = auto()
    """Place Details, with only the fields that say whether a missing shop still exists."""


def read(tick: Tick, replies: Sequence[object], mask: Sequence[str]) -> list[Facts]:
    readable = []
    for reply in replies:
        facts = read_place(reply, mask, tick.google.access.origin)
        if facts is None or facts.malformed:
            tick.report.malformed += 1
            fields = facts.malformed if facts else ["id"]
            log.warning("crawl.malformed_place", place_id=facts and facts.id, fields=fields)
        if facts:
            readable.append(facts)
    return readable


async def fetch(tick: Tick, sighting: Sighting, mask: Sequence[str], occasion: Occasion) -> None:
    """Buy one place through Place Details, and store it."""
    tick.check()
    try:
        reply = await tick.google.details(sighting.id, mask, tick.definition.language)
    except Rejected as error:
        # Google will refuse this id again. Like an empty answer, that waits a refresh interval.
        tick.failed(error)
        reply = {"id": sighting.id}
        mask = []
    if reply is None:
        facts = [Facts(sighting.id, {"status": Status.OBSOLETE})]
    else:
        facts = read(tick, [reply], mask) or [Facts(sighting.id)]
        if facts[0].id != sighting.id:
            successor = facts if occasion is Occasion.SINGLE else []
            replaced = Facts(sighting.id, {"status": Status.OBSOLETE, "moved_to": facts[0].id})
            facts = [replaced, *successor]
    await store(tick, sighting.query, facts, occasion)


async def store(
    tick: Tick, query: str, replies: Sequence[Facts], occasion: Occasion
) -> dict[str, Standing]:
    """The shops come first: after a crash in between, an id is bought again, but never lost."""
    facts = {reply.id: reply for reply in replies}
    before: dict[str, tuple[int, Status]] = {}
    standings: dict[str, Standing] = {}
    now = tick.now()

    def write_place(place_id: str, place: Place | None) -> Place | None:
        fact = facts[place_id]
        standing = standings[place_id] = _standing(tick, fact, place)
        if place is None:
            if standing not in (Standing.STORED, Standing.GONE) or not fact.position:
                return None
            place = create(fact, tick.definition.source, now, is_opening=not tick.progress.baseline)
            if tick.photos_are_ample and place.status.in_business:
                queue_photos(tick, place, tick.pace.photos_per_shop)
            return place
        before[place_id] = place.pipeline.revision, place.status
        if standing == Standing.OUTSIDE:
            has_left = tick.region.contains(place.latitude, place.longitude)
            return (
                merge(place, Facts(place_id, {"status": Status.MOVED}), now) if has_left else None
            )
        if occasion is not Occasion.INQUIRY and fact.fields:
            place.fetched_at = now
        place.pipeline.retired = False
        excluded = {"excluded": standing == Standing.UNWANTED}
        return merge(place, replace(fact, fields=fact.fields | excluded), now)

    def write_sighting(place_id: str, known: Sighting | None) -> Sighting | None:
        sighting = known or Sighting(id=place_id, query=query)
        standing = standings[place_id]
        if standing == Standing.UNREADABLE and occasion is Occasion.PAGE:
            return None if known else sighting  # Place Details gets a try of its own.
        if standing != sighting.standing:
            tick.report.outside += standing == Standing.OUTSIDE
            tick.report.unwanted += standing == Standing.UNWANTED
        sighting = _updated(tick, sighting, facts[place_id], standing, occasion)
        # A stored shop may be out because of one wrong reply, and so may one without types.
        is_unsure = place_id in before or (standing == Standing.UNWANTED and not sighting.types)
        if is_unsure and standing in (Standing.OUTSIDE, Standing.UNWANTED):
            sighting.recheck_at = now + SECOND_LOOK
        return sighting

    places = await tick.records.directory.places.upsert(facts, write_place)
    await note_seen(tick, query, filter(None, (f.fields.get("moved_to") for f in replies)))
    await tick.records.sightings.upsert(facts, write_sighting)
    for place in places.values():
        _count(tick, place, before.get(place.id))
    if tick.photos_are_ample:
        new = [place for place in places.values() if place.id not in before]
        tick.report.photos_queued += sum(len(place.pipeline.owed_photo_ids) for place in new)
        try:
            await send_owed(tick.records.directory, new)
        except Outage as outage:
            # The messages stay owed until the tick's end. The list being bought must not break off.
            log.warning("crawl.messages_wait", cause=str(outage))
            tick.photos_are_ample = False
    return standings


def _standing(tick: Tick, facts: Facts, stored: Place | None) -> Standing:
    status = facts.fields.get("status", stored.status if stored else None)
    if facts.position and not tick.region.contains(*facts.position):
        return Standing.OUTSIDE
    if status is None or (stored is None and status.in_business and not facts.position):
        return Standing.UNREADABLE
    if not tick.definition.accepts(facts.fields.get("types") or (stored.types if stored else None)):
        return Standing.UNWANTED
    return Standing.STORED if status.in_business else Standing.GONE


def _updated(
    tick: Tick, sighting: Sighting, facts: Facts, standing: Standing, occasion: Occasion
) -> Sighting:
    now = tick.now()
    is_listed = occasion is Occasion.PAGE or sighting.standing == Standing.WANTED
    sighting.standing, sighting.doubtful = standing, False
    sighting.latitude, sighting.longitude = facts.position or (
        sighting.latitude,
        sighting.longitude,
    )
    sighting.types = facts.fields.get("types") or sighting.types
    if occasion is Occasion.INQUIRY:
        sighting.asked_at = now
    else:
        sighting.fetched_at = now

    is_shut = facts.fields.get("status", Status.OPEN) != Status.OPEN
    if is_shut and not is_listed and standing in (Standing.STORED, Standing.GONE):
        sighting.recheck_at = now  # Search has dropped it, so its return would be news.
    elif standing in (Standing.GONE, Standing.UNREADABLE):
        sighting.recheck_at = now + tick.schedule.refresh_interval
    else:
        sighting.recheck_at = None
    return sighting


def _count(tick: Tick, place: Place, before: tuple[int, Status] | None) -> None:
    if before is None:
        tick.report.new += 1
        tick.report.types.update(set(place.types or ()) - GENERIC_TYPES)
    elif before[1].in_business and not place.status.in_business:
        tick.report.closed += 1
    elif before[0] != place.pipeline.revision:
        tick.report.updated += 1
