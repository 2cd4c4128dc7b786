"""Puts lists, their geocoder and the coverage check together from settings."""

import time
from collections.abc import Callable
from functools import partial

import structlog

from placescout.wiring import Wiring, crawling
from placescout_addresses.geocoding import geocoders
from placescout_addresses.geocoding.locator import Locator, Pass
from placescout_addresses.geocoding.policy import PUBLIC_SERVERS, policy_for
from placescout_addresses.ground import Ground
from placescout_addresses.keeping.shelf import Shelf
from placescout_addresses.lists import NO_GEOCODER, Lists
from placescout_common.errors import Failure
from placescout_common.sources import GOOGLE

TENDING_SECONDS = 120
"""At four requests a minute, a long list would otherwise keep `crawl` from ending for days."""

log = structlog.get_logger()


async def open_lists(wiring: Wiring) -> Lists:
    async def open_once() -> Lists:
        shelf = await Shelf.open((await wiring.records()).directory)
        return Lists(
            shelf,
            await _open_locator(wiring, shelf),
            partial(ground_of, wiring),
            lambda tags: crawling.osm_shops(wiring, tags=tags, osm_file=None),
            "A dry run asks no geocoder." if wiring.settings.dry_run else NO_GEOCODER,
        )

    return await wiring.once("lists", open_once)


async def tend_lists(wiring: Wiring, should_stop: Callable[[], bool]) -> None:
    """What a tick owes the lists. Their trouble is not the crawl's, so it is only logged."""
    deadline = time.monotonic() + TENDING_SECONDS
    run = Pass(attended=False, should_stop=lambda: should_stop() or time.monotonic() > deadline)
    try:
        lists = await open_lists(wiring)
        if await lists.is_in_use():
            await lists.geocode(run)
    except Failure as failure:
        log.warning("lists.untended", cause=str(failure))
    if run.tried:
        log.info("geocoder.tried", found=run.found, missed=run.missed, failed=run.failed)


async def ground_of(wiring: Wiring) -> Ground:
    """Creates no folder."""
    language = wiring.settings.language
    if found := await wiring.find_directory():
        records, definition = found
        region = await records.region(definition)
        return Ground(region, definition.source, language or definition.language)
    return Ground(language=language) if language else Ground()


async def _open_locator(wiring: Wiring, shelf: Shelf) -> Locator | None:
    settings = wiring.settings
    name = settings.geocoder
    if name == "none" or settings.dry_run:
        return None
    url = str(settings.geocoder_url or PUBLIC_SERVERS[name]).rstrip("/")
    session = await wiring.stack.enter_async_context(geocoders.open_session(url))
    geocoder: geocoders.Geocoder
    if name == "google":
        key = settings.google_key.get_secret_value() if settings.google_key else None
        geocoder = geocoders.Google(session, url, key, await wiring.ledger(GOOGLE))
    else:
        geocoder = (geocoders.Photon if name == "photon" else geocoders.Nominatim)(session, url)
    policy = policy_for(name, url, settings.geocoder_per_minute)
    own, shared = shelf.directory.backend, await wiring.ledger_backend(GOOGLE)
    return await Locator.open(geocoder, policy, shelf.cache, own, shelf.clock, shared)
