"""Reads what a chat endpoint answers: a write-up, or whose fault it is that there is none."""

import re
from contextlib import suppress
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, NonNegativeInt, ValidationError
from pydantic_core import from_json

from placescout_common.analysis import WriteUp
from placescout_common.answer import Answer
from placescout_common.errors import BadInput, Outage, Paused
from placescout_common.printable import one_line

MAX_TEXT, MAX_HIGHLIGHT, MAX_HIGHLIGHTS = 800, 200, 6
SHORTEST_KEY = 8
"""Local servers are given keys such as `none`, which a text may well hold."""
GATEWAY_TIMEOUTS = (504, 524)
"""The model behind the gateway may have finished, and billed."""
PASSING_STATUSES = (408, 409, 429)
SHOPS_FAULT = re.compile(
    "content.?(filter|policy)|context.?(length|size|window)|invalid_prompt", re.IGNORECASE
)
OUT_OF_TOKENS = b"model output limit was reached"
"""OpenAI answers so, with a 400, when a model has spent the whole limit on reasoning."""
CANNOT_SEE = "image input is not supported"
"""llama.cpp and Ollama answer so, with a 500, when the model takes no pictures."""
CUT_OFF = "The reply was cut off at PLACESCOUT_LLM_MAX_TOKENS."


class Rejected(Exception):
    """The reply is of no use. The message is for the operator, and for the model's next try."""


class Unfit(Rejected):
    """The endpoint does not take this shop's request, and would not take it again."""


class Lost(Outage):
    """The call may have been billed, and no reply came of it."""


class NoCredit(Paused):
    pass


class RenamedLimit(BadInput):
    """The model wants `max_completion_tokens`."""


class Tokens(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Tokens | None = None


_Line = Annotated[str, AfterValidator(one_line)]


class _Written(BaseModel):
    summary: Annotated[_Line, Field(min_length=1, max_length=MAX_TEXT)]
    highlights: list[Annotated[_Line, Field(max_length=MAX_HIGHLIGHT)]]
    photos: Annotated[_Line, Field(max_length=MAX_TEXT)] | None = None


def read_completion(body: bytes) -> Completion:
    try:
        return Completion.model_validate_json(body)
    except ValidationError:
        raise Lost(
            "The endpoint's answer is no chat completion. Check PLACESCOUT_LLM_BASE_URL."
        ) from None


def read_write_up(completion: Completion, key: str | None) -> WriteUp:
    choice = completion.choices[0]
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise Rejected(f"The model refused. {_said(choice.message.refusal or '', key)}".strip())
    if choice.finish_reason == "length":
        raise Rejected(CUT_OFF)
    # Local models put their JSON in a code fence, or behind their thoughts.
    content = (choice.message.content or "").rpartition("</think>")[2]
    content = content[content.find("{") : content.rfind("}") + 1]
    try:
        written = _Written.model_validate_json(_masked(content, key))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
        raise Rejected(f"The reply is not the JSON that was asked for ({cause}).") from None
    return WriteUp(
        summary=written.summary,
        highlights=list(dict.fromkeys(filter(None, written.highlights)))[:MAX_HIGHLIGHTS],
        photo_description=written.photos or None,
    )


def may_be_billed(answer: Answer) -> bool:
    return answer.status in (200, *GATEWAY_TIMEOUTS) or OUT_OF_TOKENS in answer.body


def read_refusal(status: int, body: bytes, key: str | None) -> Exception:
    if status in (401, 403):  # These replies quote a part of the key.
        return BadInput(f"The endpoint refuses the key ({status}). Check PLACESCOUT_LLM_API_KEY.")
    text = body.decode(errors="replace")
    said = f"The endpoint answers {status}: {_said(_message_in(text), key) or 'nothing'}"
    if status == 402 or "insufficient_quota" in text:
        return NoCredit(f"The account has no credit left. {said}")
    if OUT_OF_TOKENS in body:
        return Rejected(CUT_OFF)
    if status in GATEWAY_TIMEOUTS:
        return Lost(said)
    if (status >= 500 or status in PASSING_STATUSES) and CANNOT_SEE not in text:
        return Outage(said)
    if status == 413 or SHOPS_FAULT.search(text):
        return Unfit(said)
    if "max_completion_tokens" in text:
        return RenamedLimit(said)
    return BadInput(
        f"{said} Check PLACESCOUT_LLM_BASE_URL and PLACESCOUT_LLM_MODEL, and that "
        "PLACESCOUT_LLM_PHOTOS is 0 for a model that cannot see."
    )


def _message_in(text: str) -> str:
    with suppress(ValueError, TypeError, KeyError):
        error = from_json(text)["error"]
        return str(error if isinstance(error, str) else error["message"])
    return text


def _said(text: str, key: str | None) -> str:
    return one_line(_masked(text, key)[:300])


def _masked(text: str, key: str | None) -> str:
    return text.replace(key, "[secret]") if key and len(key) >= SHORTEST_KEY else text
