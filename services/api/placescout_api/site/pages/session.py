"""Signing in with the admin token, and out again."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from placescout_api.access import OPERATOR_ONLY, is_token, sign_in, sign_out
from placescout_api.guard import SIGN_IN
from placescout_api.site.visit import Visit, Visiting, see

router = APIRouter()


@router.get(SIGN_IN)
async def follow_link(visit: Visiting, token: str | None = None) -> Response:
    if token is not None:
        return _try(visit, token)
    return see("/admin") if visit.is_operator else visit.page("admin/sign_in.html", is_wrong=False)


@router.post(SIGN_IN)
async def send_form(visit: Visiting, token: Annotated[str, Form()] = "") -> Response:
    return _try(visit, token)


@router.post("/admin/sign-out", **OPERATOR_ONLY)
async def leave(request: Request) -> Response:
    response = see("/")
    sign_out(request, response)
    return response


def _try(visit: Visit, token: str) -> Response:
    if not is_token(visit.context, token.strip()):
        return visit.page("admin/sign_in.html", 403, is_wrong=True)
    response = see("/admin")
    sign_in(visit.context, visit.request, response)
    return response
