"""Reads a region's shops from Overpass or from an extract, whichever the directory uses."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from placescout_common.merge import Facts
from placescout_crawler.definition import OVERPASS
from placescout_crawler.osm.elements import Element, Reading
from placescout_crawler.osm.extract import read_extract
from placescout_crawler.osm.facts import facts_of, is_shop
from placescout_crawler.osm.overpass import Overpass
from placescout_crawler.osm.selection import Selection
from placescout_crawler.osm.twins import Shop, shops_of
from placescout_crawler.region import Region

Source = Overpass | Path


def source_for(osm_file: str | None, overpass: Overpass) -> Source:
    return Path(osm_file) if osm_file and osm_file != OVERPASS else overpass


async def read(
    source: Source, tags: Sequence[str], region: Region, *, anew: bool = False
) -> Reading:
    if isinstance(source, Overpass):
        return await source.shops(Selection.of(tags), region, anew=anew)
    return await read_extract(source, Selection.of(tags))


async def read_shops(source: Source, tags: Sequence[str], region: Region, year: int) -> list[Facts]:
    """Each shop once. No place is stored."""
    elements = wanted_elements(await read(source, tags, region), tags)
    return [facts_of(shop, year) for shop in shops_in(region, elements)]


def wanted_elements(reading: Reading, tags: Iterable[str]) -> list[Element]:
    selection = Selection.of(tags)
    return [e for e in reading.elements if selection.accepts(e.tags) and is_shop(e.tags)]


def shops_in(region: Region, elements: Iterable[Element]) -> list[Shop]:
    return [shop for shop in shops_of(elements) if region.contains(*shop.position)]
