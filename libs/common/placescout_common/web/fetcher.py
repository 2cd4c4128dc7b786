"""Fetches one document through the guard, within limits on bytes, time, redirects and type."""

import asyncio
import random
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import NamedTuple

import aiohttp
from aiohttp.abc import AbstractResolver
from prometheus_client import Counter, Histogram
from yarl import URL

from placescout_common.exchange import retry_after
from placescout_common.web.guard import Guard, denial, literal, web_url
from placescout_common.web.problems import NotRead, Problem

MOST_REDIRECTS = 5
ATTEMPTS = 3
LONGEST_RETRY_SECONDS = 10
"""A host that asks for more is not waited for."""
KEEP_ALIVE_SECONDS = 1.5
REDIRECTS = (301, 302, 303, 307, 308)
RETRIED = (Problem.NETWORK, Problem.RATE_LIMIT, Problem.UPSTREAM_ERROR)
UNTYPED = ("", "application/octet-stream", "binary/octet-stream")

LATENCY = Histogram(
    "crawler_fetch_latency_ms",
    "Milliseconds that a request to a shop's site took",
    buckets=(10, 30, 100, 300, 1000, 3000, 10_000, 30_000),
)
BYTES = Counter("crawler_fetch_bytes", "Bytes read from shops' sites, after decompression")

Permit = Callable[[URL], Awaitable[None]]


@dataclass(frozen=True)
class Manner:
    user_agent: str
    allowed_hosts: Sequence[str] = ()
    seconds: float = 20
    """For one request, with its whole body."""
    first_retry_seconds: float = 0.5
    stand_in: str | None = None
    """An origin that is asked in place of every host that is not allowed and on loopback."""


class Limits(NamedTuple):
    most_bytes: int
    media_types: Collection[str] | None = None
    truncate: bool = False
    """Whether a longer body is cut off rather than refused."""


class Reply(NamedTuple):
    url: URL
    """After redirects."""
    body: bytes | None
    """None if it has not changed."""
    media_type: str | None = None
    charset: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    robots_tag: str = ""


class Fetcher:
    def __init__(self, session: aiohttp.ClientSession, guard: Guard, manner: Manner) -> None:
        self._session, self._guard, self._manner = session, guard, manner

    async def get(
        self,
        url: URL,
        limits: Limits,
        permit: Permit | None = None,
        conditions: Mapping[URL, Mapping[str, str]] | None = None,
    ) -> Reply:
        """Raises `NotRead`. `permit` comes before each request, and may wait or refuse.

        Conditions hold for one address, so that a redirect that now leads elsewhere shows.
        """
        redirects = failures = 0
        while redirects <= MOST_REDIRECTS:
            self.check(url)
            if permit:
                await permit(url)
            try:
                answer = await self._request(url, limits, (conditions or {}).get(url, {}))
            except NotRead as error:
                failures, asked = failures + 1, error.retry_after or 0
                is_final = failures == ATTEMPTS or asked > LONGEST_RETRY_SECONDS
                if is_final or error.problem not in RETRIED:
                    raise
                backoff = self._manner.first_retry_seconds * 2 ** (failures - 1)
                await asyncio.sleep(max(asked, backoff * random.uniform(1, 1.5)))
                continue
            if isinstance(answer, Reply):
                return answer
            url, redirects = answer, redirects + 1
        raise NotRead(Problem.REDIRECT_LOOP, f"It redirects more than {MOST_REDIRECTS} times.")

    def check(self, url: URL) -> None:
        """Refuses what the guard can refuse without DNS."""
        if not self._is_stood_in_for(url):
            self._guard.check(url)

    def _is_stood_in_for(self, url: URL) -> bool:
        if self._manner.stand_in is None:
            return False
        host = url.raw_host or ""
        is_here = address.is_loopback if (address := literal(host)) else host == "localhost"
        return not (is_here and self._guard.allows(host, url.port))

    async def _request(self, url: URL, limits: Limits, headers: Mapping[str, str]) -> Reply | URL:
        target, began = url, time.perf_counter()
        if self._is_stood_in_for(url):
            target = URL(f"{self._manner.stand_in}{url.raw_path_qs}", encoded=True)
            headers = {**headers, "Host": url.host_port_subcomponent or ""}
        try:
            async with (
                asyncio.timeout(self._manner.seconds),
                self._session.get(target, headers=headers, allow_redirects=False) as response,
            ):
                return await _answer(url, response, limits)
        except TimeoutError:
            message = f"It took more than {self._manner.seconds:g} seconds."
            raise denial("time", message, Problem.TIMEOUT) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as e:
            raise NotRead(Problem.NETWORK, f"{url.host} fails ({type(e).__name__}).") from None
        finally:
            LATENCY.observe((time.perf_counter() - began) * 1000)


