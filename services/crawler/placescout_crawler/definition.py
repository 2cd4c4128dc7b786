"""What a directory is about, and how a command's options may change that."""

import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from placescout_common.errors import BadInput
from placescout_common.google.prices import FIELDS_BY_TIER
from placescout_common.sources import OSM
from placescout_common.storage.table import Record
from placescout_crawler.osm.selection import checked_tags, tags_for
from placescout_crawler.region import Region

FORMAT_VERSION = 2
"""The highest that this release reads. Only a directory from OpenStreetMap needs 2: a release that
knows no such source would fill it from Google."""
DEFAULT_QUERY = "Döner"
OVERPASS = "none"
MAX_QUERIES = 20
MAX_QUERY_LENGTH = 200

Profile = Literal["basic", "contact", "full"]
PROFILE_TIERS: dict[Profile, int] = {"basic": 3, "contact": 4, "full": 5}


class Definition(Record):
    id: str = "definition"
    format_version: int = 1
    source: str
    region_id: str
    region_name: str | None = None
    region_asked_as: str | None = None
    """The words by which the region was found, so that they are not looked up again."""
    queries: list[str]
    """For OpenStreetMap these only name the directory, and `tags` select its shops."""
    tags: list[str] | None = None
    osm_file: str | None = None
    exclude_types: list[str] = []
    require_types: list[str] = []
    language: str = "de"
    profile: Profile = "full"
    grid_version: str = "1"
    generation: int = 1
    """Counts the grids, so that a new one never shares an id with an old one."""

    @property
    def grid(self) -> str:
        return f"{self.grid_version}.{self.generation}"

    @property
    def fields(self) -> list[str]:
        """The fields to buy."""
        return [name for tier in FIELDS_BY_TIER[: PROFILE_TIERS[self.profile]] for name in tier]

    def was_found_as(self, name: str) -> bool:
        known = filter(None, (self.region_name, self.region_asked_as))
        return name.strip().casefold() in (each.strip().casefold() for each in known)

    def for_source(self, source: str) -> "Definition":
        """For a directory that holds no place yet, and so may still change its source."""
        if source == self.source:
            return self
        queries = [DEFAULT_QUERY] if self.queries == self.tags else self.queries
        version = FORMAT_VERSION if source == OSM else 1
        changes = {"format_version": version, "queries": queries, "tags": None, "osm_file": None}
        return self.model_copy(update=changes | {"source": source})

    def accepts(self, types: list[str] | None) -> bool:
        has = set(types or ())
        return has.isdisjoint(self.exclude_types) and (
            not self.require_types or not has.isdisjoint(self.require_types)
        )


@dataclass(frozen=True)
class Wish:
    """What a command says about the directory. Whatever it leaves out is remembered."""

    source: str
    default_region: Region
    region: Region | None = None
    queries: tuple[str, ...] = ()
    exclude_types: list[str] | None = None
    require_types: list[str] | None = None
    language: str | None = None
    profile: Profile | None = None
    grid_version: str | None = None
    replace: bool = False
    region_name: str | None = None
    region_asked_as: str | None = None
    """With no `region`, a name that is yet to be looked up."""
    tags: tuple[str, ...] = ()
    osm_file: str | None = None
    """An absolute path, or `OVERPASS`."""
    source_is_a_default: bool = False
    """Then a directory that exists keeps its own."""


def define(wish: Wish, stored: Definition | None, stored_region: Region | None) -> Definition:
    """The definition that follows from a wish, or `BadInput` if it is for another directory."""
    asked = _distinct(wish.queries)
    options: dict[str, Any] = {
        name: value
        for name in ("exclude_types", "require_types", "language", "profile", "grid_version")
        if (value := getattr(wish, name)) is not None
    }
    if stored and wish.source != stored.source:
        raise BadInput(
            f"This directory holds places from the source {stored.source!r}, not {wish.source!r}. "
            "Use another --data-dir."
        )
    options |= (
        _osm_fields(wish, asked, stored) if wish.source == OSM else _queries(wish, asked, stored)
    )
    if wish.region_name:
        options |= {"region_name": wish.region_name, "region_asked_as": wish.region_asked_as}
    if stored is None or stored_region is None:
        region = wish.region or wish.default_region
        return Definition(source=wish.source, region_id=region.id, **options)

    same_region = wish.region is None or wish.region.same_as(stored_region)
    region = stored_region if same_region or wish.region is None else wish.region
    new_version = wish.grid_version not in (None, stored.grid_version)
    if not same_region:
        if not (wish.replace or (new_version and region.overlaps(stored_region))):
            raise _another_directory(f"covers the region of {stored_region}, not that of {region}")
        options = {"region_id": region.id, "region_name": None, "region_asked_as": None} | options
    generation = stored.generation + (wish.replace or new_version)
    return stored.model_copy(update=options | {"generation": generation})


def _queries(wish: Wish, asked: list[str], stored: Definition | None) -> dict[str, Any]:
    if stored is None:
        return {"queries": asked or [DEFAULT_QUERY]}
    asked = _spelled_as(stored.queries, asked)
    return {"queries": _distinct(_combined("query", stored.queries, asked, wish.replace))}


def _osm_fields(wish: Wish, asked: list[str], stored: Definition | None) -> dict[str, Any]:
    if wish.exclude_types or wish.require_types:
        raise BadInput("The type filters are Google's. For OpenStreetMap, narrow the --tag.")
    had = stored.tags if stored else None
    names = stored.queries if stored else []
    tags = checked_tags(wish.tags)
    if not tags and not (had and set(_spelled_as(names, asked)) <= set(names)):
        tags = tags_for(asked or names)
    if had:
        tags = checked_tags(_combined("tag", had, tags, wish.replace))
    fields = {
        "format_version": FORMAT_VERSION,
        "tags": tags,
        "queries": _spelled_as(names, asked) or (names if tags == had else tags),
    }
    if wish.osm_file is None:
        return fields
    return fields | {"osm_file": None if wish.osm_file == OVERPASS else wish.osm_file}


def _combined(what: str, known: list[str], asked: list[str], replace: bool) -> tuple[str, ...]:
    if replace or not asked:
        return tuple(asked or known)
    if set(known).isdisjoint(asked):
        raise _another_directory(
            f"is for the {what} {', '.join(map(repr, known))}",
            f"To add a {what}, repeat one it has: --{what} {known[0]!r} --{what} {asked[0]!r}. ",
        )
    return (*known, *asked)


def _another_directory(conflict: str, hint: str = "") -> BadInput:
    return BadInput(
        f"This directory {conflict}. {hint}For another directory, use another --data-dir (on "
        "Azure, other names of database, queues and containers). "
        "To change this one, pass --replace, which starts a new grid and deletes no place."
    )


def _spelled_as(known: list[str], queries: list[str]) -> list[str]:
    spellings = {query.casefold(): query for query in known}
    return [spellings.get(query.casefold(), query) for query in queries]


def _distinct(queries: tuple[str, ...]) -> list[str]:
    spellings: dict[str, str] = {}
    for typed in queries:
        query = " ".join(unicodedata.normalize("NFC", typed).split())
        if not query or len(query) > MAX_QUERY_LENGTH or not query.isprintable():
            raise BadInput(f"The query {typed[:60]!r} must be 1 to {MAX_QUERY_LENGTH} characters.")
        spellings.setdefault(query.casefold(), query)
    if len(spellings) > MAX_QUERIES:
        raise BadInput(f"A directory can have at most {MAX_QUERIES} queries.")
    return list(spellings.values())
