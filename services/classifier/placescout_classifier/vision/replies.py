"""Reads Azure Vision's replies, and tells whose fault a refusal is."""

import re
from contextlib import suppress

from pydantic import AliasPath, BaseModel, Field, ValidationError

from placescout_classifier.labelling import PictureRefused, QuotaSpent
from placescout_common.answer import Answer
from placescout_common.errors import BadInput, Outage
from placescout_common.printable import one_line

USUAL_WAIT_SECONDS = 60
PICTURES_FAULT = ("InvalidImage", "NotSupportedImage")
_WAIT = re.compile(r"retry after (\d{1,8}) second", re.IGNORECASE)


class Throttled(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class _Tag(BaseModel):
    name: str
    confidence: float = Field(ge=0, le=1)


class _Analysis(BaseModel):
    tags: list[_Tag] = Field(validation_alias=AliasPath("tagsResult", "values"))


class _Refusal(BaseModel):
    message: str = Field("", validation_alias=AliasPath("error", "message"))
    cause: str = Field("", validation_alias=AliasPath("error", "innererror", "code"))


def read_tags(body: bytes) -> dict[str, float]:
    try:
        return {
            tag.name.lower(): tag.confidence for tag in _Analysis.model_validate_json(body).tags
        }
    except ValidationError:
        raise BadInput(
            "The reply is not that of Azure Vision. Check AZURE_VISION_ENDPOINT."
        ) from None


def read_refusal(answer: Answer, key: str) -> Exception:
    status, refusal = answer.status, _Refusal()
    with suppress(ValidationError):  # A gateway may answer with a page.
        refusal = _Refusal.model_validate_json(answer.body)
    message = one_line(refusal.message.replace(key, "[secret]"))[:300]
    said = f"Azure Vision answers HTTP {status}{message and ': '}{message.rstrip('.')}."
    if status == 429:
        named = _WAIT.search(message)
        return Throttled(answer.retry_after or (int(named[1]) if named else USUAL_WAIT_SECONDS))
    if status >= 500 or status == 408:
        return Outage(said)
    if status == 403 and "quota" in message.lower():
        return QuotaSpent(f"{said} Wait for it, or set PLACESCOUT_CLASSIFIER=local.")
    if status == 400 and refusal.cause.startswith(PICTURES_FAULT):
        return PictureRefused(said)
    return BadInput(f"{said} Check AZURE_VISION_KEY and AZURE_VISION_ENDPOINT.")
