"""Where places come from, and how each source is credited."""

from typing import NamedTuple

GOOGLE = "google"
OSM = "osm"
LIST = "list"
SIMULATOR = "simulator"


class Credit(NamedTuple):
    text: str
    url: str | None = None


CREDITS = {
    GOOGLE: Credit("Google Maps", "https://maps.google.com/help/terms_maps/"),
    OSM: Credit("© OpenStreetMap contributors, ODbL", "https://www.openstreetmap.org/copyright"),
    LIST: Credit("The operator's own list"),
    SIMULATOR: Credit("Simulated data"),
}
