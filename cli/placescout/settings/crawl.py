"""What is crawled, and how often."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, HttpUrl

from placescout.settings.kinds import Lower, Origin, Words

STUTTGART = (9.038, 48.692, 9.315, 48.866)


def _place_types(names: list[str]) -> list[str]:
    """The word `none` stands for no type at all, which clears a remembered filter."""
    types = {"_".join(word.lower().split()) for name in names for word in name.split(",")}
    for name in types:
        if not re.fullmatch(r"[a-z0-9_]+", name):
            raise ValueError(f"{name!r} is not one of Google's place types, such as kebab_shop")
    return sorted(types - {"none"})


PlaceTypes = Annotated[Words, AfterValidator(_place_types)]


class CrawlSettings(BaseModel):
    source: Annotated[Literal["google", "osm"] | None, Lower] = Field(
        None, alias="PLACESCOUT_SOURCE"
    )
    tags: Words = Field([], alias="PLACESCOUT_OSM_TAGS")
    osm_file: Annotated[Path, AfterValidator(Path.expanduser)] | None = Field(
        None, alias="PLACESCOUT_OSM_FILE"
    )
    overpass_url: Origin = Field(
        HttpUrl("https://overpass-api.de/api/interpreter"), alias="PLACESCOUT_OVERPASS_URL"
    )
    region: str | None = Field(None, alias="PLACESCOUT_REGION")
    min_lon: float = Field(STUTTGART[0], alias="PLACE_SEARCH_STUTTGART_MIN_LON")
    min_lat: float = Field(STUTTGART[1], alias="PLACE_SEARCH_STUTTGART_MIN_LAT")
    max_lon: float = Field(STUTTGART[2], alias="PLACE_SEARCH_STUTTGART_MAX_LON")
    max_lat: float = Field(STUTTGART[3], alias="PLACE_SEARCH_STUTTGART_MAX_LAT")
    queries: Words = Field([], alias="PLACESCOUT_QUERY")
    exclude_types: PlaceTypes | None = Field(None, alias="PLACESCOUT_EXCLUDE_TYPES")
    require_types: PlaceTypes | None = Field(None, alias="PLACESCOUT_REQUIRE_TYPES")
    language: str | None = Field(
        None, alias="PLACESCOUT_LANGUAGE", pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,4})?$"
    )
    profile: Annotated[Literal["basic", "contact", "full"] | None, Lower] = Field(
        None, alias="PLACESCOUT_FIELD_PROFILE"
    )
    grid_version: str | None = Field(
        None, alias="PLACE_SEARCH_GRID_VERSION", pattern=r"^[A-Za-z0-9._-]{1,40}$"
    )
    max_level: int | None = Field(None, alias="PLACE_SEARCH_MAX_LEVEL", ge=0, le=60)
    survey_hours: float = Field(6, alias="PLACESCOUT_SURVEY_HOURS", gt=0, le=87_600)
    refresh_days: float = Field(7, alias="PLACESCOUT_REFRESH_DAYS", gt=0, le=3650)
    tick_minutes: float = Field(15, alias="PLACESCOUT_TICK_MINUTES", gt=0, le=30)
    photos_per_shop: int = Field(10, alias="PLACESCOUT_PHOTOS_PER_SHOP", ge=0, le=10)

    @property
    def asks_for_osm(self) -> bool:
        """Tags or an extract imply the source, unless another is named."""
        return self.source == "osm" or (self.source is None and bool(self.tags or self.osm_file))

    @property
    def corners(self) -> tuple[float, float, float, float]:
        return self.min_lon, self.min_lat, self.max_lon, self.max_lat
