"""Everything that commands, ticks and the API do with address lists."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from placescout_addresses.coverage.comparison import compare, holdings_of, osm_entries
from placescout_addresses.coverage.layer import CoverageLayer, layer_of
from placescout_addresses.coverage.listed import compare_list
from placescout_addresses.coverage.report import (
    Coverage,
    Report,
    load_coverage,
    load_report,
    save_report,
)
from placescout_addresses.geocoding.cache import Fix
from placescout_addresses.geocoding.locator import Locator, Pass
from placescout_addresses.ground import Ground
from placescout_addresses.keeping import importing
from placescout_addresses.keeping.importing import Imported, Removed
from placescout_addresses.keeping.rows import OPERATOR, ListRow, address_of, point_of
from placescout_addresses.keeping.settling import Settlement, settle, settle_around
from placescout_addresses.keeping.shelf import PATIENCE_SECONDS, ListsBusy, Shelf
from placescout_addresses.open_addresses import (
    IS_OPEN,
    AddressCorrection,
    AddressState,
    FailStats,
    OpenAddresses,
    Pin,
    Retried,
    state_of,
)
from placescout_addresses.reading import Reading, read_list
from placescout_common.errors import BadInput
from placescout_common.merge import Facts
from placescout_common.sources import OSM
from placescout_common.storage.table import where

BRIEF_SECONDS = 5
"""How long a request geocodes. The rest is left to the ticks."""
LAST_REPLY_SECONDS = 2
MOST_RETRIED = 100
NO_GEOCODER = "No geocoder is chosen. Set PLACESCOUT_GEOCODER to photon, nominatim or google."
OSM_ROWS = (
    "OpenStreetMap's shops cannot be added as rows of a list: they would lose their source and "
    "the credit that the ODbL asks for. Keep them in a directory of their own: "
    "`placescout crawl --source osm --data-dir FOLDER`."
)


def list_name_of(filename: str) -> str:
    """Browsers send paths of either kind."""
    return PureWindowsPath(filename).name.encode(errors="replace").decode()[-200:] or "list"


@dataclass(frozen=True)
class Lists:
    """Where a method takes a `Pass`, that decides how long it geocodes. Without one it is brief."""

    shelf: Shelf
    locator: Locator | None
    ground: Callable[[], Awaitable[Ground]]
    fetch_osm: Callable[[Sequence[str]], Awaitable[Sequence[Facts]]]
    """Takes KEY=VALUE tags, or none for the directory's own kind of shop."""
    no_geocoder: str = NO_GEOCODER

    async def read(self, data: bytes, filename: str, columns: Sequence[str] = ()) -> Reading:
        area = (await self.ground()).area
        near = area.bounds if area else None
        chosen = [column for column in columns if column]
        return await asyncio.to_thread(read_list, data, list_name_of(filename), chosen, near=near)

    async def import_list(
        self, data: bytes, filename: str, columns: Sequence[str] = ()
    ) -> Imported:
        return await self.add(await self.read(data, filename, columns), filename)

    async def add(self, reading: Reading, filename: str, run: Pass | None = None) -> Imported:
        name = list_name_of(filename)
        ids, settlement = await importing.store_rows(self.shelf, reading.rows, name)
        waiting = [row for row in settlement.rows.values() if row.is_open and row.id in ids]
        run = await self._locate({row.address.key for row in waiting}, run)
        if run.found:
            settlement = settlement.followed_by(await self._settle())
        summary = importing.summarise(reading, name, ids, settlement, await self.ground())
        summary.notes = self._notes(run) if summary.open else []
        return summary

    async def imported(self) -> dict[str, int]:
        """How many rows each imported list has."""
        return await self.shelf.sizes()

    async def remove(self, filename: str) -> Removed:
        return await importing.remove_list(self.shelf, list_name_of(filename))

    async def geocode(self, run: Pass) -> None:
        """Clean the fail cache, try what is open, and bring the places up to date."""
        await self.cleanup_expired()
        await self._locate(None, run)
        if await self.shelf.needs_settling():
            with suppress(ListsBusy):  # Its holder settles, or else the next tick.
                await self._settle(PATIENCE_SECONDS if run.attended else 0)

    async def is_in_use(self) -> bool:
        return bool(await self.shelf.rows.first() or await self.shelf.cache.geocodes.first())

    async def open_addresses(self, limit: int, after: str | None = None) -> OpenAddresses:
        rows = await self.shelf.rows.first(IS_OPEN, where("id", ">", after or ""), limit=limit + 1)
        return OpenAddresses(
            total=await self.shelf.rows.count(IS_OPEN),
            items=await self._states(rows[:limit]),
            after=rows[limit - 1].id if len(rows) > limit else None,
        )

    async def correct(self, row_id: str, correction: AddressCorrection) -> AddressState | None:
        """None if there is no such row. A geocoder's point for the old address is dropped."""

        def change(row: ListRow) -> None:
            row.correction = correction.address
            row.locate(row.fix if row.is_pinned else None)

        if (row := await self._edit(row_id, change)) and row.is_open:
            await self._retry([row], None)
        return await self._state(row_id)

    async def pin(self, row_id: str, pin: Pin) -> AddressState | None:
        """None if there is no such row."""
        await self._edit(row_id, lambda row: row.locate(Fix(**pin.model_dump(), by=OPERATOR)))
        return await self._state(row_id)

    async def fail_stats(self) -> FailStats:
        cache, now = self.shelf.cache, self.shelf.clock()
        standing = await self.locator.standing() if self.locator else None
        is_resting = standing is not None and standing.resting_until > now
        return FailStats(
            geocoder=self.locator.geocoder.name if self.locator else None,
            open=await self.shelf.rows.count(IS_OPEN),
            temp=await cache.count("temp", expired=False),
            nohit=await cache.count("nohit", expired=False),
            expired=await cache.count("temp", expired=True)
            + await cache.count("nohit", expired=True),
            trouble=standing.trouble if standing else None,
            resting_until=standing.resting_until if standing and is_resting else None,
        )

    async def cleanup_expired(self) -> int:
        return await self.shelf.cache.cleanup_expired()

    async def clear_all(self) -> int:
        if self.locator:
            await self.locator.end_rest()
        return await self.shelf.cache.clear_all()

    async def force_retry(self, text: str, run: Pass | None = None) -> Retried:
        """Try now the open addresses that `text` means. It may be a row's id too."""
        named = await self.shelf.rows.get(text)
        if named and named.is_open:
            rows = [named]
        else:
            rows = [r async for r in self.shelf.rows.scan(IS_OPEN) if r.address.is_meant_by(text)]
        keys = {row.address.key for row in rows}
        run = await self._retry(rows, run)
        shown = await self.shelf.rows.get_many(row.id for row in rows[:MOST_RETRIED])
        notes = self._notes(run) if keys else ["No open address reads like that."]
        return Retried(
            matched=len(keys),
            found=run.found,
            items=await self._states(list(shown.values())),
            notes=[] if keys and run.found == len(keys) else notes,
        )

    async def check_list(self, reading: Reading, filename: str, run: Pass | None = None) -> Report:
        """Stores no row. Hits are cached, so that a later check or import has them."""
        cache = self.shelf.cache
        reading = replace(reading, rows=[row for row in reading.rows if not row.is_closed])
        wanted = {(a := address_of(row)).key: a for row in reading.rows if not point_of(row)}
        # A geocoder that is chosen later must not be paid for the addresses of an old check.
        known = await cache.want(wanted, once=True) if self.locator else {}
        run = await self._locate(wanted.keys() - known.keys(), run)
        hits, ground = await cache.hits(wanted), await self.ground()
        report = await compare_list(self.shelf, reading, list_name_of(filename), hits, ground)
        if report.coverage.not_located:
            report.coverage.notes += self._notes(run)
        await save_report(self.shelf.reports, report)
        return report

    async def check_osm(self, tags: Sequence[str] = ()) -> Report:
        ground = await self.ground()
        if ground.area is None:
            raise BadInput(
                "This directory has never been crawled, so it has no region to ask OpenStreetMap "
                "about. Run `placescout crawl` first, or compare it with a list."
            )
        entries = osm_entries(await self.fetch_osm(tags))
        holdings, now = await holdings_of(self.shelf.directory.places), self.shelf.clock()
        report = await asyncio.to_thread(compare, holdings, entries, OSM, ground, now)
        await save_report(self.shelf.reports, report)
        return report

    async def last_coverage(self) -> Coverage | None:
        return await load_coverage(self.shelf.reports)

    async def coverage_layer(self) -> CoverageLayer | None:
        report = await load_report(self.shelf.reports)
        return await layer_of(report, self.shelf.directory.places) if report else None

    async def add_unmatched(self, report: Report | None = None) -> Imported:
        """Import the rows of a check, by default the last, but for those outside the region."""
        report = report or await load_report(self.shelf.reports)
        if report is None:
            raise BadInput("There has been no coverage check yet.")
        if report.coverage.list_name is None:
            raise BadInput(OSM_ROWS)
        # The check has just tried the addresses.
        no_more = Pass(attended=True, should_stop=lambda: True)
        return await self.add(Reading(report.rows, [], []), report.coverage.list_name, no_more)

    async def _locate(self, keys: Collection[str] | None, run: Pass | None) -> Pass:
        deadline, limit = time.monotonic() + BRIEF_SECONDS, None
        if run is None:
            run = Pass(attended=True, should_stop=lambda: time.monotonic() > deadline)
            limit = BRIEF_SECONDS + LAST_REPLY_SECONDS
        if self.locator and (keys is None or keys):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.locator.work(run, await self.ground(), keys), limit)
        return run

    async def _retry(self, rows: Sequence[ListRow], run: Pass | None) -> Pass:
        keys = {row.address.key for row in rows}
        await self.shelf.cache.clear(keys)
        run = await self._locate(keys, run)
        if run.found:
            await (self._edit(rows[0].id, lambda _: None) if len(rows) == 1 else self._settle())
        return run

    async def _settle(self, patience: float = PATIENCE_SECONDS) -> Settlement:
        async with self.shelf.changing(patience) as rows:
            return await settle(self.shelf, rows)

    async def _edit(self, row_id: str, change: Callable[[ListRow], object]) -> ListRow | None:
        async with self.shelf.changing_one(row_id) as row:
            if row:
                was = row.model_copy()
                change(row)
                await self.shelf.save([row])
                await settle_around(self.shelf, was, row)
        return row

    async def _state(self, row_id: str) -> AddressState | None:
        row = await self.shelf.rows.get(row_id)
        return (await self._states([row]))[0] if row else None

    async def _states(self, rows: Sequence[ListRow]) -> list[AddressState]:
        geocodes = await self.shelf.cache.geocodes.get_many({row.address.key for row in rows})
        standing = await self.locator.standing() if self.locator else None
        now = self.shelf.clock()
        return [state_of(row, geocodes.get(row.address.key), standing, now) for row in rows]

    def _notes(self, run: Pass) -> list[str]:
        if self.locator is None:
            return [self.no_geocoder]
        return [str(run.problem)] if run.problem else []
