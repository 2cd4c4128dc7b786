"""How passages are searched."""

from pydantic import BaseModel


class SearchSettings(BaseModel):
    pass
