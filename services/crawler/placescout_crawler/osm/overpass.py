"""Asks an Overpass server, and keeps its rules across processes and restarts."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Literal, NotRequired

import aiohttp
import stamina
from pydantic import AwareDatetime, BaseModel, Field, ValidationError
from typing_extensions import TypedDict

from placescout_common.box import Box
from placescout_common.clock import Clock, system_clock
from placescout_common.errors import BadInput, Failure, Outage, Paused
from placescout_common.storage.ports import Backend, LeaseHeld
from placescout_crawler.osm.elements import (
    MAX_ELEMENTS,
    OUTLINE_ROLES,
    Element,
    Kind,
    Position,
    Reading,
    Tags,
    too_many_elements,
)
from placescout_crawler.osm.selection import Selection
from placescout_crawler.region import Region

DAY = timedelta(days=1)
FIRST_BACKOFF = timedelta(minutes=30)
FREE_RETRIES = 3
"""An operator may try again at once so many times. More looks like a cron job."""
COOL_DOWN = timedelta(seconds=30)
"""After a 429, for everyone."""
QUERY_SECONDS = 180
QUEUE_SECONDS = 60
MAX_REPLY_BYTES = 200_000_000
TILE_METRES = 700_000
MAX_TILES = 40
REPLIES = "reports"
THROTTLED_AT = "overpass-throttled.txt"
USE_AN_EXTRACT = "Download an extract, for instance from Geofabrik, and pass it as --osm-file."
_TOO_MANY = "Overpass has had too many requests from this address (429)."


class _Point(TypedDict):
    lat: Annotated[float, Field(ge=-90, le=90)]
    lon: Annotated[float, Field(ge=-180, le=180)]


class _Member(TypedDict, total=False):
    type: str
    role: str
    geometry: list[_Point | None]


class _Element(TypedDict):
    type: Kind
    id: Annotated[int, Field(gt=0)]
    tags: NotRequired[Tags]
    lat: NotRequired[Annotated[float, Field(ge=-90, le=90)]]
    lon: NotRequired[Annotated[float, Field(ge=-180, le=180)]]
    center: NotRequired[_Point]
    members: NotRequired[list[_Member]]


class _Database(TypedDict, total=False):
    timestamp_osm_base: Annotated[AwareDatetime | str, Field(union_mode="left_to_right")]
    """A server that was loaded from a file may give no date here."""


class _Reply(BaseModel):
    elements: list[_Element]
    osm3s: _Database = {}
    remark: str | None = None


class _Errand(BaseModel):
    """The last time that some queries were sent, and what came of it."""

    url: str
    queries: list[str]
    at: datetime
    replies: list[_Reply] | None = None
    failures: int = 0
    problem: str = "The last request to Overpass broke off."


class _Throttled(Outage):
    pass


@dataclass
class Overpass:
    """A reply is kept for a day, and asking the same again gives that."""

    url: str
    backend: Backend
    clock: Clock = system_clock
    is_attended: bool = False
    requests: int = field(default=0, init=False)

    async def shops(self, selection: Selection, region: Region, *, anew: bool = False) -> Reading:
        boxes = (f"({b.south:.7f},{b.west:.7f},{b.north:.7f},{b.east:.7f})" for b in tiles(region))
        queries = [f"{selection.statement('nwr', box)}out center tags;" for box in boxes]
        return await self.ask("shops", queries, anew=anew)

    async def ask(
        self,
        topic: Literal["shops", "names", "outline"],
        queries: list[str],
        *,
        anew: bool = False,
    ) -> Reading:
        """All that the queries give together, or a `Failure` if any of them fails."""
        try:
            async with self.backend.lease("overpass"):
                return _reading(await self._replies(f"overpass-{topic}.json", queries, anew))
        except LeaseHeld:
            raise Paused("Another process is asking Overpass. Try again shortly.") from None

    async def _replies(self, name: str, queries: list[str], anew: bool) -> list[_Reply]:
        blobs, now = await self.backend.blobs(REPLIES), self.clock()
        errand = _Errand(url=self.url, queries=queries, at=now, failures=1)
        stored = await blobs.get(name)
        last = _Errand.model_validate_json(stored) if stored else None
        if last and (last.url, last.queries) == (self.url, queries):
            if last.replies is None:
                self._hold_back(last, anew)
            elif not anew and now - last.at < DAY:
                return last.replies
            errand.failures += last.failures
        if throttled_at := await blobs.get(THROTTLED_AT):
            self._wait(_TOO_MANY, datetime.fromisoformat(throttled_at.decode()) + COOL_DOWN)
        # It counts as failed until it has not, so a process that keeps dying backs off too.
        await blobs.put(name, errand.model_dump_json().encode())
        try:
            errand.replies, errand.failures = await self._send_all(queries), 0
        except Failure as failure:
            errand.at, errand.problem = self.clock(), str(failure)
            if isinstance(failure, _Throttled):
                await blobs.put(THROTTLED_AT, errand.at.isoformat().encode())
            await blobs.put(name, errand.model_dump_json().encode())
            raise
        await blobs.put(name, errand.model_dump_json().encode())
        return errand.replies

    def _hold_back(self, last: _Errand, anew: bool) -> None:
        if not (anew or (self.is_attended and last.failures <= FREE_RETRIES)):
            wait = min(FIRST_BACKOFF * 2 ** min(last.failures - 1, 10), DAY)
            self._wait(last.problem, last.at + wait)

    def _wait(self, problem: str, until: datetime) -> None:
        if self.clock() < until:
            raise Outage(f"{problem} It is not asked again before {until:%Y-%m-%d %H:%M:%S} UTC.")

    async def _send_all(self, queries: Sequence[str]) -> list[_Reply]:
        replies: list[_Reply] = []
        async with aiohttp.ClientSession(
            headers={"User-Agent": f"placescout/{version('placescout')} (shop directory)"},
            timeout=aiohttp.ClientTimeout(total=QUERY_SECONDS + QUEUE_SECONDS, connect=30),
            trust_env=self.url.startswith("https:"),
        ) as session:
            for query in queries:
                # A query blocks a slot for a while, so a country's later ones may have to wait.
                async for attempt in stamina.retry_context(
                    on=_Throttled,
                    attempts=5 if replies else 1,
                    timeout=None,
                    wait_initial=COOL_DOWN,
                    wait_max=4 * COOL_DOWN,
                ):
                    with attempt:
                        replies.append(await self._send(session, query))
                if sum(len(reply.elements) for reply in replies) > MAX_ELEMENTS:
                    raise too_many_elements()
        return replies

    async def _send(self, session: aiohttp.ClientSession, query: str) -> _Reply:
        self.requests += 1
        form = {"data": f"[out:json][timeout:{QUERY_SECONDS}];{query}"}
        content = bytearray()
        try:
            async with session.post(self.url, data=form, allow_redirects=False) as response:
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise too_many_elements()
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = str(error) or "it did not answer in time"
            raise Outage(f"Overpass at {self.url} cannot be reached: {cause}.") from None
        return await asyncio.to_thread(_parse, self.url, response.status, content)


def tiles(region: Region) -> list[Box]:
    """Boxes over the region that are small enough for one query each."""
    pending, done = [region.bounds], []
    while pending:
        box = pending.pop()
        if max(box.width_metres, box.height_metres) <= TILE_METRES:
            done.append(box)
        else:
            pending += filter(None, map(region.clip, box.halves()))
        if len(done) > MAX_TILES:
            raise BadInput(f"The region of {region} is too large for Overpass. {USE_AN_EXTRACT}")
    return sorted(done)


def _parse(url: str, status: int, content: bytearray) -> _Reply:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        raise _Throttled(_TOO_MANY)
    try:
        reply = _Reply.model_validate_json(content) if status == HTTPStatus.OK else None
    except ValidationError:
        reply = None
    if reply is None:
        error = re.search(rb"Error</strong>: ([^<]{1,200})", content)
        said = f": {_one_line(error[1].decode(errors='replace'))}" if error else ""
        way = (
            "Try again later."
            if status == HTTPStatus.OK or status >= HTTPStatus.INTERNAL_SERVER_ERROR
            else "Check PLACESCOUT_OVERPASS_URL."
        )
        raise Outage(f"Overpass at {url} sent no usable data (HTTP {status}{said}). {way}")
    if reply.remark:
        raise Outage(
            f"Overpass gave up, so its reply is incomplete ({_one_line(reply.remark)}). "
            f"If that keeps happening: {USE_AN_EXTRACT}"
        )
    return reply


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())


def _reading(replies: list[_Reply]) -> Reading:
    """An object on the edge between two tiles comes twice."""
    elements = {(e["type"], e["id"]): _element(e) for reply in replies for e in reply.elements}
    dates = [reply.osm3s.get("timestamp_osm_base") for reply in replies]
    dated = min((date for date in dates if isinstance(date, datetime)), default=None)
    return Reading(list(elements.values()), dated)


def _element(element: _Element) -> Element:
    def position(point: _Point | None) -> Position | None:
        return (point["lat"], point["lon"]) if point else None

    lines = [
        [position(point) for point in member.get("geometry", [None])]
        for member in element.get("members", ())
        if member.get("type") == "way" and member.get("role", "") in OUTLINE_ROLES
    ]
    has_own = "lat" in element and "lon" in element
    middle = (element["lat"], element["lon"]) if has_own else position(element.get("center"))
    return Element(element["type"], element["id"], element.get("tags", {}), middle, lines)
