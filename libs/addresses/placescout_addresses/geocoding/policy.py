"""How often a geocoder may be asked."""

import ipaddress
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from yarl import URL

Name = Literal["photon", "nominatim", "google"]

PUBLIC_SERVERS: dict[Name, str] = {
    "photon": "https://photon.komoot.io",
    "nominatim": "https://nominatim.openstreetmap.org",
    "google": "https://maps.googleapis.com",
}
NOMINATIM_TERMS = (
    "The public Nominatim has a usage policy, which binds you: "
    "https://operations.osmfoundation.org/policies/nominatim/"
)
PHOTON_TERMS = "The public Photon is for fair use, and throttles more: https://photon.komoot.io"
GOOGLE_TERMS = "Google bills geocoding, and its terms allow keeping coordinates for 30 days."
SHORT_RUN = 1000
"""After this many requests a run is no small one-off job any more, even if someone watches."""
SLOWEST = timedelta(days=1)
SLOWING = 4


@dataclass(frozen=True)
class Policy:
    attended_seconds: float = 0
    unattended_seconds: float = 0
    """Between two requests."""
    is_own: bool = True
    """Asking again costs nobody else anything."""
    terms: str | None = None

    def gap(self, *, attended: bool, sent: int) -> timedelta:
        is_brief = attended and sent < SHORT_RUN
        return timedelta(seconds=self.attended_seconds if is_brief else self.unattended_seconds)

    def wait(self, first: timedelta, failures: int) -> timedelta:
        """How long unattended work waits after so many failures in a row."""
        if self.is_own:
            return first
        return min(SLOWEST, first * int(SLOWING ** min(failures - 1, 5)))


def policy_for(name: Name, url: str, per_minute: float | None = None) -> Policy:
    """`per_minute` can slow a public server down, and never speed it up."""
    host = (URL(url).host or "").rstrip(".")
    asked = 60 / per_minute if per_minute else 0
    if host.endswith((".openstreetmap.org", ".osm.org")):
        return Policy(max(1, asked), max(15, asked), False, NOMINATIM_TERMS)
    if host.endswith(".komoot.io"):
        return Policy(max(1, asked), max(1, asked), False, PHOTON_TERMS)
    is_local = _is_local(host)
    if name == "google":
        gap = asked or (0 if is_local else 0.1)
        return Policy(gap, gap, False, GOOGLE_TERMS)
    gap = asked or (0 if is_local else 1)
    return Policy(gap, gap, is_local)


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".internal", ".localhost"))
