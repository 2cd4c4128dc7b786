"""How photos are classified."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from placescout.settings.kinds import Folder, Key, Lower, Origin


class PhotoSettings(BaseModel):
    concurrency: int = Field(5, alias="CLASSIFIER_MAX_CONCURRENCY", ge=1, le=100)
    classifier: Annotated[Literal["local", "azure-vision"], Lower] = Field(
        "local", alias="PLACESCOUT_CLASSIFIER"
    )
    classes_file: Annotated[Path, AfterValidator(Path.expanduser)] | None = Field(
        None, alias="PLACESCOUT_CLASSES"
    )
    model_dir: Folder | None = Field(None, alias="PLACESCOUT_MODEL_DIR")

    vision_url: Origin | None = Field(None, alias="AZURE_VISION_ENDPOINT")
    vision_key: Key | None = Field(None, alias="AZURE_VISION_KEY")
    vision_concurrency: int = Field(2, alias="AZURE_VISION_CONCURRENCY", ge=2, le=5)
    vision_per_minute: int = Field(20, alias="AZURE_VISION_QPM", ge=1)
    vision_per_month: int = Field(5000, alias="AZURE_VISION_MONTHLY_CALLS", ge=0)
