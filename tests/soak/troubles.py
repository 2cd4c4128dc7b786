"""Begins each trouble when it is due, and ends it some hours after a service has run into it."""

from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from tests.soak import disk
from tests.soak.outside import HOUSES, PICTURE_HOST
from tests.soak.plan import CLOCK, FULL_DISK, MAP_CRAWLER, Trouble

COST_PHOTOS = (FULL_DISK, PICTURE_HOST, "google")
"""These can come between the purchase of a photo and its storing."""


@dataclass
class Episode:
    trouble: Trouble
    length: timedelta
    undo: ExitStack
    is_felt: Callable
    ends: datetime | None = None


class Troubles:
    def __init__(self, run, due):
        self._run, self._due = run, due
        self.episodes = []

    @property
    def are_left(self):
        return bool(self._due or self.episodes)

    def is_on(self, *kinds):
        return any(episode.trouble.what in kinds for episode in self.episodes)

    async def tend(self):
        now = self._run.now()
        for episode in list(self.episodes):
            if episode.ends is None and episode.is_felt():
                episode.ends = now + episode.length
                self._run.outcome.felt.append(episode.trouble)
            elif episode.ends and episode.ends <= now:
                self._end(episode)
        for entry in list(self._due):
            due, trouble, length = entry
            if due <= now and self._can_begin(trouble):
                self._due.remove(entry)
                undo = ExitStack()
                is_felt = undo.enter_context(self._cause(trouble))
                self.episodes.append(Episode(trouble, length, undo, is_felt))
                if trouble.what == "geocoder":
                    await self._import_list()

    def end_all(self):
        for episode in list(self.episodes):
            self._end(episode)

    def _end(self, episode):
        self.episodes.remove(episode)
        if episode.trouble.what in COST_PHOTOS:
            self._run.purchases.end_spell()
        episode.undo.close()

    def _can_begin(self, trouble):
        if trouble == self._run.plan.last_trouble and (self.episodes or len(self._due) > 1):
            return False
        needs_the_disk = trouble.what == "geocoder"  # For its import.
        return not (self.is_on(trouble.what) or (needs_the_disk and self.is_on(FULL_DISK)))

    def _cause(self, trouble):
        if trouble.what == FULL_DISK:
            return self._full_disk()
        if trouble.what == CLOCK:
            return self._wrong_clock(trouble.how)
        return self._run.outside.outage(*trouble)

    @contextmanager
    def _wrong_clock(self, hours):
        self._run.time.set(clock_error=hours * 3600)
        yield lambda: True
        self._run.time.set(clock_error=0)

    @contextmanager
    def _full_disk(self):
        """It fills up while the classifier is at work."""
        data, time, logs = self._run.data, self._run.time, self._run.fleet.logs
        read = {name: len(log) for name, log in logs.items()}

        async def fill(_):
            full = disk.filling(data) if data.is_mount() else disk.forbidding_writes(time)
            stack.enter_context(full)

        def is_felt():
            return any(str(data) in line for name in read for line in logs[name][read[name] :])

        with ExitStack() as stack:
            time.arm("classifier", fill)
            yield is_felt

    async def _import_list(self):
        rows = [f"Laden {h.number},{h.street} {h.number},{h.postcode},{h.city}" for h in HOUSES]
        file = self._run.data.parent / "list.csv"
        file.write_text("\n".join(["name,street,postcode,city", *rows]), "utf-8")
        await self._run.fleet.command(["import", str(file)], self._run.commands[MAP_CRAWLER][1])
