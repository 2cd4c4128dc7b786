"""How Google or its simulator is reached, and what may be spent there."""

from decimal import Decimal

import platformdirs
from pydantic import BaseModel, Field, HttpUrl

from placescout.settings.kinds import Folder, Key, Origin


class GoogleSettings(BaseModel):
    google_key: Key | None = Field(None, alias="GOOGLE_PLACES_API_KEY")
    google_url: Origin = Field(
        HttpUrl("https://places.googleapis.com"), alias="GOOGLE_PLACES_BASE_URL"
    )
    per_minute: int = Field(600, alias="GOOGLE_PLACES_QPM", ge=1)
    per_day: int | None = Field(None, alias="GOOGLE_PLACES_DAILY_QUOTA", ge=1)

    budget: Decimal = Field(Decimal(0), alias="PLACESCOUT_MONTHLY_BUDGET_USD", ge=0, le=10**9)
    free_share: Decimal = Field(Decimal(1), alias="PLACESCOUT_FREE_SHARE", ge=0, le=1)
    ledger_dir: Folder = Field(
        default_factory=lambda: platformdirs.user_data_path("placescout", appauthor=False),
        alias="PLACESCOUT_LEDGER_DIR",
    )

    simulator_url: Origin | None = Field(None, alias="PLACESCOUT_SIMULATOR_URL")
