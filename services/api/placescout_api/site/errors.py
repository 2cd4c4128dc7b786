"""Answers a browser's errors with a page. Those of the API stay JSON."""

from collections.abc import Awaitable, Callable
from typing import Any, cast

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException

from placescout_api.access import SAFE_METHODS
from placescout_api.guard import SIGN_IN
from placescout_api.site.visit import Visit, see
from placescout_common.errors import BadInput, Failure

Handler = Callable[[Request, Any], Awaitable[Response]]

log = structlog.get_logger()


def refuse(request: Request, error: HTTPException) -> Response:
    """For the guard, which stands in front of the app's error handlers."""
    if _is_for_api(request):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    if error.status_code == 421:
        # A page would tell the site's title to whoever has pointed that name here.
        return PlainTextResponse(error.detail, 421)
    return error_page(request, error)


def show_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, Failure):
        app.add_exception_handler(kind, _page_or(cast(Handler, app.exception_handlers[kind])))


def _page_or(as_json: Handler) -> Handler:
    async def handle(request: Request, error: Exception) -> Response:
        if _is_for_api(request):
            return await as_json(request, error)
        return error_page(request, error)

    return handle


def _is_for_api(request: Request) -> bool:
    path: str = request.scope["path"]
    return path.split("/")[1:2] == ["api"]


def error_page(request: Request, error: Exception) -> Response:
    """It reads no store, as a store may be what has failed."""
    visit, status, cause = Visit(request), 422, None
    if isinstance(error, HTTPException):
        status = error.status_code
    elif isinstance(error, BadInput):
        cause = str(error)
    elif isinstance(error, Failure):
        log.warning("site.unavailable", path=request.url.path, cause=str(error))
        status, cause = 503, str(error) if visit.is_operator else None
    if status == 401 and request.method not in SAFE_METHODS:
        return see(SIGN_IN)
    if status == 401 or (status == 403 and visit.context.options.admin_token is None):
        response = visit.page("admin/sign_in.html", status, is_wrong=False)
    else:
        kind = status if visit.say.knows(f"error.{status}.title") else 422
        response = visit.page("error.html", status, kind=kind, cause=cause)
    response.headers.update(getattr(error, "headers", None) or {})
    return response
