"""Turns errors into replies. Bad input is a 422 that names the parameter."""

from collections.abc import Callable

import structlog
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from placescout_common.errors import BadInput, BadParameter, Failure

UNAVAILABLE = "This cannot be answered now. The server's log says why."

log = structlog.get_logger()


class Problem(BaseModel):
    detail: str


def handle_problems(app: FastAPI, is_operator: Callable[[Request], bool]) -> None:
    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        # The input is left out: it need not be valid JSON, and may be a token in the wrong place.
        causes = [
            _cause(cause["loc"], cause["msg"].removeprefix("Value error, "), cause["type"])
            for cause in error.errors()
        ]
        return JSONResponse({"detail": causes}, 422)

    @app.exception_handler(Failure)
    async def failed(request: Request, error: Failure) -> JSONResponse:
        if isinstance(error, BadInput):
            where = ["query", error.parameter] if isinstance(error, BadParameter) else []
            return JSONResponse({"detail": [_cause(where, str(error), "value_error")]}, 422)
        log.warning("api.unavailable", path=request.url.path, cause=str(error))
        # The cause names folders and hosts.
        return JSONResponse({"detail": str(error) if is_operator(request) else UNAVAILABLE}, 503)


def _cause(where: list[str], message: str, kind: str) -> dict[str, object]:
    return {"loc": where, "msg": message, "type": kind}
