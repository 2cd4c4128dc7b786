"""Runs on request as they are stored: the API writes them, and the websites service does them."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from placescout_common.clock import Timestamp
from placescout_common.directory import Directory
from placescout_common.messages import RunMessage
from placescout_common.pages import BadTransition
from placescout_common.storage.ports import Container, Queue
from placescout_common.storage.table import Model, Record, Table
from placescout_common.web.decisions import Decision
from placescout_common.web.run_requests import Options

WEBSITE_RUNS = Container("WebsiteRuns", indexes=(("queuedAt",), ("requestedAt",)))
RAW_PAGES = "raw-pages"
END_OF_TIME_MS = 1 << 44


class OriginState(StrEnum):
    QUEUED = "queued"
    HELD = "held"
    APPROVED = "approved"
    REJECTED = "rejected"
    DONE = "done"
    FAILED = "failed"


OPEN = (OriginState.QUEUED, OriginState.APPROVED)
NEXT_STATES = {
    OriginState.QUEUED: ("held", "rejected", "done", "failed"),
    OriginState.HELD: ("approved", "rejected"),
    OriginState.APPROVED: ("done", "failed"),
}


class Dish(Model):
    name: str
    size: str | None
    price: float
    currency: str


class Received(Model):
    """What came with the bytes that are kept."""

    url: str
    media_type: str | None
    charset: str | None
    robots_tag: str


class Origin(Model):
    options: Options
    state: OriginState = OriginState.QUEUED
    changed_at: Timestamp
    place_ids: list[str] = []
    """The shops that it feeds."""
    decision: Decision | None = None
    excerpt: str | None = None
    dishes: list[Dish] = []
    """The first few, for whoever reviews it."""
    raw: Received | None = None
    """Set while its bytes are kept, as a snapshot or for review."""

    def move_to(self, state: OriginState, now: datetime) -> None:
        if state not in NEXT_STATES.get(self.state, ()):
            raise BadTransition(f"An origin that is {self.state} cannot become {state}.")
        self.state, self.changed_at = state, now


class Run(Record):
    requested_at: Timestamp
    queued_at: Timestamp | None = None
    """Set while an origin waits for the service."""
    origins: list[Origin]

    def blob(self, index: int) -> str:
        return f"{self.id}-{index}"


@dataclass(frozen=True)
class Runs:
    table: Table[Run]
    queue: Queue

    @classmethod
    async def open(cls, directory: Directory) -> "Runs":
        return cls(
            Table(await directory.backend.documents(WEBSITE_RUNS), Run), directory.site_queue
        )

    async def request(self, origins: list[Options], now: datetime) -> Run:
        run = Run(
            # In the order of their ids, the newest come first.
            id=f"{END_OF_TIME_MS - int(now.timestamp() * 1000):011x}{secrets.token_hex(4)}",
            requested_at=now,
            queued_at=now,
            origins=[Origin(options=options, changed_at=now) for options in origins],
        )
        await self.table.add([run])
        await self.send([run.id])
        return run

    async def review(
        self, run_id: str, verdict: OriginState, index: int | None, now: datetime
    ) -> Run | None:
        """Of one held origin or of all. Raises `BadTransition` if there is none."""

        def judge(run: Run) -> Run:
            chosen = run.origins if index is None else run.origins[index : index + 1]
            if not (held := [origin for origin in chosen if origin.state == OriginState.HELD]):
                raise BadTransition("Nothing is held for review there.")
            for origin in held:
                origin.move_to(verdict, now)
                if verdict == OriginState.REJECTED and not origin.options.snapshot.enabled:
                    origin.raw = None
            if verdict == OriginState.APPROVED:
                run.queued_at = now
            return run

        run = (await self.table.update([run_id], judge)).get(run_id)
        if run and verdict == OriginState.APPROVED:
            await self.send([run.id])
        return run

    async def send(self, ids: list[str]) -> None:
        await self.queue.send([RunMessage(run_id=key).model_dump_json() for key in ids])
