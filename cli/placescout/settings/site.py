"""Where the API and the site are served, and who may operate them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from placescout.settings.kinds import Key, Origin

OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


def _tile_url(url: str) -> str | None:
    if url.strip().lower() == "none":
        return None
    is_template = all(part in url for part in ("{z}", "{x}", "y}"))
    if not is_template or not re.fullmatch(r"https?://(\{s\}\.)?[\w.:-]+/[!-~]+", url, re.ASCII):
        raise ValueError(f"give `none`, or a template such as {OSM_TILES}")
    return url


class SiteSettings(BaseModel):
    host: str = Field("127.0.0.1", alias="PLACESCOUT_HOST")
    port: int | None = Field(None, alias="PLACESCOUT_PORT", ge=0, le=65535)
    public_url: Origin | None = Field(None, alias="PLACESCOUT_PUBLIC_URL")
    admin_token: Key | None = Field(None, alias="PLACESCOUT_ADMIN_TOKEN")
    title: str | None = Field(None, alias="PLACESCOUT_TITLE", max_length=100)
    legal_url: str | None = Field(None, alias="PLACESCOUT_LEGAL_URL", pattern=r"^(https?://|/)\S+$")
    tile_url: Annotated[str, AfterValidator(_tile_url)] | None = Field(
        OSM_TILES, alias="PLACESCOUT_TILE_URL"
    )
    tile_credit: str = Field("© OpenStreetMap contributors", alias="PLACESCOUT_TILE_CREDIT")
