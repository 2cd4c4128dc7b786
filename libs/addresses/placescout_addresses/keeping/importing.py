"""Stores the rows of a list, and takes them back."""

import asyncio
from collections.abc import Sequence

from placescout_addresses.coverage.report import Unreadable, forget_report
from placescout_addresses.ground import Ground
from placescout_addresses.keeping.identity import distinct, edition_of, identify
from placescout_addresses.keeping.rows import ListRow, address_of
from placescout_addresses.keeping.settling import Settlement, settle
from placescout_addresses.keeping.shelf import Rows, Shelf
from placescout_addresses.reading import Reading, Row
from placescout_common.directory import Directory
from placescout_common.errors import BadInput
from placescout_common.storage.table import Model


class Imported(Model):
    """`added` to `repeated` add up to `rows`."""

    list_name: str
    rows: int
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    matched: int = 0
    """The directory has them from elsewhere."""
    open: int = 0
    """They wait for coordinates."""
    repeated: int = 0
    matched_closed: int = 0
    outside: int = 0
    dropped: int = 0
    """Rows that an earlier import of this file had and this one lacks. They are kept."""
    bad_rows: list[Unreadable] = []
    findings: list[str] = []
    notes: list[str] = []


class Removed(Model):
    rows: int
    kept: int
    """Rows that another list has too."""


async def store_rows(
    shelf: Shelf, rows: Sequence[Row], list_name: str
) -> tuple[set[str], Settlement]:
    """Gives the ids of the rows."""
    async with shelf.changing() as stored:
        ids, changed = await asyncio.to_thread(_take_over, rows, stored, list_name)
        await shelf.save(changed)
        return ids, await settle(shelf, stored)


def _take_over(rows: Sequence[Row], stored: Rows, list_name: str) -> tuple[set[str], list[ListRow]]:
    named = identify(distinct(rows), stored, list_name)
    edition, changed = edition_of(named), []
    # In the order of their ids, a batch of writes touches few pages of the store's indexes.
    for key in sorted(named):
        row = named[key]
        old = stored.get(key)
        new = old.model_copy() if old else ListRow(id=key, listed_address=address_of(row))
        if new.take_over(row, list_name, edition) != old:
            stored[key] = new
            changed.append(new)
    return set(named), changed


def summarise(
    reading: Reading, list_name: str, ids: set[str], settlement: Settlement, ground: Ground
) -> Imported:
    summary = Imported(
        list_name=list_name,
        rows=len(reading.rows),
        repeated=len(reading.rows) - len(ids),
        bad_rows=Unreadable.all_of(reading.bad_rows),
        findings=reading.findings,
    )
    for key, row in settlement.rows.items():
        if key not in ids:
            summary.dropped += list_name in row.lists
        elif row.point is None:
            summary.open += 1
        elif key in settlement.doubles:
            summary.matched += 1
            summary.matched_closed += settlement.doubles[key] in settlement.closed
        else:
            summary.added += key in settlement.added
            summary.updated += key in settlement.updated and key not in settlement.added
            summary.unchanged += key not in settlement.added and key not in settlement.updated
            summary.outside += not ground.covers(row.point)
    return summary


async def remove_list(shelf: Shelf, list_name: str) -> Removed:
    async with shelf.changing() as rows:
        listed = [row for row in rows.values() if list_name in row.lists]
        gone = [rows.pop(row.id).id for row in listed if row.lists == [list_name]]
        await shelf.remove(gone)
        shared = [row for row in listed if row.id in rows]
        for row in shared:
            row.lists.remove(list_name)
        await shelf.save(shared)
        await settle(shelf, rows)
    if not listed:
        names = sorted({name for row in rows.values() for name in row.lists})
        raise BadInput(
            f"No list named {list_name!r} has been imported. "
            f"The directory has: {', '.join(map(repr, names[:20])) or 'none'}."
        )
    return Removed(rows=len(gone), kept=len(shared))


async def forget_rows(directory: Directory) -> int:
    """Delete every imported row, with its place, its geocode and a coverage check of a list."""
    shelf = await Shelf.open(directory)
    async with shelf.changing() as rows:
        await forget_report(shelf.reports, lambda report: bool(report.coverage.list_name))
        await shelf.remove(rows)
        await shelf.cache.geocodes.clear()
        await settle(shelf, {})
    return len(rows)


async def forget_geocoder(directory: Directory, geocoder: str) -> int:
    """Delete what a geocoder has said. Gives the number of rows that are open again."""
    shelf = await Shelf.open(directory)
    geocodes = shelf.cache.geocodes
    async with shelf.changing() as rows:
        await forget_report(
            shelf.reports, lambda report: any(e.located_by == geocoder for e in report.entries)
        )
        async for page in geocodes.pages():
            await geocodes.delete(e.id for e in page if e.hit and e.hit.by == geocoder)
        reopened = [row.locate(None) for row in rows.values() if row.fix and row.fix.by == geocoder]
        await shelf.save(reopened)
        await settle(shelf, rows)
    return len(reopened)
