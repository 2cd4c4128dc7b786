"""One request for a page: who asks, in which language, and how the answer is rendered."""

import sqlite3
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from placescout_api.access import SAFE_METHODS, refusal
from placescout_api.context import Context
from placescout_api.site import links
from placescout_api.site.assets import static_root
from placescout_api.site.speech import LANGUAGES, Speech, choose_language
from placescout_catalog.read_model.overview import find_sources
from placescout_common.sources import CREDITS, SIMULATOR

LANGUAGE_COOKIE = "placescout-language"
YEAR_SECONDS = 365 * 24 * 3600

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals.update(links=links, url=links.url, CREDITS=CREDITS, LANGUAGES=LANGUAGES)


class Visit:
    def __init__(self, request: Request) -> None:
        self.request, self.params = request, request.query_params
        self.context: Context = request.app.state.context
        self.now = self.context.clock()
        self.is_operator = refusal(self.context, request) is None
        self.sources: list[str] = []
        self.has_pages = False
        """Whether any shop's site has been read, so that there is something to search."""
        self.say = Speech(
            choose_language(
                self.params.get("lang"),
                request.cookies.get(LANGUAGE_COOKIE),
                accepted=request.headers.get("accept-language", ""),
            )
        )

    @property
    def is_simulated(self) -> bool:
        return SIMULATOR in self.sources

    def in_language(self, language: str) -> str:
        """A link to this page. It never repeats the token of a sign-in link."""
        path = "" if self.request.method in SAFE_METHODS else "/admin"
        return links.url(path, self.params.multi_items(), lang=language, token=None)

    def page(self, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
        html = TEMPLATES.get_template(template).render(
            visit=self, t=self.say, static=static_root(), **values
        )
        language = self.say.language
        response = HTMLResponse(html, status, {"Content-Language": language})
        if self.params.get("lang") == language:
            response.set_cookie(LANGUAGE_COOKIE, language, YEAR_SECONDS, httponly=True)
        return response


def see(path: str, /, **params: object) -> RedirectResponse:
    """After a form, so that reloading repeats nothing. `done` names the text that confirms it."""
    return RedirectResponse(links.url(path, **params), 303)


async def _visit(request: Request) -> Visit:
    visit = Visit(request)
    visit.sources, visit.has_pages = await visit.context.readers.ask(_contents)
    return visit


def _contents(db: sqlite3.Connection) -> tuple[list[str], bool]:
    return find_sources(db), bool(db.execute("SELECT 1 FROM pages LIMIT 1").fetchone())


Visiting = Annotated[Visit, Depends(_visit)]
