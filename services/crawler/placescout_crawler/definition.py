"""What a directory is about, and how a command's options may change that."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

from placescout_common.errors import BadInput
from placescout_common.google.prices import FIELDS_BY_TIER
from placescout_common.storage.table import Record
from placescout_crawler.region import Region

FORMAT_VERSION = 1
DEFAULT_QUERY = "Döner"
MAX_QUERIES = 20
MAX_QUERY_LENGTH = 200

Profile = Literal["basic", "contact", "full"]
PROFILE_TIERS: dict[Profile, int] = {"basic": 3, "contact": 4, "full": 5}


class Definition(Record):
    id: str = "definition"
    format_version: int = FORMAT_VERSION
    source: str
    region_id: str
    queries: list[str]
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


def define(wish: Wish, stored: Definition | None, stored_region: Region | None) -> Definition:
    """The definition that follows from a wish, or `BadInput` if it is for another directory."""
    asked = _distinct(wish.queries)
    options = {
        name: value
        for name in ("exclude_types", "require_types", "language", "profile", "grid_version")
        if (value := getattr(wish, name)) is not None
    }
    if stored is None or stored_region is None:
        region = wish.region or wish.default_region
        queries = asked or [DEFAULT_QUERY]
        return Definition(source=wish.source, region_id=region.id, queries=queries, **options)

    same_region = wish.region is None or wish.region.same_as(stored_region)
    region = stored_region if same_region or wish.region is None else wish.region
    new_version = wish.grid_version not in (None, stored.grid_version)
    queries = _distinct((*stored.queries, *asked))
    if wish.source != stored.source:
        raise BadInput(
            f"This directory holds places from the source {stored.source!r}, not {wish.source!r}. "
            "Use another --data-dir."
        )
    if wish.replace:
        queries = _spelled_as(stored.queries, asked) or stored.queries
    elif asked and len(queries) == len(stored.queries) + len(asked):
        raise _another_directory(
            f"is for the query {', '.join(map(repr, stored.queries))}",
            f"To add a query, repeat one it has: --query {stored.queries[0]!r} "
            f"--query {asked[0]!r}. ",
        )
    elif not same_region and not (new_version and region.overlaps(stored_region)):
        raise _another_directory(f"covers the region of {stored_region}, not that of {region}")
    return stored.model_copy(
        update=options
        | {
            "region_id": stored.region_id if same_region else region.id,
            "queries": queries,
            "generation": stored.generation + (wish.replace or new_version),
        }
    )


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
