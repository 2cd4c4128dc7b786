"""What placescout needs from a back end. There is no transaction across documents.

A back end on a network waits out short trouble itself, and then raises `Outage`.
"""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, NamedTuple, Protocol

from placescout_common.errors import BadInput

Document = dict[str, Any]
Scalar = str | int | float | bool
Operator = Literal["=", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Container:
    """A collection of documents, and the field lists by which it is filtered and ordered."""

    name: str
    indexes: tuple[tuple[str, ...], ...] = ()
    tombstones: bool = False
    """Whether deletions stay visible to `changed_since`."""


class NotPermitted(BadInput):
    """The key or identity in use has no right to do this."""


class Stored(NamedTuple):
    document: Document
    etag: str


class Write(NamedTuple):
    id: str
    json: str
    etag: str | None
    """Replace the document only if it still has this ETag. None: create it only if it is new."""


class Filter(NamedTuple):
    """A condition on a field, given as a dotted path. A null or missing field never matches."""

    field: str
    operator: Operator
    value: Scalar


class Change(NamedTuple):
    second: int
    id: str
    document: Document | None
    """None if the document was deleted."""


class Documents(Protocol):
    async def get(self, ids: Sequence[str]) -> dict[str, Stored]:
        """The documents that exist, by id."""

    async def put(self, writes: Sequence[Write]) -> list[str | None]:
        """Try writes to distinct ids, each on its own. Gives the new ETag, or None if refused.

        A refused write has certainly not been made. After an `Outage`, it may have been.
        """

    async def delete(self, ids: Sequence[str]) -> None: ...

    async def count(self, where: Sequence[Filter]) -> int: ...

    async def total(self, field: str, where: Sequence[Filter]) -> float:
        """The sum of a numeric field over the matching documents."""

    async def page(
        self, where: Sequence[Filter], order_by: str | None, after: Document | None, limit: int
    ) -> list[Stored]:
        """Matches in the order of a field and then of id, from behind the document `after`.

        `where` must rule out documents in which `order_by` is null.
        """

    async def changed_since(self, second: int, after_id: str, limit: int) -> list[Change]:
        """Each document's last change, in the order of second and id, from behind those.

        Seconds are the store's own, and may run ahead of any clock. One that has been read can
        still gain changes, so readers poll with an overlap.
        """


class LockLost(Exception):
    """The lock on a message ran out, so the message belongs to the queue again."""


@dataclass(frozen=True)
class Delivery:
    """A message, locked for one receiver."""

    id: str
    """Stays the same when it comes again or is postponed. No other message of the queue has it."""
    body: str
    deliveries: int
    """How often it has been received, this time included, since it was sent or postponed."""
    postponements: int
    lock: str


class DeadLetter(NamedTuple):
    id: str
    body: str
    reason: str


class Queue(Protocol):
    """Delivers at least once. Whatever takes a `Delivery` raises `LockLost` if it is too late."""

    @property
    def lock_time(self) -> timedelta: ...

    async def send(self, bodies: Sequence[str]) -> None: ...

    async def receive(self, limit: int) -> list[Delivery]:
        """Lock and return messages that are ready. It may wait briefly, and may return none."""

    async def renew(self, delivery: Delivery) -> None: ...

    async def complete(self, delivery: Delivery) -> None: ...

    async def postpone(self, delivery: Delivery, delay: timedelta) -> None: ...

    async def dead_letter(self, delivery: Delivery, reason: str) -> None: ...

    async def dead_letters(self) -> list[DeadLetter]: ...

    async def requeue(self, ids: Sequence[str]) -> None:
        """Turn dead letters into fresh messages."""

    async def is_empty(self) -> bool:
        """Whether no message is ready, locked or postponed."""

    async def depth(self) -> int:
        """How many messages are ready, locked or postponed.

        On Azure this reads them all, and raises `NotPermitted` without the right to receive.
        """


class Blobs(Protocol):
    async def put(self, name: str, data: bytes) -> None:
        """Store or replace a blob. Readers see all of it or none."""

    async def get(self, name: str) -> bytes | None: ...

    async def names(self) -> list[str]: ...

    async def delete(self, name: str) -> None: ...


class LeaseHeld(Exception):
    """Another living process holds the lease."""


class Backend(Protocol):
    async def documents(self, container: Container) -> Documents: ...

    async def queue(self, name: str, keep: timedelta | None = None) -> Queue:
        """The named queue. Messages older than `keep` are dropped."""

    async def blobs(self, name: str) -> Blobs: ...

    async def compact(self) -> None:
        """Leave no trace of what has been deleted, as far as the back end can see to that."""

    def lease(self, name: str) -> AbstractAsyncContextManager[None]:
        """Hold the named lease, or raise `LeaseHeld`. A holder's death frees it.

        If the lease cannot be kept, the body is cancelled in time and `Outage` is raised.
        """
