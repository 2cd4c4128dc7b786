"""How shops are written up."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, HttpUrl

from placescout.settings.kinds import Key


def _base_url(url: HttpUrl) -> HttpUrl:
    """Addresses are logged and shown, so none may hold a secret."""
    names = {name for name, _ in url.query_params()}
    if url.username or url.password or url.fragment or names - {"api-version"}:
        raise ValueError(
            "give the address without a user name, `#` or any query but `api-version`; "
            "the key belongs in PLACESCOUT_LLM_API_KEY"
        )
    return url


class AnalyzerSettings(BaseModel):
    llm_url: Annotated[HttpUrl, AfterValidator(_base_url)] | None = Field(
        None, alias="PLACESCOUT_LLM_BASE_URL"
    )
    llm_model: str | None = Field(None, alias="PLACESCOUT_LLM_MODEL", max_length=200)
    llm_key: Key | None = Field(None, alias="PLACESCOUT_LLM_API_KEY")
    llm_photos: int = Field(0, alias="PLACESCOUT_LLM_PHOTOS", ge=0, le=8)
    llm_per_month: int = Field(500, alias="PLACESCOUT_LLM_MONTHLY_CALLS", ge=0)
    llm_concurrency: int = Field(4, alias="PLACESCOUT_LLM_CONCURRENCY", ge=1, le=64)
    llm_max_tokens: int = Field(2000, alias="PLACESCOUT_LLM_MAX_TOKENS", ge=16)
    llm_timeout: float = Field(180, alias="PLACESCOUT_LLM_TIMEOUT_SECONDS", gt=0, le=3600)
