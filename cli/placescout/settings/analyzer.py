"""How shops are written up."""

from pydantic import BaseModel


class AnalyzerSettings(BaseModel):
    pass
