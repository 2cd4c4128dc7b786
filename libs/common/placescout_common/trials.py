"""Trial runs of a prompt, which the API asks of an analyzer, and whether one is there."""

import secrets
from datetime import datetime, timedelta
from enum import StrEnum

from pydantic import Field

from placescout_common.analysis import Author, WriteUp
from placescout_common.clock import Timestamp
from placescout_common.directory import STATE
from placescout_common.errors import BadInput
from placescout_common.prompts import PROMPTS
from placescout_common.storage.ports import Backend
from placescout_common.storage.table import Record, Table, where

HEARTBEAT = timedelta(seconds=15)
PATIENCE = timedelta(minutes=10)
"""After this nobody waits for a trial any more, so none is paid for."""
KEEP = timedelta(hours=1)
MOST_WAITING = 10


class TrialState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Trial(Record):
    id: str = Field(default_factory=lambda: f"trial-{secrets.token_hex(8)}")
    place_id: str
    template: str
    asked_at: Timestamp
    state: TrialState = TrialState.WAITING
    write_up: WriteUp | None = None
    author: Author | None = None
    problem: str | None = None

    @property
    def is_over(self) -> bool:
        return self.state in (TrialState.DONE, TrialState.FAILED)


class Presence(Record):
    """A running analyzer renews it with every heartbeat."""

    id: str = "analyzer"
    author: Author
    until: Timestamp
    problem: str | None = None


class Trials:
    def __init__(self, trials: Table[Trial], presence: Table[Presence]) -> None:
        self._trials, self._presence = trials, presence

    @classmethod
    async def open(cls, backend: Backend) -> "Trials":
        trials, state = await backend.documents(PROMPTS), await backend.documents(STATE)
        return cls(Table(trials, Trial), Table(state, Presence))

    async def ask(self, place_id: str, template: str, now: datetime) -> Trial:
        waiting = await self.waiting(now)
        for trial in waiting:  # A second click costs no second call.
            if (trial.place_id, trial.template) == (place_id, template):
                return trial
        if len(waiting) >= MOST_WAITING:
            raise BadInput(f"{MOST_WAITING} trial runs wait already. Is an analyzer running?")
        old = self._trials.scan(where("askedAt", "<", now - KEEP), order_by="askedAt")
        await self._trials.delete([trial.id async for trial in old])
        trial = Trial(place_id=place_id, template=template, asked_at=now)
        await self._trials.add([trial])
        return trial

    async def get(self, trial_id: str, now: datetime) -> Trial | None:
        is_trial = trial_id.startswith("trial-") and trial_id[6:].isalnum()
        trial = await self._trials.get(trial_id) if is_trial else None
        if trial and not trial.is_over and now - trial.asked_at > PATIENCE:
            trial.state, trial.problem = TrialState.FAILED, "No analyzer finished it in time."
        return trial

    async def waiting(self, now: datetime) -> list[Trial]:
        recent = self._trials.scan(where("askedAt", ">=", now - PATIENCE), order_by="askedAt")
        return [trial async for trial in recent if trial.state == TrialState.WAITING]

    async def take(self, trial: Trial) -> bool:
        """True for one analyzer only."""

        def run(stored: Trial) -> Trial | None:
            is_free, stored.state = stored.state == TrialState.WAITING, TrialState.RUNNING
            return stored if is_free else None

        return bool(await self._trials.update([trial.id], run))

    async def finish(self, trial: Trial, author: Author, result: WriteUp | str) -> None:
        """With what was written, or why nothing was."""
        if isinstance(result, str):
            await self._trials.assign([trial.id], state=TrialState.FAILED, problem=result)
        else:
            done = TrialState.DONE
            await self._trials.assign([trial.id], state=done, write_up=result, author=author)

    async def presence(self) -> Presence | None:
        """None if no analyzer has ever served this directory."""
        return await self._presence.get("analyzer")

    async def show_presence(self, presence: Presence) -> None:
        await self._presence.upsert([presence.id], lambda *_: presence)
