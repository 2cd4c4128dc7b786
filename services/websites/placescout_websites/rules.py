"""The operator's limits on what is fetched, how much and how often."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from yarl import URL

from placescout_common.web.fetcher import Limits, too_large
from placescout_common.web.guard import denial, is_within
from placescout_common.web.problems import Problem
from placescout_websites.reading import MEDIA_TYPES
from placescout_websites.scope import PORTALS, host_of


@dataclass(frozen=True)
class Rules:
    user_agent: str
    dish: str
    delay: timedelta
    interval: timedelta | None
    """In place of the one that follows a site's changes."""
    pages: int
    photos: int
    document_bytes: int
    requests_per_day: int
    requests_per_host: int
    blocked_hosts: tuple[str, ...]
    blocked_media_types: tuple[str, ...]

    @cached_property
    def limits(self) -> Limits:
        return Limits(self.document_bytes, MEDIA_TYPES.difference(self.blocked_media_types))

    def check_host(self, url: URL) -> None:
        host = host_of(url)
        if is_within(url.raw_host or "", self.blocked_hosts) or host in self.blocked_hosts:
            raise denial("host_blocked", f"PLACESCOUT_BLOCK_HOSTS names {host}.")
        if PORTALS.search(host):
            raise denial("host_blocked", f"{host} is a portal, and not a shop's own site.")


def check_body(body: bytes, media_type: str, limits: Limits) -> None:
    """For what was not fetched, or came without a type."""
    if len(body) > limits.most_bytes:
        raise too_large(limits.most_bytes)
    if media_type not in (limits.media_types or ()):
        message = f"Documents of type {media_type!r} are not read."
        raise denial("media_type", message, Problem.UNSUPPORTED_MEDIA)
