"""How addresses get their coordinates."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from placescout.settings.kinds import Lower, Origin


class GeocodingSettings(BaseModel):
    # Choosing `nominatim` without a URL accepts the policy of its public server:
    # https://operations.osmfoundation.org/policies/nominatim/
    geocoder: Annotated[Literal["none", "photon", "nominatim", "google"], Lower] = Field(
        "none", alias="PLACESCOUT_GEOCODER"
    )
    geocoder_url: Origin | None = Field(None, alias="PLACESCOUT_GEOCODER_URL")
    geocoder_per_minute: float | None = Field(None, alias="PLACESCOUT_GEOCODER_QPM", ge=1)
