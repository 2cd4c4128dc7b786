"""How menus are read."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints


class MenuSettings(BaseModel):
    reference_dish: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w")] = Field(
        "Döner", alias="PLACESCOUT_REFERENCE_DISH", max_length=100
    )
