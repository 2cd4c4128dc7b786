"""How shops' own sites are crawled."""

from pydantic import BaseModel


class WebsiteSettings(BaseModel):
    pass
