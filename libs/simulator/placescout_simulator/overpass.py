"""An Overpass server on loopback, over given objects or the simulator's shops."""

import asyncio
import html
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from aiohttp import web

from placescout_simulator.overpass_query import BadQuery, Query, read_query
from placescout_simulator.server import Server
from placescout_simulator.shops import Shop, fixed_number

Point = tuple[float, float]
"""Latitude and longitude."""
Fault = int | Literal["timeout", "page", "cut"]
"""A status, or under status 200: half the objects with a remark, an HTML page, half the bytes."""

PATH = "/api/interpreter"
STOCK_AGENT = re.compile(r"$|python|curl|wget|mozilla|aiohttp", re.IGNORECASE)
TOO_BUSY = "runtime error: The server is probably too busy to handle your request."


@dataclass(frozen=True)
class MapObject:
    kind: Literal["node", "way", "relation"]
    id: int
    tags: dict[str, str] = field(hash=False)
    lines: Sequence[Sequence[Point]]
    """A node's one point, a way's one line, or the member ways of a relation."""

    @classmethod
    def node(
        cls, number: int, latitude: float, longitude: float, tags: dict[str, str]
    ) -> "MapObject":
        return cls("node", number, tags, [[(latitude, longitude)]])

    @classmethod
    def of_shop(cls, shop: Shop) -> "MapObject":
        tags = {
            "amenity" if shop.searchable else "disused:amenity": "fast_food",
            "cuisine": "kebab" if shop.related else None,
            "name": shop.name,
            "addr:street": shop.street,
            "addr:housenumber": shop.house_number,
            "addr:postcode": shop.postcode,
            "addr:city": shop.city,
        }
        number = int(shop.id) if shop.id.isdecimal() else 1 + fixed_number(shop.id, "osm") % 10**12
        return cls.node(number, shop.latitude, shop.longitude, {k: v for k, v in tags.items() if v})

    @property
    def points(self) -> list[Point]:
        return [point for line in self.lines for point in line]


class OverpassSimulator(Server):
    """Its owner may change `objects` and `lag` at any time."""

    def __init__(
        self,
        objects: Iterable[MapObject | Shop],
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        host: str = "127.0.0.1",
        port: int = 0,
    ) -> None:
        self.objects = [MapObject.of_shop(o) if isinstance(o, Shop) else o for o in objects]
        self.lag = timedelta(minutes=1)
        """How old the data says it is."""
        self.queries: list[str] = []
        """All that were received, refused ones too."""
        self.slots: int | None = None
        """How many queries it takes before it answers 429 once, as when all slots cool down."""
        self._clock, self._is_busy = clock, False
        self._faults: deque[Fault | None] = deque()
        self._slots_taken = 0
        application = web.Application()
        application.router.add_route("*", PATH, self._interpret)
        super().__init__(application, host, port)

    @property
    def interpreter_url(self) -> str:
        return self.url + PATH

    def fail_next(self, *faults: Fault | None) -> None:
        """Script the next requests in order. None lets one through."""
        self._faults.extend(faults)

    async def _interpret(self, request: web.Request) -> web.Response:
        text = str((await request.post()).get("data") or request.query.get("data", ""))
        self.queries.append(text)
        if STOCK_AGENT.match(request.headers.get("User-Agent", "")):
            return _page(406, "Not Acceptable")
        if self._is_busy:
            return _page(429, "runtime error: rate_limited")
        if self._slots_taken == self.slots:
            self._slots_taken = 0
            return _page(429, "runtime error: rate_limited")
        self._slots_taken += 1
        self._is_busy = True
        try:
            return await asyncio.to_thread(self._answer, read_query(text))
        except BadQuery as error:
            return _page(400, f"line 1: {error}")
        finally:
            self._is_busy = False

    def _answer(self, query: Query) -> web.Response:
        fault = self._faults.popleft() if self._faults else None
        if isinstance(fault, int) or fault == "page":
            return _page(fault if isinstance(fault, int) else 200, TOO_BUSY)
        if query.settings.get("out") != "json":
            raise BadQuery("static error: Only [out:json] is simulated.")
        found = [_shown(o, query.out) for o in self.objects if _is_found(o, query)]
        reply: dict[str, Any] = {
            "version": 0.6,
            "generator": "Simulated Overpass API",
            "osm3s": {"timestamp_osm_base": f"{self._clock() - self.lag:%Y-%m-%dT%H:%M:%SZ}"},
            "elements": found,
        }
        if fault == "timeout":
            reply["elements"] = found[: len(found) // 2]
            reply["remark"] = 'runtime error: Query timed out in "print" at line 1.'
        response = web.json_response(reply)
        if fault == "cut" and response.text:
            response.text = response.text[: len(response.text) // 2]
        return response


def _is_found(found: MapObject, query: Query) -> bool:
    return any(
        found.kind in search.kinds
        and search.id in (None, found.id)
        and search.takes(found.tags)
        and any(search.covers(*point) for point in found.points)
        for search in query.searches
    )


def _shown(found: MapObject, out: set[str]) -> dict[str, Any]:
    shown: dict[str, Any] = {"type": found.kind, "id": found.id, "tags": found.tags}
    latitudes, longitudes = zip(*found.points, strict=True)
    middle = {
        "lat": round((min(latitudes) + max(latitudes)) / 2, 7),
        "lon": round((min(longitudes) + max(longitudes)) / 2, 7),
    }
    if found.kind == "node":
        return shown if out == {"tags"} else shown | middle
    lines = [[{"lat": lat, "lon": lon} for lat, lon in line] for line in found.lines]
    if "center" in out:
        shown["center"] = middle
    elif "geom" in out and found.kind == "way":
        shown["geometry"] = lines[0]
    elif "geom" in out and "tags" not in out:
        shown["members"] = [
            {"type": "way", "ref": number, "role": "outer", "geometry": line}
            for number, line in enumerate(lines, 1)
        ]
    return shown


def _page(status: int, error: str) -> web.Response:
    body = f"<html><body><p><strong>Error</strong>: {html.escape(error)}</p></body></html>"
    return web.Response(status=status, text=body, content_type="text/html")
