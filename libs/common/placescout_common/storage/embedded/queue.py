"""A peek-lock queue in a SQLite table. Each change of a message's state is one statement."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from pydantic_core import to_json

from placescout_common.clock import NEVER, Clock
from placescout_common.storage.embedded.database import Database
from placescout_common.storage.ports import DeadLetter, Delivery, LockLost

SCHEMA = (
    """CREATE TABLE IF NOT EXISTS messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        queue TEXT NOT NULL,
        body TEXT NOT NULL,
        sent REAL NOT NULL,
        ready REAL NOT NULL,
        deliveries INTEGER NOT NULL DEFAULT 0,
        postponements INTEGER NOT NULL DEFAULT 0,
        lock TEXT,
        dead_reason TEXT
    )""",
    "CREATE INDEX IF NOT EXISTS messages_ready ON messages (queue, dead_reason, ready)",
    "CREATE INDEX IF NOT EXISTS messages_sent ON messages (queue, sent)",
)
LONGEST_DELAY = timedelta(minutes=10)
"""No receiver postpones for so long. A message that is ready later dates from a wrong clock."""


class SqliteQueue:
    """A locked or postponed message is one whose `ready` time lies ahead."""

    lock_time = timedelta(seconds=15)

    def __init__(self, database: Database, name: str, keep: timedelta | None, clock: Clock) -> None:
        self._database = database
        self._name = name
        self._keep = keep
        self._clock = clock
        self._rewound_at = NEVER

    async def create(self) -> None:
        for statement in SCHEMA:
            await self._database.execute(statement)

    async def send(self, bodies: Sequence[str]) -> None:
        if not bodies:
            return
        if self._keep is not None:
            await self._database.execute(
                "DELETE FROM messages WHERE queue = ? AND sent < ?",
                [self._name, self._in(-self._keep)],
            )
        await self._database.execute(
            "INSERT INTO messages (queue, body, sent, ready) "
            "SELECT ?, value, ?, ? FROM json_each(?)",
            [self._name, self._in(), self._in(), to_json(bodies).decode()],
        )

    async def receive(self, limit: int) -> list[Delivery]:
        await self._rewind()
        lock = secrets.token_hex(8)
        rows = await self._database.execute(
            "UPDATE messages SET lock = ?, ready = ?, deliveries = deliveries + 1 WHERE id IN ("
            "  SELECT id FROM messages WHERE queue = ? AND dead_reason IS NULL AND ready <= ?"
            "  ORDER BY ready LIMIT ?"
            ") RETURNING id, body, deliveries, postponements",
            [lock, self._in(self.lock_time), self._name, self._in(), limit],
        )
        return [
            Delivery(str(key), body, deliveries, postponements, lock)
            for key, body, deliveries, postponements in sorted(rows)
        ]

    async def renew(self, delivery: Delivery) -> None:
        await self._settle(delivery, "UPDATE messages SET ready = ?", self._in(self.lock_time))

    async def complete(self, delivery: Delivery) -> None:
        await self._settle(delivery, "DELETE FROM messages")

    async def postpone(self, delivery: Delivery, delay: timedelta) -> None:
        await self._settle(
            delivery,
            "UPDATE messages SET lock = NULL, ready = ?, deliveries = 0, "
            "postponements = postponements + 1",
            self._in(delay),
        )

    async def dead_letter(self, delivery: Delivery, reason: str) -> None:
        await self._settle(delivery, "UPDATE messages SET lock = NULL, dead_reason = ?", reason)

    async def dead_letters(self) -> list[DeadLetter]:
        rows = await self._database.execute(
            "SELECT id, body, dead_reason FROM messages "
            "WHERE queue = ? AND dead_reason IS NOT NULL",
            [self._name],
        )
        return [DeadLetter(str(key), body, reason) for key, body, reason in sorted(rows)]

    async def requeue(self, ids: Sequence[str]) -> None:
        await self._database.execute(
            "UPDATE messages SET dead_reason = NULL, deliveries = 0, postponements = 0, ready = ? "
            "WHERE queue = ? AND dead_reason IS NOT NULL "
            "AND id IN (SELECT CAST(value AS INTEGER) FROM json_each(?))",
            [self._in(), self._name, to_json(ids).decode()],
        )

    async def is_empty(self) -> bool:
        return not await self._database.execute(
            "SELECT 1 FROM messages WHERE queue = ? AND dead_reason IS NULL LIMIT 1", [self._name]
        )

    async def depth(self) -> int:
        rows = await self._database.execute(
            "SELECT count(*) FROM messages WHERE queue = ? AND dead_reason IS NULL", [self._name]
        )
        return int(rows[0][0])

    async def _rewind(self) -> None:
        """After the clock was set back. Whoever holds such a message has time to renew its lock."""
        if abs(self._clock() - self._rewound_at) >= self.lock_time:
            await self._database.execute(
                "UPDATE messages SET ready = ? "
                "WHERE queue = ? AND dead_reason IS NULL AND ready > ?",
                [self._in(self.lock_time), self._name, self._in(LONGEST_DELAY)],
            )
            self._rewound_at = self._clock()

    async def _settle(self, delivery: Delivery, action: str, *values: object) -> None:
        if not await self._database.execute(
            f"{action} WHERE id = ? AND lock = ? RETURNING id",
            [*values, int(delivery.id), delivery.lock],
        ):
            raise LockLost(delivery.id)

    def _in(self, delay: timedelta = timedelta()) -> float:
        return (self._clock() + delay).timestamp()
