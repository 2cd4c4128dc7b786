"""How menus are read."""

from pydantic import BaseModel


class MenuSettings(BaseModel):
    pass
