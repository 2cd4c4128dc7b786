"""Who is the operator: whoever has the token, or a browser that has signed in with it."""

import hashlib
import hmac
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request, Response, Security
from fastapi.security import HTTPBearer

from placescout_api.context import Context, Here
from placescout_api.problems import Problem

SESSION_TIME = timedelta(days=7)
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
CLOSED = "The operator's routes are closed until PLACESCOUT_ADMIN_TOKEN is set."


def refusal(context: Context, request: Request) -> HTTPException | None:
    """Why this request is not the operator's, or None if it is."""
    if context.options.admin_token is None:
        return HTTPException(403, CLOSED)
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and is_token(context, credentials.strip()):
        return None
    if not _has_session(context, request):
        message = "This needs the admin token, as `Authorization: Bearer TOKEN`."
        return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    if request.method not in SAFE_METHODS and not _comes_from_own_page(context, request):
        return HTTPException(403, "This request comes from another site.")
    return None


def is_token(context: Context, text: str) -> bool:
    token = context.options.admin_token
    return token is not None and _same(text, token)


def sign_in(context: Context, request: Request, response: Response) -> None:
    """The cookie holds no token, and a new token ends every session."""
    response.set_cookie(
        _cookie_name(request),
        _session(context, context.clock() + SESSION_TIME),
        max_age=int(SESSION_TIME.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=context.link(request, "").startswith("https:"),
    )


def sign_out(request: Request, response: Response) -> None:
    response.delete_cookie(_cookie_name(request))


async def _require_operator(context: Here, request: Request) -> None:
    if error := refusal(context, request):
        raise error


OPERATOR_ONLY: dict[str, Any] = {
    # The first only puts the token into the OpenAPI schema.
    "dependencies": [Security(HTTPBearer(auto_error=False)), Depends(_require_operator)],
    "responses": {401: {"model": Problem}, 403: {"model": Problem}},
}
"""Arguments for a router or a route."""


def _cookie_name(request: Request) -> str:
    """Browsers share cookies among the ports of a host."""
    return f"placescout-{request.headers.get('host', '').rpartition(':')[2].strip(']')}"


def _session(context: Context, until: datetime | str) -> str:
    ends = until if isinstance(until, str) else f"{int(until.timestamp()):012}"
    key = str(context.options.admin_token).encode()
    return f"{ends}.{hmac.new(key, f'session until {ends}'.encode(), hashlib.sha256).hexdigest()}"


def _has_session(context: Context, request: Request) -> bool:
    cookie = request.cookies.get(_cookie_name(request), "")
    ends = cookie.partition(".")[0]
    return _same(cookie, _session(context, ends)) and int(ends) > context.clock().timestamp()


def _comes_from_own_page(context: Context, request: Request) -> bool:
    """SameSite alone would trust every other port of this host."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin", "").partition("://")[2]
    return origin == urlsplit(context.link(request, "")).netloc


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode())
