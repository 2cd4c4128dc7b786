"""Asks Photon, Nominatim or Google once. Trouble is raised, and never looks like an empty list."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple, Protocol, TypeVar

import aiohttp
from prometheus_client import Counter
from pydantic import ValidationError

from placescout_addresses.geocoding.agreement import Candidate
from placescout_addresses.geocoding.policy import SLOWEST, Name
from placescout_addresses.geocoding.replies import GoogleReply, read_nominatim, read_photon
from placescout_common.answer import Answer
from placescout_common.box import Box
from placescout_common.errors import BadInput, Outage, Paused
from placescout_common.exchange import NoAnswer, exchange, knock, server_of
from placescout_common.exchange import open_session as open_named_session
from placescout_common.google.client import UNBILLED
from placescout_common.google.errors import KeyRejected, Unreachable
from placescout_common.google.prices import GEOCODING
from placescout_common.ledger import Ledger

CANDIDATES = 10
TIMEOUT_SECONDS = 20
MAX_REPLY_BYTES = 1_000_000

REQUESTS = Counter("geocoder_requests", "Requests to the geocoder", ["status"])

T = TypeVar("T")


class Throttled(Paused):
    """The server wants no more requests for now."""

    def __init__(self, message: str, wait: timedelta = timedelta()) -> None:
        super().__init__(message)
        self.wait = wait


class Question(NamedTuple):
    text: str
    within: Box | None = None
    language: str = "de"


class Geocoder(Protocol):
    @property
    def name(self) -> Name: ...

    @property
    def url(self) -> str: ...

    async def search(self, question: Question) -> list[Candidate]: ...


@dataclass
class Photon:
    session: aiohttp.ClientSession
    url: str
    name: Name = "photon"

    async def search(self, question: Question) -> list[Candidate]:
        query = {"q": question.text, "limit": str(CANDIDATES)}
        if question.within:
            query["bbox"] = ",".join(map(str, question.within))
        reply = await _get(self.session, f"{self.url.removesuffix('/api')}/api", query)
        return reply.read(read_photon)


@dataclass
class Nominatim:
    session: aiohttp.ClientSession
    url: str
    name: Name = "nominatim"

    async def search(self, question: Question) -> list[Candidate]:
        query = {"q": question.text, "limit": str(CANDIDATES)}
        query |= {"format": "jsonv2", "addressdetails": "1"}
        if question.within:
            query |= {"viewbox": ",".join(map(str, question.within)), "bounded": "1"}
        reply = await _get(self.session, f"{self.url.removesuffix('/search')}/search", query)
        return reply.read(read_nominatim)


@dataclass
class Google:
    session: aiohttp.ClientSession
    url: str
    key: str | None = field(repr=False)
    ledger: Ledger
    name: Name = "google"

    async def search(self, question: Question) -> list[Candidate]:
        if not self.key:
            raise BadInput("PLACESCOUT_GEOCODER is google, but GOOGLE_PLACES_API_KEY is not set.")
        query = {"address": question.text, "language": question.language, "key": self.key}
        if box := question.within:
            query["bounds"] = f"{box.south},{box.west}|{box.north},{box.east}"
        path = "/maps/api/geocode/json"
        await self.ledger.billing_month.confirm(lambda: knock(self.session, self.url))
        reservation = await self.ledger.reserve(GEOCODING)
        may_be_billed = True
        try:
            reply = await _get(self.session, self.url.removesuffix(path) + path, query)
            await self.ledger.answered(reservation, reply.answer)
            may_be_billed = reply.answer.status not in UNBILLED
            answer = reply.read(GoogleReply.model_validate_json)
            may_be_billed = answer.status in ("OK", "ZERO_RESULTS", "INVALID_REQUEST")
        except Unreachable:
            may_be_billed = False
            raise
        finally:
            if not may_be_billed:
                await self.ledger.refund(reservation)
        return _google_candidates(answer, self.key)


def _google_candidates(answer: GoogleReply, key: str) -> list[Candidate]:
    """Google's errors arrive as HTTP 200."""
    said = f"{answer.status} {answer.error_message}".replace(key, "[key]")[:300].strip(" .")
    if answer.status in ("OK", "ZERO_RESULTS"):
        return answer.candidates
    if answer.status == "OVER_QUERY_LIMIT":
        raise Throttled(f"Google's quota for geocoding is used up ({said}).")
    if answer.status in ("REQUEST_DENIED", "OVER_DAILY_LIMIT"):
        raise KeyRejected(
            f"Google's geocoder rejects GOOGLE_PLACES_API_KEY ({said}). Check the key, its "
            "restrictions and caps, billing, and that the Geocoding API is enabled."
        )
    raise Outage(f"Google's geocoder is not answering properly ({said}).")


class _Reply(NamedTuple):
    server: str
    answer: Answer

    def read(self, parse: Callable[[bytes], T]) -> T:
        status, content = self.answer.status, self.answer.body
        is_page = status == 200 and content.lstrip().startswith(b"<")
        if is_page or status in (403, 418, 429, 509):
            what = "a web page" if is_page else f"HTTP {status}"
            raise Throttled(
                f"{self.server} answered with {what}: it limits or blocks our requests.",
                timedelta(seconds=min(self.answer.retry_after or 0, SLOWEST.total_seconds())),
            )
        if 300 <= status < 400 or status in (401, 404, 405):
            raise BadInput(
                f"{self.server} answered with HTTP {status}. "
                "Check PLACESCOUT_GEOCODER and PLACESCOUT_GEOCODER_URL."
            )
        if status != 200:
            raise Outage(f"{self.server} answered with HTTP {status}.")
        try:
            return parse(content)
        except ValidationError:
            raise Outage(f"The reply of {self.server} is not the JSON that it should be.") from None


def open_session(url: str) -> aiohttp.ClientSession:
    return open_named_session(url, "geocoding of address lists")


async def _get(session: aiohttp.ClientSession, url: str, query: Mapping[str, str]) -> _Reply:
    server = server_of(url)
    try:
        answer = await exchange(
            session, "GET", url, seconds=TIMEOUT_SECONDS, most_bytes=MAX_REPLY_BYTES, params=query
        )
    except NoAnswer as error:
        REQUESTS.labels("none").inc()
        if error.was_sent:
            raise Outage(f"{server} gave no proper reply ({error}).") from None
        raise Unreachable(f"Cannot connect to {server} ({error}).") from None
    REQUESTS.labels(answer.status).inc()
    if answer.is_cut:
        raise Outage(f"The reply of {server} is too long for a geocoder's.")
    return _Reply(server, answer)
