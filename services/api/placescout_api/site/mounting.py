"""Adds the site to the API's app."""

from fastapi import FastAPI

from placescout_api.site.assets import mount_assets
from placescout_api.site.errors import show_errors
from placescout_api.site.pages import (
    addresses,
    admin,
    changes,
    coverage,
    lists,
    photos,
    places,
    prompt,
    runs,
    search,
    session,
    statistics,
)


def mount_site(app: FastAPI) -> None:
    """Call it last, as it goes in front of the app's error handlers."""
    for page in (
        places,
        search,
        runs,
        changes,
        statistics,
        session,
        admin,
        photos,
        lists,
        addresses,
        coverage,
        prompt,
    ):
        app.include_router(page.router, include_in_schema=False)
    mount_assets(app)
    show_errors(app)
