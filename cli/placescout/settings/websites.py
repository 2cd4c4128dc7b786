"""How shops' own sites are crawled."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from placescout.settings.kinds import Words

HOST = re.compile(
    r"([\w.-]+|\[[0-9a-f:.]+\])(:[1-5]?\d{1,4}|:6[0-4]\d{3}|:65[0-5]\d\d)?|[0-9a-f:]+"
)


def _lowered(words: list[str]) -> list[str]:
    return [word.strip().lower() for word in words]


def _hosts(words: list[str]) -> list[str]:
    if not all(map(HOST.fullmatch, _lowered(words))):
        raise ValueError("give hosts as `shop.lan` or `127.0.0.1:8080`, with commas between them")
    return _lowered(words)


Hosts = Annotated[Words, AfterValidator(_hosts)]


class WebsiteSettings(BaseModel):
    user_agent: str = Field("placescout/0.1", alias="CRAWLER_HTTP_USER_AGENT", pattern=r"^[ -~]+$")
    allowed_hosts: Hosts = Field([], alias="PLACESCOUT_ALLOW_HOSTS")
    blocked_hosts: Hosts = Field([], alias="PLACESCOUT_BLOCK_HOSTS")
    blocked_media_types: Annotated[Words, AfterValidator(_lowered)] = Field(
        [], alias="PLACESCOUT_BLOCK_MEDIA_TYPES"
    )
    sites_at_once: int = Field(32, alias="PLACESCOUT_WEBSITES_CONCURRENCY", ge=1, le=200)
    site_delay: float = Field(0.5, alias="PLACESCOUT_WEBSITES_DELAY_SECONDS", ge=0, le=30)
    site_timeout: float = Field(20, alias="PLACESCOUT_WEBSITES_TIMEOUT_SECONDS", gt=0, le=60)
    site_interval: float | None = Field(
        None, alias="PLACESCOUT_WEBSITES_INTERVAL_HOURS", ge=1, le=24 * 365
    )
    pages_per_site: int = Field(12, alias="PLACESCOUT_PAGES_PER_SITE", ge=1, le=30)
    photos_per_site: int = Field(4, alias="PLACESCOUT_PHOTOS_PER_SITE", ge=0, le=10)
    document_bytes: int = Field(
        20_000_000, alias="PLACESCOUT_MAX_DOCUMENT_BYTES", ge=1000, le=50_000_000
    )
    requests_per_day: int = Field(200_000, alias="PLACESCOUT_WEBSITES_DAILY_REQUESTS", ge=1)
    requests_per_host: int = Field(2000, alias="PLACESCOUT_HOST_DAILY_REQUESTS", ge=1)
