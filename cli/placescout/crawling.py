"""Puts a crawler together from settings."""

from datetime import timedelta

from placescout.settings import Settings
from placescout.settings.crawl import STUTTGART
from placescout.wiring import Wiring, google_access
from placescout_common.sources import GOOGLE, SIMULATOR
from placescout_crawler.crawler import Crawler
from placescout_crawler.definition import Definition, Wish
from placescout_crawler.freshness import Pace
from placescout_crawler.region_input import box_region, read_region


def pace_of(settings: Settings) -> Pace:
    return Pace(
        survey_interval=timedelta(hours=settings.survey_hours),
        refresh_interval=timedelta(days=settings.refresh_days),
        photos_per_shop=settings.photos_per_shop,
        max_level=settings.max_level,
        day_quota=settings.per_day,
    )


def wish_of(settings: Settings, *, replace: bool = False) -> Wish:
    """Checks all that a crawl needs, so that bad input is refused before anything is stored."""
    default = box_region(*settings.corners, "of PLACE_SEARCH_STUTTGART_*")
    moved_default = default if settings.corners != STUTTGART else None
    wish = Wish(
        source=SIMULATOR if settings.dry_run else GOOGLE,
        default_region=default,
        region=moved_default if settings.region is None else read_region(settings.region),
        queries=tuple(settings.queries),
        exclude_types=settings.exclude_types,
        require_types=settings.require_types,
        language=settings.language,
        profile=settings.profile,
        grid_version=settings.grid_version,
        replace=replace,
    )
    if not settings.dry_run:
        google_access(settings)
    return wish


async def open_crawler(
    wiring: Wiring, wish: Wish, *, attended: bool, keep_if_in_use: bool = False
) -> tuple[Crawler, Definition]:
    records = await wiring.records()
    definition = await records.define(wish, keep_if_in_use=keep_if_in_use)
    region = await records.region(definition)
    google = await wiring.google(definition.source, region, patient=attended)
    return Crawler(records, google, pace_of(wiring.settings), is_attended=attended), definition
