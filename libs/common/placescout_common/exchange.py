"""One request to a service that the operator chose: sent once, not redirected, read within a limit.

What an answer means, and whether to ask again, differs by service and is its client's business.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any

import aiohttp
from yarl import URL

from placescout_common.answer import Answer

_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]{1,15})?")
_NEVER_LEFT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
)


class NoAnswer(Exception):
    """Its words hold nothing of the request, and so no key."""

    def __init__(self, cause: str, *, was_sent: bool) -> None:
        super().__init__(cause)
        self.was_sent = was_sent
        """If so, the server may have carried the request out, and billed it."""


def open_session(url: str, purpose: str) -> aiohttp.ClientSession:
    """A proxy from the environment serves only HTTPS, so that it sees no key."""
    return aiohttp.ClientSession(
        headers={"User-Agent": f"placescout/{version('placescout')} ({purpose})"},
        trust_env=url.startswith("https:"),
    )


def server_of(url: str | URL) -> str:
    """For messages. Paid hosts of Overpass and the geocoders take their key in the path."""
    return str(URL(url).origin())


async def exchange(
    session: aiohttp.ClientSession,
    method: str,
    url: str | URL,
    *,
    seconds: float,
    most_bytes: int,
    **request: Any,
) -> Answer:
    """Raises `NoAnswer`. A redirect is an answer, as following it would take the key along."""
    try:
        async with session.request(
            method,
            url,
            allow_redirects=False,
            middlewares=[send_once],
            timeout=aiohttp.ClientTimeout(total=seconds, connect=min(seconds / 2, 10)),
            **request,
        ) as response:
            body = bytearray()
            while len(body) <= most_bytes and (piece := await response.content.readany()):
                body += piece
            wait, date = retry_after(response.headers), _date(response.headers)
            return Answer(response.status, bytes(body), wait, len(body) > most_bytes, date)
    except (aiohttp.ClientError, TimeoutError) as error:
        # Not chained: aiohttp's errors hold the request's address and headers.
        raise NoAnswer(_cause(error), was_sent=not isinstance(error, _NEVER_LEFT)) from None


async def knock(session: aiohttp.ClientSession, url: str | URL) -> Answer | None:
    """Any answer of the server, at no cost and with no key. Its outage is for the next request."""
    with suppress(NoAnswer):
        home, fresh = server_of(url), {"Cache-Control": "no-cache"}
        return await exchange(session, "HEAD", home, seconds=10, most_bytes=0, headers=fresh)
    return None


async def send_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """On these errors aiohttp repeats a GET or a PUT unseen, which no ledger would count."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError(type(error).__name__) from error


def retry_after(headers: Mapping[str, str]) -> float | None:
    """RFC 9110's seconds or date, and the milliseconds that Azure and OpenAI send."""
    for name, a_second in (("Retry-After-Ms", 1000), ("Retry-After", 1)):
        if _NUMBER.fullmatch(value := headers.get(name, "")):
            return float(value) / a_second
    if until := _moment(headers.get("Retry-After", "")):
        # By the server's own clock, where it tells the time.
        now = _moment(headers.get("Date", "")) or datetime.now(UTC)
        return max(0, (until - now).total_seconds())
    return None


def _date(headers: Mapping[str, str]) -> datetime | None:
    """A cache repeats the date of an old reply, and adds its age."""
    date, age = _moment(headers.get("Date", "")), headers.get("Age", "")
    with suppress(OverflowError):
        return date and date + timedelta(seconds=float(age) if _NUMBER.fullmatch(age) else 0)
    return None


def _moment(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorError):
        return str(error)  # It names only the host and the port.
    return "no reply in time" if isinstance(error, TimeoutError) else type(error).__name__
