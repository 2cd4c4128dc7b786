"""What every request passes before a route reads it, and every reply on its way out."""

import time
from collections.abc import Callable
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from prometheus_client import Counter, Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from placescout_api.access import SAFE_METHODS, refusal
from placescout_api.context import Context

SIGN_IN = "/admin/sign-in"
MAX_BODY_BYTES = 101_000_000
MAX_SIGN_IN_BYTES = 10_000

REQUESTS = Counter("api_requests", "Requests by the class of their status", ["status"])
DURATION = Histogram("api_request_seconds", "Time until a reply begins")


class Guard:
    def __init__(
        self, app: ASGIApp, context: Context, refuse: Callable[[Request, HTTPException], Response]
    ) -> None:
        self._app, self._context, self._refuse = app, context, refuse
        headers = {
            "Content-Security-Policy": _policy(context.options.tile_url),
            "X-Content-Type-Options": "nosniff",
            "Cross-Origin-Resource-Policy": "same-origin",
            # Tile servers want to know the site, but no path or query.
            "Referrer-Policy": "strict-origin-when-cross-origin",
            "Cache-Control": "no-store",
        }
        self._headers = Headers(headers).raw

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*(own := message["headers"]), *self._missing_from(own)]
                REQUESTS.labels(f"{message['status'] // 100}xx").inc()
                DURATION.observe(time.perf_counter() - began)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (error := self._objection(request := Request(scope))):
            app = self._refuse(request, error)
        await app(scope, receive, send_with_headers)

    def _missing_from(self, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
        present = dict(headers)
        return [header for header in self._headers if header[0] not in present]

    def _objection(self, request: Request) -> HTTPException | None:
        hosts, headers = self._context.options.hosts, request.headers
        # A page elsewhere can point its own name at 127.0.0.1, and would then read this site.
        if hosts is not None and _host_name(headers.get("host", "")) not in hosts:
            return HTTPException(421, "To serve under this name, set PLACESCOUT_PUBLIC_URL.")
        if request.method in SAFE_METHODS:
            return None
        has_body = "transfer-encoding" in headers or int(headers.get("content-length", 0))
        is_sign_in = request.scope["path"] == SIGN_IN
        # Routes read a body before they check who sent it.
        if has_body and not is_sign_in and (error := refusal(self._context, request)):
            return error
        if "transfer-encoding" in headers:
            return HTTPException(411, "A body needs a Content-Length.")
        most = MAX_SIGN_IN_BYTES if is_sign_in else MAX_BODY_BYTES
        if int(headers.get("content-length", 0)) > most:
            return HTTPException(413, f"A body may have at most {most:,} bytes.")
        return None


def _host_name(header: str) -> str:
    name, colon, port = header.rpartition(":")
    return (name if colon and port.isdigit() else header).strip("[]").lower()


def _policy(tile_url: str | None) -> str:
    tiles = urlsplit((tile_url or "").replace("{s}", "*"))
    tile_origin = f" {tiles.scheme}://{tiles.netloc}" if tiles.netloc else ""
    return (
        f"default-src 'self'; img-src 'self' data:{tile_origin}; object-src 'none'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
