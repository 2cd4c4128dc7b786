"""Serves styles, scripts and Leaflet under a path that changes whenever one of them does."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles

OWN = Path(__file__).with_name("static")
LEAFLET = Path(str(files("xstatic.pkg.leaflet"))) / "data"


class _Immutable(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


@cache
def static_root() -> str:
    digest = hashlib.sha256()
    for path in [*sorted(OWN.rglob("*.*")), LEAFLET / "leaflet.js"]:
        digest.update(path.read_bytes())
    return f"/static/{digest.hexdigest()[:12]}"


def mount_assets(app: FastAPI) -> None:
    app.mount(f"{static_root()}/leaflet", _Immutable(directory=LEAFLET))
    app.mount(static_root(), _Immutable(directory=OWN))