async def _answer(url: URL, response: aiohttp.ClientResponse, limits: Limits) -> Reply | URL:
    status, headers = response.status, response.headers
    if status in REDIRECTS and "Location" in headers:
        return web_url(headers["Location"], url)
    if status == 304:
        return Reply(url, None)
    if status not in (200, 203):
        wait = retry_after(headers) if status in (429, 503) else None
        raise NotRead(_problem(status), f"It answers HTTP {status}.", wait)
    media_type = None if response.content_type in UNTYPED else response.content_type
    if media_type and limits.media_types is not None and media_type not in limits.media_types:
        message = f"Documents of type {media_type[:80]!r} are not read."
        raise denial("media_type", message, Problem.UNSUPPORTED_MEDIA)
    return Reply(
        url,
        await _body(response, limits),
        media_type,
        response.charset,
        _validator(headers.get("ETag")),
        _validator(headers.get("Last-Modified")),
        ", ".join(headers.getall("X-Robots-Tag", ())).lower(),
    )


async def _body(response: aiohttp.ClientResponse, limits: Limits) -> bytes:
    """Never holds more than a piece beyond the limit, however well the body is packed."""
    most, body, received = limits.most_bytes, bytearray(), 0
    is_packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32) if is_packed else None
    if not limits.truncate and (response.content_length or 0) > most:
        raise too_large(most)
    try:
        while piece := await response.content.readany():
            received += len(piece)
            body += unpacker.decompress(piece, most + 1 - len(body)) if unpacker else piece
            if max(received, len(body)) > most:
                if limits.truncate:
                    return bytes(body[:most])
                raise too_large(most)
    except zlib.error:
        raise NotRead(Problem.UPSTREAM_ERROR, "Its compression is damaged.") from None
    finally:
        BYTES.inc(len(body))
    if unpacker and body and not unpacker.eof:
        raise NotRead(Problem.UPSTREAM_ERROR, "It breaks off.")
    return bytes(body)


def too_large(most: int) -> NotRead:
    return denial("size", f"It has more than {most:,} bytes.", Problem.TOO_LARGE)


def _problem(status: int) -> Problem:
    if status == 429:
        return Problem.RATE_LIMIT
    if status in (204, 404, 410):
        return Problem.GONE
    return Problem.FORBIDDEN if 400 <= status < 500 and status != 408 else Problem.UPSTREAM_ERROR


def _validator(text: str | None) -> str | None:
    """It is stored, and sent back in a header."""
    return text if text and len(text) < 200 and text.isascii() and text.isprintable() else None


@asynccontextmanager
async def open_fetcher(
    manner: Manner,
    resolver: AbstractResolver | None = None,
    socket_factory: aiohttp.SocketFactoryType | None = None,
) -> AsyncIterator[Fetcher]:
    """It keeps no cookies, and takes no proxy, which would resolve names behind the guard."""
    guard = Guard(resolver or aiohttp.ThreadedResolver(), manner.allowed_hosts)
    connector = aiohttp.TCPConnector(
        resolver=guard,
        socket_factory=socket_factory,
        use_dns_cache=False,
        limit=0,
        keepalive_timeout=KEEP_ALIVE_SECONDS,
    )
    async with aiohttp.ClientSession(
        connector=connector,
        headers={"User-Agent": manner.user_agent, "Accept-Encoding": "gzip"},
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        trust_env=False,
    ) as session:
        yield Fetcher(session, guard, manner)
