"""Photon, Nominatim and Google's geocoder on one loopback port, over addresses that it is given."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from aiohttp import web

from placescout_simulator import geocoders_replies as replies
from placescout_simulator.geocoders_replies import House
from placescout_simulator.server import Server

BLOCK_PAGE = "<html><body><h1>Access blocked</h1><p>See the usage policy.</p></body></html>"
STOCK_AGENTS = ("python", "aiohttp", "curl")
GOOGLE_PATH = "/maps/api/geocode/json"

__all__ = ["Geocoders", "House"]


class Asked(NamedTuple):
    text: str
    at: datetime


class Geocoders(Server):
    """It takes spelling literally. Like the real ones, it answers a house that it does not know
    with the street, and a street that it does not know with the town's centre.
    """

    def __init__(
        self,
        houses: Iterable[House],
        *,
        key: str = "simulator-key",
        seconds_apart: float = 0,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        host: str = "127.0.0.1",
        port: int = 0,
    ) -> None:
        """A request that follows another in less than `seconds_apart` is over the rate limit."""
        self.houses = list(houses)
        self.key, self.seconds_apart = key, seconds_apart
        self.asked: list[Asked] = []
        self.billed = 0
        """Calls that Google would charge for."""
        self._clock = clock
        self._failures: deque[int | str] = deque()
        application = web.Application()
        application.router.add_get("/api", self._photon)
        application.router.add_get("/search", self._nominatim)
        application.router.add_get(GOOGLE_PATH, self._google)
        super().__init__(application, host, port, clock)

    def fail_next(self, failure: int | str, times: int = 1) -> None:
        """An HTTP status, `blocked` for a web page, or one of Google's statuses under HTTP 200."""
        self._failures.extend([failure] * times)

    async def _photon(self, request: web.Request) -> web.Response:
        if (refusal := self._refusal(request, "q")) is not None:
            return refusal
        return web.json_response(
            replies.photon(self._find(request, "q", request.query.get("bbox")))
        )

    async def _nominatim(self, request: web.Request) -> web.Response:
        if (refusal := self._refusal(request, "q")) is not None:
            return refusal
        query = request.query
        if request.headers.get("User-Agent", "python").lower().startswith(STOCK_AGENTS):
            return web.Response(status=403, text=BLOCK_PAGE, content_type="text/html")
        found = self._find(request, "q", query.get("viewbox") if query.get("bounded") else None)
        with_address = query.get("addressdetails") == "1"
        return web.json_response(replies.nominatim(found, with_address=with_address))

    async def _google(self, request: web.Request) -> web.Response:
        if (refusal := self._refusal(request, "address")) is not None:
            return refusal
        if (key := request.query.get("key")) != self.key:
            return _google_error("REQUEST_DENIED", f"The provided API key is invalid: {key}")
        self.billed += 1
        # Google's `bounds` prefers a box, and does not keep to it.
        return web.json_response(replies.google(self._find(request, "address", None)))

    def _refusal(self, request: web.Request, parameter: str) -> web.Response | None:
        text, now = request.query.get(parameter, ""), self._clock()
        is_early = any(
            0 <= (now - at).total_seconds() < self.seconds_apart for _, at in self.asked[-1:]
        )
        self.asked.append(Asked(text, now))
        is_google = request.path == GOOGLE_PATH
        if self._failures:
            failure = self._failures.popleft()
        elif is_early:
            failure = "OVER_QUERY_LIMIT" if is_google else 429
        elif not text:
            failure = "INVALID_REQUEST" if is_google else 400
        else:
            return None
        if failure == "blocked":
            return web.Response(text=BLOCK_PAGE, content_type="text/html")
        return web.Response(status=failure) if isinstance(failure, int) else _google_error(failure)

    def _find(self, request: web.Request, parameter: str, box: str | None) -> list[House]:
        line, _, town = request.query[parameter].partition(",")
        west, south, east, north = map(float, (box or "-180,-90,180,90").split(","))
        words = _words(town)
        in_town = [
            house
            for house in self.houses
            if west <= house.longitude <= east and south <= house.latitude <= north
            if words <= _words(f"{house.postcode} {house.city} {house.district or ''}")
        ]
        on_street = [h for h in in_town if h.street and _words(h.street) <= _words(line)]
        at_number = [h for h in on_street if _words(f"{h.street} {h.number}") == _words(line)]
        found = at_number or [replace(house, number=None) for house in on_street[:1]]
        if not found and words and in_town:
            found = [replace(in_town[0], street=None, number=None, district=None)]
        return found[: int(request.query.get("limit", 10))]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _google_error(status: str, message: str = "") -> web.Response:
    return web.json_response({"status": status, "results": [], "error_message": message})
