"""Puts a crawler together from settings."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import structlog

from placescout.settings import Settings
from placescout.settings.crawl import STUTTGART
from placescout.wiring import Wiring
from placescout.wiring.google import google_access, google_for
from placescout.wiring.status import pace_of
from placescout_common.clock import system_clock
from placescout_common.errors import BadInput
from placescout_common.merge import Facts
from placescout_common.printable import printable
from placescout_common.sources import GOOGLE, OSM, SIMULATOR
from placescout_crawler.definition import OVERPASS, Definition, Wish
from placescout_crawler.google.crawler import Crawler
from placescout_crawler.osm.boundary import describe, find_boundary
from placescout_crawler.osm.crawler import OsmCrawler
from placescout_crawler.osm.extract import check_extract, extract_bounds
from placescout_crawler.osm.overpass import Overpass, tiles
from placescout_crawler.osm.selection import checked_tags, tags_for
from placescout_crawler.osm.source import read_shops, source_for
from placescout_crawler.region import Region
from placescout_crawler.region_input import box_region, is_name, read_region

log = structlog.get_logger()


def names_a_crawl(settings: Settings) -> bool:
    """Whether any setting says what to crawl. A key alone does not."""
    named = (settings.source, settings.region, settings.queries, settings.tags, settings.osm_file)
    return any(named) or settings.corners != STUTTGART


def wish_of(settings: Settings, *, replace: bool = False) -> Wish:
    """Checks all that can be checked without the directory, before anything is stored."""
    default = box_region(*settings.corners, "of PLACE_SEARCH_STUTTGART_*")
    region, name = default if settings.corners != STUTTGART else None, None
    if settings.region is not None:
        is_named = is_name(settings.region)
        region, name = (None, settings.region) if is_named else (read_region(settings.region), None)
    wish = Wish(
        source=_source_of(settings),
        source_is_a_default=settings.source is None and not settings.dry_run,
        default_region=default,
        region=region,
        region_asked_as=name,
        queries=tuple(settings.queries),
        tags=tuple(checked_tags(settings.tags)),
        osm_file=_remembered_as(settings.osm_file),
        exclude_types=settings.exclude_types,
        require_types=settings.require_types,
        language=settings.language,
        profile=settings.profile,
        grid_version=settings.grid_version,
        replace=replace,
    )
    if wish.source == GOOGLE:
        google_access(settings)
    return wish


async def open_crawler(
    wiring: Wiring, wish: Wish, *, attended: bool, keep_if_in_use: bool = False
) -> tuple[Crawler | OsmCrawler, Definition]:
    records, pace = await wiring.records(), pace_of(wiring.settings)
    overpass = await _overpass(wiring, attended=attended)
    tell = _print_notice if attended else _log_notice
    wish = await _completed(wiring, wish, await records.definition(), overpass, tell)
    definition = await records.define(wish, keep_if_in_use=keep_if_in_use)
    if definition.source == OSM:
        return OsmCrawler(records, overpass, await wiring.ledger(OSM), pace), definition
    region = await records.region(definition)
    google = await google_for(wiring, definition.source, region, patient=attended)
    return Crawler(records, google, pace, is_attended=attended), definition


async def osm_shops(
    wiring: Wiring, *, tags: Sequence[str] | None, osm_file: Path | None
) -> list[Facts]:
    """The shops that OpenStreetMap has in the directory's region. No place is stored.

    What is left out comes from the settings, and then from the directory.
    """
    records, definition = await wiring.existing_directory()
    settings = wiring.settings
    chosen = checked_tags(tags or settings.tags) or definition.tags or tags_for(definition.queries)
    file = _remembered_as(osm_file or settings.osm_file) or definition.osm_file
    source = source_for(file, await _overpass(wiring, attended=True))
    return await read_shops(source, chosen, await records.region(definition), system_clock().year)


def _source_of(settings: Settings) -> str:
    if not settings.dry_run:
        is_osm = settings.asks_for_osm or settings.google_key is None
        return settings.source or (OSM if is_osm else GOOGLE)
    if settings.asks_for_osm:
        raise BadInput(
            "A dry run simulates Google, not OpenStreetMap, which costs nothing. Unset "
            "PLACE_SEARCH_DRY_RUN and PLACESCOUT_SIMULATOR_URL, and try it in another --data-dir."
        )
    return SIMULATOR


def _remembered_as(file: Path | None) -> str | None:
    if file is None or str(file) == OVERPASS:
        return OVERPASS if file else None
    check_extract(file)
    return str(file.absolute())


async def _overpass(wiring: Wiring, *, attended: bool) -> Overpass:
    url = str(wiring.settings.overpass_url)
    shared = await wiring.ledger_backend(SIMULATOR if wiring.settings.dry_run else OSM)
    return Overpass(url, await wiring.backend(), is_attended=attended, shared=shared)


async def _completed(
    wiring: Wiring,
    wish: Wish,
    stored: Definition | None,
    overpass: Overpass,
    tell: Callable[[str], None],
) -> Wish:
    """The wish with its source and its region settled."""
    if stored and wish.source_is_a_default:
        wish = replace(wish, source=stored.source)
    if wish.source == GOOGLE:
        google_access(wiring.settings)
    if wish.source != OSM and wish.tags:
        tell(f"Tags are for OpenStreetMap, so this crawl of {wish.source} does not use them.")
    if not stored and wish.source == OSM and wish.source_is_a_default:
        why = "" if wiring.settings.asks_for_osm else "GOOGLE_PLACES_API_KEY is not set. "
        tell(f"{why}This directory takes its shops from OpenStreetMap.")

    source = source_for(wish.osm_file or (stored.osm_file if stored else None), overpass)
    name = wish.region_asked_as
    if name and not (stored and stored.was_found_as(name) and not wish.replace):
        region, boundary = await find_boundary(name, source)
        tell(f"The region is {describe(boundary)}: {region} ({boundary.page}).")
        wish = replace(wish, region=region, region_name=boundary.tags.get("name", name))
    elif isinstance(source, Path) and await _has_no_region(wiring, wish, stored):
        bounds = await asyncio.to_thread(extract_bounds, source)
        wish = replace(wish, region=Region.of_boxes(bounds))
    if wish.source == OSM and wish.region and source is overpass:
        tiles(wish.region)  # Refuses a region that is too large before it is remembered.
    return wish


async def _has_no_region(wiring: Wiring, wish: Wish, stored: Definition | None) -> bool:
    """The default of a first try that stored nothing, say for want of Overpass, is no choice."""
    if wish.source != OSM or wish.region or wish.region_asked_as:
        return False
    if stored is None:
        return True
    is_default = stored.region_id == wish.default_region.id and not stored.osm_file
    return is_default and not await (await wiring.records()).directory.places.first()


def _print_notice(text: str) -> None:
    print(f"placescout: {printable(text)}", file=sys.stderr)


def _log_notice(text: str) -> None:
    log.info("crawl.notice", text=text)
