"""Service Bus queues as Azure documents them: locks, schedules, expiry and dead letters."""

import time
import uuid
from dataclasses import dataclass
from itertools import count, islice

from proton import Message, symbol, timestamp

MAX_DELIVERIES = 10
CREDITS_A_SECOND = 1000


def milliseconds(seconds):
    return timestamp(int(seconds * 1000))


class Credits:
    """A namespace's allowance. Each message that is sent or peeked at takes one."""

    def __init__(self):
        self._paid_up_at = 0

    @property
    def are_spent(self):
        return self._paid_up_at > time.time() + 1

    def take(self, messages):
        self._paid_up_at = max(self._paid_up_at, time.time()) + messages / CREDITS_A_SECOND


@dataclass
class Entry:
    message: Message
    number: int
    enqueued: float
    due: float
    failed_deliveries: int = 0
    token: uuid.UUID | None = None
    locked_until: float = 0

    def has_expired(self, now):
        return bool(self.message.ttl) and self.enqueued + self.message.ttl < now

    def encode(self):
        message = self.message
        message.delivery_count, message.durable = self.failed_deliveries, True
        message.annotations = {
            **(message.annotations or {}),
            symbol("x-opt-sequence-number"): self.number,
            symbol("x-opt-enqueued-time"): milliseconds(self.enqueued),
            symbol("x-opt-locked-until"): milliseconds(self.locked_until),
        }
        return message.encode()


class Queue:
    """Whatever takes a token returns False if that lock is lost."""

    def __init__(self, lock_seconds, dead_letters=None):
        self._lock_seconds = lock_seconds
        self._dead_letters = dead_letters
        self._numbers = count(1)
        self._entries = {}
        self._scheduled = {}
        self._locked = {}

    def put(self, message):
        due = (message.annotations or {}).get("x-opt-scheduled-enqueue-time", 0) / 1000
        entry = Entry(message, next(self._numbers), time.time(), due)
        self._entries[entry.number] = entry
        if due:
            self._scheduled[entry.number] = entry
        return entry.number

    def activate_scheduled(self):
        """A message that falls due is enqueued anew, under a new number."""
        now = time.time()
        for entry in [entry for entry in self._scheduled.values() if entry.due <= now]:
            self.cancel(entry.number)
            active = Entry(entry.message, next(self._numbers), now, due=0)
            self._entries[active.number] = active

    def cancel(self, number):
        if self._scheduled.pop(number, None):
            del self._entries[number]

    def peek(self, first, limit):
        numbers = sorted(number for number in self._entries if number >= first)
        return [self._entries[number] for number in numbers[:limit]]

    def lock(self, limit):
        """Expired messages go only now, so a peek still shows them."""
        now = time.time()
        ready = (entry for entry in self._entries.values() if not (entry.token or entry.due))
        entries = list(islice(ready, limit))
        if self._dead_letters and (expired := [e for e in entries if e.has_expired(now)]):
            for entry in expired:
                del self._entries[entry.number]
            return self.lock(limit)
        for entry in entries:
            entry.token, entry.locked_until = uuid.uuid4(), now + self._lock_seconds
            self._locked[entry.token] = entry
        return entries

    def expire_locks(self):
        now = time.time()
        for token in [token for token, e in self._locked.items() if e.locked_until < now]:
            self.abandon(token)

    def renew(self, token):
        if entry := self._locked.get(token):
            entry.locked_until = time.time() + self._lock_seconds
        return entry.locked_until if entry else False

    def release(self, token):
        """The SDK hands back what it has buffered, which counts as no delivery."""
        return bool(self._unlock(token))

    def abandon(self, token):
        if entry := self._locked.get(token):
            entry.failed_deliveries += 1
            if self._dead_letters and entry.failed_deliveries >= MAX_DELIVERIES:
                return self.dead_letter(token, "MaxDeliveryCountExceeded", "")
        return self.release(token)

    def complete(self, token):
        if entry := self._unlock(token):
            del self._entries[entry.number]
        return bool(entry)

    def dead_letter(self, token, reason, description):
        if entry := self._locked.get(token):
            entry.message.properties = {
                **(entry.message.properties or {}),
                "DeadLetterReason": reason or "",
                "DeadLetterErrorDescription": description or "",
            }
            self._dead_letters._entries[entry.number] = entry
        return self.complete(token)

    def _unlock(self, token):
        if entry := self._locked.pop(token, None):
            entry.token = None
        return entry
