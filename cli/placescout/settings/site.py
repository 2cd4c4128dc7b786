"""Where the API and the site are served, and who may operate them."""

from pydantic import BaseModel


class SiteSettings(BaseModel):
    pass
