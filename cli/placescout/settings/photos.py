"""How photos are classified."""

from pydantic import BaseModel, Field

from placescout.settings.kinds import Folder


class PhotoSettings(BaseModel):
    concurrency: int = Field(5, alias="CLASSIFIER_MAX_CONCURRENCY", ge=1, le=100)
    model_dir: Folder | None = Field(None, alias="PLACESCOUT_MODEL_DIR")
