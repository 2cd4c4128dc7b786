"""The one way to Google Places: every call is paced, priced, reserved and retried here."""

import json
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args
from urllib.parse import quote

import aiohttp
import stamina
from prometheus_client import Counter as CounterMetric
from prometheus_client import Gauge, Histogram

from placescout_common.answer import Answer
from placescout_common.box import Box
from placescout_common.clock import Clock, system_clock
from placescout_common.errors import BadInput, Failure, Outage
from placescout_common.exchange import NoAnswer, exchange, knock, open_session
from placescout_common.fuse import Fuse
from placescout_common.google.errors import (
    DayQuotaSpent,
    KeyRejected,
    MinuteQuotaSpent,
    NotFound,
    Unreachable,
    error_for,
)
from placescout_common.google.pacing import QUOTA_WAITS, Pacer
from placescout_common.google.prices import PAGE_SIZE, PHOTO, Method, Sku, details_sku, search_sku
from placescout_common.ledger import Ledger

GOOGLE_ORIGIN = "https://places.googleapis.com"
ATTEMPTS = 5
OUTAGES_IN_A_ROW = 5
"""When this many calls in a row fail with all their attempts, the fault is not the call's."""
WASTED_IN_A_ROW = 10
"""Failed calls of one SKU that Google may have billed, such as those that timed out."""
SMALLEST_DAY_QUOTA = 100
"""The lowest limit that Google is known to set, assumed where a 429 does not name its own."""
PHOTO_PIXELS = 1600
MAX_REPLY_BYTES = 20_000_000
NO_REPLY = 0
UNBILLED = frozenset({401, 403, 429, 500, 502, 503})
"""Google bills successful requests. Where it is not sure that one failed, the ledger keeps it."""

REQUESTS = CounterMetric("google_requests", "Requests to Google", ["sku", "status"])
LATENCY = Histogram("google_request_seconds", "Time until Google's reply", ["method"])
KEY_REJECTED = Gauge("google_key_rejected", "1 from a rejection of the key until a call succeeds")

Reply = dict[str, Any]


@dataclass(frozen=True)
class GoogleAccess:
    key: str = field(repr=False)
    origin: str = GOOGLE_ORIGIN
    per_minute: int = 600
    per_day: int | None = None
    timeout_seconds: float = 60
    """The deadline of Google's own clients. A call that is given up earlier is still billed."""


class Page(NamedTuple):
    places: list[object]
    """As Google sent them, so possibly malformed."""
    next_token: str | None


class _Request(NamedTuple):
    method: Method
    sku: Sku
    path: str
    mask: Sequence[str]
    query: dict[str, Any] | None = None
    body: object = None


