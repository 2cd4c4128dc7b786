"""Compares a directory with the rows of a list."""

import asyncio
from collections.abc import Mapping

from placescout_addresses.coverage.comparison import compare, holdings_of
from placescout_addresses.coverage.report import Entry, Report, Unreadable
from placescout_addresses.geocoding.cache import Fix
from placescout_addresses.ground import Ground
from placescout_addresses.keeping.identity import distinct, identify
from placescout_addresses.keeping.rows import address_of, point_of
from placescout_addresses.keeping.shelf import Shelf
from placescout_addresses.reading import Reading
from placescout_common.sources import LIST


async def compare_list(
    shelf: Shelf, reading: Reading, list_name: str, hits: Mapping[str, Fix], ground: Ground
) -> Report:
    stored, holdings = await shelf.load(), await holdings_of(shelf.directory.places)

    def work() -> Report:
        named = identify(distinct(reading.rows), stored, list_name)
        entries, addable = [], []
        for key, row in sorted(named.items(), key=lambda item: item[1].line):
            address, known = address_of(row), stored.get(key)
            # A row that has been imported may have been corrected or pinned since.
            fix = known.fix if known and (known.is_pinned or not point_of(row)) else None
            fix = fix or (None if point_of(row) else hits.get(address.key))
            point = fix.point if fix else point_of(row) or (known.point if known else None)
            if point is None or ground.covers(point):
                addable.append(row)
            if point:
                entries.append(
                    Entry(
                        name=row.name,
                        address=str(address) or None,
                        line=row.line,
                        located_by=fix.by if fix else None,
                        **point._asdict(),
                    )
                )
        is_imported = named.keys() <= stored.keys() or any(
            list_name in stored[key].lists for key in named.keys() & stored.keys()
        )
        report = compare(holdings, entries, LIST, ground, shelf.clock(), is_imported=is_imported)
        report.rows = addable
        coverage = report.coverage
        coverage.list_name, coverage.findings = list_name, reading.findings
        coverage.bad_rows = Unreadable.all_of(reading.bad_rows)
        coverage.not_located = len(named) - len(entries)
        coverage.repeated = len(reading.rows) - len(named)
        return report

    return await asyncio.to_thread(work)
