"""One tick of a directory from OpenStreetMap: read it if that is due, and store what changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from placescout_common.clock import Clock, system_clock
from placescout_common.errors import Failure
from placescout_common.ledger import Ledger
from placescout_crawler.definition import Definition
from placescout_crawler.ending import end_tick, send_all_owed
from placescout_crawler.freshness import Pace
from placescout_crawler.osm.elements import Reading
from placescout_crawler.osm.extract import edition_of
from placescout_crawler.osm.intake import Intake
from placescout_crawler.osm.overpass import FRESH_FOR, Overpass
from placescout_crawler.osm.source import read, source_for
from placescout_crawler.progress import OsmProgress, Progress
from placescout_crawler.records import LEASE, Records
from placescout_crawler.report import Meter, Report
from placescout_crawler.rewinding import rewind_if_set_back


@dataclass
class OsmCrawler:
    records: Records
    overpass: Overpass
    ledger: Ledger
    """Nothing is booked here, but it is shown: geocoding may spend."""
    pace: Pace = field(default_factory=Pace)
    clock: Clock = system_clock
    meter: Meter = field(default_factory=Meter)

    async def tick(
        self,
        *,
        should_stop: Callable[[], bool] = lambda: False,
        survey_all: bool = False,
        refresh_all: bool = False,
    ) -> Report:
        """A pass that has begun outlasts its tick's time, since half of one is worth nothing.

        Raises `LeaseHeld` while another crawler works.
        """
        records, report, requests = self.records, Report(), self.overpass.requests
        async with records.directory.backend.lease(LEASE):
            definition, progress = await records.existing_definition(), await records.progress()
            await rewind_if_set_back(records, progress, self.clock())
            if progress.purged and self.overpass.is_attended:
                progress.purged, progress.prepared_for = False, None
            if refresh_all:
                progress.refresh_before = self.clock()
            try:
                if not (progress.purged or should_stop()):
                    await self._pass(definition, progress, report, anew=survey_all or refresh_all)
            except Failure as problem:
                report.note(problem)
            report.requests = self.overpass.requests - requests
            self.meter.begin("Sending messages")
            await send_all_owed(records.directory, self.clock())
            await end_tick(records, progress, report, self.clock())
        return report

    async def _pass(
        self, definition: Definition, progress: Progress, report: Report, *, anew: bool
    ) -> None:
        source, state = source_for(definition.osm_file, self.overpass), progress.osm
        edition = edition_of(source) if isinstance(source, Path) else None
        if not (anew or _is_due(definition, progress, edition, self.clock())):
            return
        if anew and not edition:
            await self._note_as_due(progress)
        self.meter.begin("Reading the extract" if edition else "Asking Overpass")
        region = await self.records.region(definition)
        reading = await read(source, definition.tags or (), region, anew=anew)
        now, before = self.clock(), progress.prepared_for
        is_new_start = before is None or before.generation != definition.generation
        if _is_older(reading, state) and not is_new_start:
            # Old data would close new shops and reopen closed ones, so none of it is taken.
            state.ignored_data_of = reading.dated
        else:
            confirm_before = max(progress.refresh_before, now - self.pace.refresh_interval)
            directory = self.records.directory
            await Intake(
                directory, definition, region, progress, report, self.meter, now, confirm_before
            ).take(reading, insists=is_new_start)
            state.confirmed_at, state.ignored_data_of = now, None
            # A date in the future would make all later data look old.
            state.data_of = reading.dated and min(reading.dated, now)
            state.is_date_a_guess = reading.is_date_a_guess
        state.read_at, state.read_for, state.edition = now, definition, edition

    async def _note_as_due(self, progress: Progress) -> None:
        """One "crawl now" is one request, even if the tick then fails or the process dies."""
        progress.osm.read_for = None
        await self.records.save(progress)
        await self.records.directory.settle_crawl_request()


def _is_older(reading: Reading, state: OsmProgress) -> bool:
    """Two guesses prove nothing: the date also falls when the newest shop is deleted."""
    if reading.is_date_a_guess and state.is_date_a_guess:
        return False
    return bool(reading.dated and state.data_of and reading.dated < state.data_of)


def _is_due(definition: Definition, progress: Progress, edition: str | None, now: datetime) -> bool:
    state = progress.osm
    if progress.prepared_for is None or not definition.same_as(state.read_for):
        return True
    return edition != state.edition if edition else now - state.read_at >= FRESH_FOR
