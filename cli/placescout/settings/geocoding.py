"""How addresses get their coordinates."""

from pydantic import BaseModel


class GeocodingSettings(BaseModel):
    pass
