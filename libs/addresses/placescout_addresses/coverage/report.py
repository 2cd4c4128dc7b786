"""The result of a coverage check, and the last one as it is stored."""

import asyncio
from collections.abc import Callable
from typing import Literal

from placescout_addresses.matching import Estimate
from placescout_addresses.reading import BadRow, Row
from placescout_common.clock import Timestamp
from placescout_common.storage.ports import Blobs
from placescout_common.storage.table import Model

BLOB = "coverage.json"

Obstacle = Literal["same_source", "simulated", "own_list", "disjoint"]


class Unreadable(Model):
    line: int
    reason: str

    @classmethod
    def all_of(cls, bad_rows: list[BadRow]) -> list["Unreadable"]:
        return [cls(line=line, reason=reason) for line, reason in bad_rows]


class Entry(Model):
    """A place of the other side."""

    name: str | None = None
    address: str | None = None
    latitude: float
    longitude: float
    line: int | None = None
    source_uri: str | None = None
    located_by: str | None = None
    place_id: str | None = None
    """The directory's place that it matches."""
    closed_place_id: str | None = None
    """It matches no shop in business, but this closed one."""
    imported_place_id: str | None = None
    """No crawl has found it, but it stands in the directory from a list."""


class Coverage(Model):
    at: Timestamp
    source: str
    """Of the other side: `list` or `osm`."""
    credit: str
    list_name: str | None = None
    both: int
    only_here: int
    only_there: int
    closed: int = 0
    imported: int = 0
    """With `closed`, parts of `only_there`."""
    outside: int = 0
    not_located: int = 0
    repeated: int = 0
    estimate: Estimate | None = None
    bad_rows: list[Unreadable] = []
    findings: list[str] = []
    obstacle: Obstacle | None = None
    """Why there is no estimate."""
    notes: list[str] = []


class Report(Model):
    """It names the directory's own places by id alone, so nothing of them outlives a purge."""

    coverage: Coverage
    only_here: list[str]
    entries: list[Entry]
    rows: list[Row] = []
    """A list's rows that do not lie outside the region, for adding them later."""


class _Summary(Model, extra="ignore"):
    coverage: Coverage


async def save_report(reports: Blobs, report: Report) -> None:
    text = await asyncio.to_thread(report.model_dump_json, exclude_none=True)
    await reports.put(BLOB, text.encode())


async def load_report(reports: Blobs) -> Report | None:
    data = await reports.get(BLOB)
    return await asyncio.to_thread(Report.model_validate_json, data) if data else None


async def load_coverage(reports: Blobs) -> Coverage | None:
    data = await reports.get(BLOB)
    return (await asyncio.to_thread(_Summary.model_validate_json, data)).coverage if data else None


async def forget_report(reports: Blobs, is_concerned: Callable[[Report], bool]) -> None:
    if (report := await load_report(reports)) and is_concerned(report):
        await reports.delete(BLOB)