class GoogleClient:
    def __init__(
        self,
        session: aiohttp.ClientSession,
        access: GoogleAccess,
        ledger: Ledger,
        clock: Clock,
        patient: bool,
    ) -> None:
        self._session = session
        self.access = access
        self.ledger = ledger
        self._patient = patient
        self._pacers: dict[Method, Pacer] = {
            method: Pacer(access.per_minute, access.per_day, clock) for method in get_args(Method)
        }
        self._outages = 0
        self._fuses: dict[Sku, Fuse] = defaultdict(lambda: Fuse(WASTED_IN_A_ROW, clock))
        self.requests = 0
        self.charged: Counter[Sku] = Counter()
        self.search_quota_seen: int | None = None
        """The day quota for searches that a 429 revealed."""

    async def search(
        self, query: str, box: Box, fields: Sequence[str], language: str, token: str | None = None
    ) -> Page:
        body = {
            "textQuery": query,
            "languageCode": language,
            "pageSize": PAGE_SIZE,
            "locationRestriction": {
                "rectangle": {
                    "low": {"latitude": box.south, "longitude": box.west},
                    "high": {"latitude": box.north, "longitude": box.east},
                }
            },
            **({"pageToken": token} if token else {}),
        }
        mask = [*(f"places.{name}" for name in fields), "nextPageToken"]
        reply = await self._call(
            _Request("search", search_sku(fields), "places:searchText", mask, body=body)
        )
        places, next_token = reply.get("places", []), reply.get("nextPageToken")
        if not isinstance(places, list) or not isinstance(next_token, str | None):
            raise Outage("Google's reply to a search is not a list of places.")
        return Page(places, next_token or None)

    async def details(
        self, place_id: str, fields: Sequence[str], language: str | None = None
    ) -> Reply | None:
        """None if Google no longer knows the id."""
        path = f"places/{quote(place_id, safe='')}"
        query = {"languageCode": language} if language else None
        try:
            return await self._call(_Request("details", details_sku(fields), path, fields, query))
        except NotFound:
            return None

    async def photo_link(self, name: str) -> str:
        """Buy a short-lived address of the picture, which needs no key."""
        query = {
            "maxWidthPx": PHOTO_PIXELS,
            "maxHeightPx": PHOTO_PIXELS,
            "skipHttpRedirect": "true",
        }
        reply = await self._call(_Request("photo", PHOTO, f"{name}/media", (), query))
        return str(reply.get("photoUri", ""))

    def start_afresh(self) -> None:
        """Reset the counts, and let requests find out whether key, quotas and service are back."""
        self._outages = self.requests = 0
        self.charged.clear()
        self.search_quota_seen = None
        for pacer in self._pacers.values():
            pacer.forget_refusal()

    @property
    def is_down(self) -> bool:
        return self._outages >= OUTAGES_IN_A_ROW

    async def _call(self, request: _Request) -> Reply:
        pacer, fuse = self._pacers[request.method], self._fuses[request.sku]
        waits = iter(QUOTA_WAITS if self._patient else ())
        while True:
            try:
                fuse.check()
                async for attempt in stamina.retry_context(
                    on=Outage, attempts=ATTEMPTS, timeout=None, wait_initial=0.2, wait_jitter=0.2
                ):
                    with attempt:
                        await pacer.turn()
                        reply = await self._send(request)
            except MinuteQuotaSpent as error:
                if (wait := next(waits, None)) is None:
                    pacer.refuse(error)
                    raise
                pacer.keep_quiet(wait)
            except Outage:
                self._outages += 1
                raise
            else:
                self._outages = 0
                fuse.paid_off()
                KEY_REJECTED.set(0)
                return reply

    async def _send(self, request: _Request) -> Reply:
        """One attempt, booked in the ledger before it goes out."""
        sku = request.sku
        if sku.mills:
            await self.ledger.billing_month.confirm(
                lambda: knock(self._session, self.access.origin)
            )
        reservation = await self.ledger.reserve(sku)
        self.requests += 1
        self.charged[sku] += 1
        status = NO_REPLY
        try:
            answer = await self._exchange(request)
            await self.ledger.answered(reservation, answer)
            if (status := answer.status) == 200:
                return _parse(answer.body)
            raise error_for(status, answer.body, self.access.key)
        except Failure as error:
            if status in UNBILLED or isinstance(error, BadInput | Unreachable):
                self.charged[sku] -= 1
                await self.ledger.refund(reservation)
            elif sku.mills and (isinstance(error, Outage) or request.method == "search"):
                self._fuses[sku].wasted(error)
            self._learn(request.method, error)
            raise
        finally:
            REQUESTS.labels(sku.name, status or "none").inc()

    async def _exchange(self, request: _Request) -> Answer:
        headers = {"X-Goog-Api-Key": self.access.key}
        if request.mask:
            headers["X-Goog-FieldMask"] = ",".join(request.mask)
        try:
            with LATENCY.labels(request.method).time():
                return await exchange(
                    self._session,
                    "GET" if request.body is None else "POST",
                    f"{self.access.origin}/v1/{request.path}",
                    seconds=self.access.timeout_seconds,
                    most_bytes=MAX_REPLY_BYTES,
                    headers=headers,
                    params=request.query,
                    json=request.body,
                )
        except NoAnswer as error:
            kind = Outage if error.was_sent else Unreachable
            raise kind(f"Cannot reach {self.access.origin}: {error}") from None

    def _learn(self, method: Method, error: Failure) -> None:
        pacer = self._pacers[method]
        if isinstance(error, BadInput | DayQuotaSpent):
            pacer.refuse(error)
        if isinstance(error, KeyRejected):
            KEY_REJECTED.set(1)
        if isinstance(error, DayQuotaSpent) and method == "search":
            self.search_quota_seen = error.limit or max(pacer.sent_today, SMALLEST_DAY_QUOTA)


def _parse(content: bytes) -> Reply:
    try:
        reply = json.loads(content)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict) or "error" in reply:
        raise Outage("Google's reply is not the JSON that it should be.")
    return reply


@asynccontextmanager
async def open_google(
    access: GoogleAccess, ledger: Ledger, *, patient: bool, clock: Clock = system_clock
) -> AsyncIterator[GoogleClient]:
    """A `patient` client waits out a minute quota; any other raises at once."""
    async with open_session(access.origin, "shop directory") as session:
        try:
            yield GoogleClient(session, access, ledger, clock, patient)
        finally:
            await ledger.flush()
