"""What an operator may ask of a run, and the code of each way to get it wrong."""

from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import to_json

from placescout_common.errors import BadInput
from placescout_common.web.guard import web_url
from placescout_common.web.problems import NotRead

MOST_ORIGINS = 50
MOST_BYTES = 1_000_000
"""Of all origins together, with their inline content, so that a run fits into a document."""
LARGEST_DOCUMENT = 50_000_000


class InvalidRun(BadInput):
    def __init__(self, code: str, message: str, where: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.code, self.where = code, where


def _address(text: str) -> str:
    try:
        return str(web_url(text))
    except NotRead as error:
        raise ValueError(str(error)) from None


def _tags(value: object) -> object:
    tags = value.split(",") if isinstance(value, str) else value
    if isinstance(tags, list) and all(isinstance(tag, str) for tag in tags):
        return list(dict.fromkeys(filter(None, map(str.strip, tags))))
    return tags


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Give a number of bytes.")
    return value


def _media_type(text: str) -> str:
    return text.partition(";")[0].strip().lower()


Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Label = Annotated[str, Field(max_length=200)]
Bytes = Annotated[int, Field(gt=0, le=LARGEST_DOCUMENT), BeforeValidator(_no_boolean)]


class Part(BaseModel):
    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _trimmed(cls, given: Any) -> Any:
        """A field that is null or blank, as a form sends it, is one that was not given."""
        if not isinstance(given, dict):
            return given
        values = {k: v.strip() if isinstance(v, str) else v for k, v in given.items()}
        return {key: value for key, value in values.items() if value not in (None, "")}


class Limits(Part):
    max_document_bytes: Bytes | None = None


class Snapshot(Part):
    enabled: bool = True
    label: Label | None = None


def _snapshot(value: object) -> object:
    return value if isinstance(value, dict) else {"enabled": value}


class Options(Part):
    """In a request they are the defaults, which each origin may override."""

    origin_url: Annotated[str, AfterValidator(_address)] | None = None
    place_id: Label | None = Field(None, description="By default, the shop whose site it is.")
    mode: Annotated[Literal["live", "manual"], Lower] = "live"
    fetch: bool | None = Field(None, description="By default true, unless there is `content`.")
    content: str | None = Field(None, max_length=MOST_BYTES)
    content_type: (
        Annotated[Label, Field(pattern=r"^[\w.+-]+/[\w.+-]+ *(;.*)?$"), AfterValidator(_media_type)]
        | None
    ) = Field(None, description="In place of what the host says. For `content`: text/html.")
    provider: Label | None = None
    document_id: Label | None = None
    title: Label | None = None
    language: (
        Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}$")] | None
    ) = None
    tags: Annotated[list[Label], Field(max_length=20), BeforeValidator(_tags)] = []
    collection_id: UUID | None = None
    workflow_id: Label | None = None
    limits: Limits = Limits()
    max_document_bytes: Bytes | None = Field(None, description="Short for the one in `limits`.")
    snapshot: Annotated[Snapshot, BeforeValidator(_snapshot)] = Snapshot(enabled=False)
    review: Annotated[Literal["required", "approved", "rejected"], Lower] | None = None
    dry_run: bool = False
    shadow_mode: bool = False
    force_retire: bool = False
    recompute_delta: bool = False

    @model_validator(mode="after")
    def _one_limit(self) -> Self:
        if limit := self.limits.max_document_bytes or self.max_document_bytes:
            self.max_document_bytes, self.limits = limit, Limits(max_document_bytes=limit)
        return self

    @property
    def stores_nothing(self) -> bool:
        return self.dry_run or self.shadow_mode


class RunRequest(Options):
    origins: list[
        Annotated[
            Options, BeforeValidator(lambda v: {"origin_url": v} if isinstance(v, str) else v)
        ]
    ] = Field([], max_length=MOST_ORIGINS)


def origins_of(body: object) -> list[Options]:
    """Each origin with the defaults copied in. Raises `InvalidRun`."""
    try:
        request = RunRequest.model_validate(body)
    except ValidationError as error:
        raise _first_fault(error) from None
    defaults = {name: getattr(request, name) for name in Options.model_fields}
    listed = [(("origins", index), origin) for index, origin in enumerate(request.origins)]
    if request.origin_url and request.origin_url not in (o.origin_url for o in request.origins):
        listed.insert(0, ((), Options(origin_url=request.origin_url)))  # type: ignore[arg-type]
    if not listed:
        raise InvalidRun("missing_origins", "Give `origin_url`, or `origins` with at least one.")
    origins, size = [], 0
    for where, own in listed:
        if own.origin_url is None:
            raise InvalidRun("invalid_origin_url", "Each origin needs one.", (*where, "origin_url"))
        given = {name: getattr(own, name) for name in own.model_fields_set}
        origins.append(_checked(Options.model_construct(**defaults | given), where))
        if (size := size + len(to_json(origins[-1]))) > MOST_BYTES:
            message = f"A run may have {MOST_BYTES:,} bytes, its inline content included."
            raise InvalidRun("invalid_content", message, (*where, "content"))
    return origins


def _checked(origin: Options, where: tuple[str | int, ...]) -> Options:
    has_content = origin.content is not None
    if origin.mode == "manual" and (origin.fetch or not (has_content or origin.fetch is False)):
        message = "Manual mode takes inline `content` and `fetch: false`."
        raise InvalidRun("invalid_manual_mode", message, (*where, "mode"))
    if origin.fetch is False and not has_content:
        code = "content_required_when_fetch_disabled"
        raise InvalidRun(code, "Give `content`, or leave `fetch` out.", (*where, "content"))
    if origin.fetch and has_content:
        message = "Give `content` or `fetch: true`, not both."
        raise InvalidRun("invalid_content", message, (*where, "content"))
    origin.fetch = not has_content
    return origin


def _first_fault(error: ValidationError) -> InvalidRun:
    fault = error.errors()[0]
    names = [part for part in fault["loc"] if isinstance(part, str)] or ["request"]
    name = {"label": "snapshot_label", "enabled": "snapshot"}.get(names[-1], names[-1])
    return InvalidRun(f"invalid_{name}", fault["msg"].removeprefix("Value error, "), fault["loc"])
