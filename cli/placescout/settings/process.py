"""How a process is watched."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from placescout.settings.kinds import Lower


class ProcessSettings(BaseModel):
    metrics_host: str = Field("127.0.0.1", alias="PLACESCOUT_METRICS_HOST")
    metrics_port: int | None = Field(None, alias="PLACESCOUT_METRICS_PORT", ge=0, le=65535)
    log_level: Annotated[Literal["debug", "info", "warning", "error"] | None, Lower] = Field(
        None, alias="PLACESCOUT_LOG_LEVEL"
    )
    log_format: Annotated[Literal["json", "text"] | None, Lower] = Field(
        None, alias="PLACESCOUT_LOG_FORMAT"
    )
