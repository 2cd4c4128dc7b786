"""Puts the routes together."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware

from placescout_api.access import refusal
from placescout_api.context import Context
from placescout_api.guard import Guard
from placescout_api.problems import handle_problems
from placescout_api.routes import (
    changes,
    directory,
    exports,
    lists,
    operator,
    places,
    prompts,
    runs,
    search,
    statistics,
)
from placescout_api.site.errors import refuse
from placescout_api.site.mounting import mount_site


def create_app(context: Context) -> FastAPI:
    # FastAPI's own doc pages load unpinned scripts from elsewhere.
    app = FastAPI(title="placescout", version=version("placescout"), docs_url=None, redoc_url=None)
    app.state.context = context
    handle_problems(app, lambda request: refusal(context, request) is None)
    app.include_router(places.router)
    app.include_router(search.router)
    app.include_router(changes.router)
    app.include_router(statistics.router)
    app.include_router(exports.router)
    app.include_router(directory.router)
    app.include_router(operator.router)
    app.include_router(lists.router)
    app.include_router(runs.router)
    app.include_router(prompts.public)
    app.include_router(prompts.router)
    app.add_middleware(GZipMiddleware, minimum_size=2000, compresslevel=1)
    app.add_middleware(Guard, context=context, refuse=refuse)
    mount_site(app)
    return app
