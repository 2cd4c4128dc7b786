"""An OpenAI-compatible chat endpoint on loopback. It repeats the facts that a request lists."""

import asyncio
import json
import re
import time
from collections import Counter, deque
from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from aiohttp import web

from placescout_simulator.server import Server

DEFAULT_KEY = "simulator-key"
MAX_BYTES = 20 * 2**20
TOKENS_A_PHOTO = 255
Mishap = (
    Literal["refuse", "cut off", "lie", "see", "fence", "babble"]
    | Literal["filter", "flag", "overthink", "no projector", "no credit"]
    | int
)
"""What goes wrong with one reply. A number is a status to fail with."""
_ERRORS = {
    "filter": (400, "The prompt was filtered.", "content_filter"),
    "flag": (400, "Invalid prompt: it may violate our usage policy.", "invalid_prompt"),
    "overthink": (400, "Could not finish: max_tokens or model output limit was reached.", ""),
    "no projector": (500, "image input is not supported - hint: provide the mmproj", ""),
    "no credit": (429, "You exceeded your current quota.", "insufficient_quota"),
}

_FACT = re.compile(r'^([^:\n"]{1,40}): *(["\[].*["\]]) *$', re.MULTILINE)
_PHOTO = re.compile(r"data:image/(jpeg|png|webp);base64,[A-Za-z0-9+/]+=*")
_SENTENCES = {
    "de": {
        "Name": "{} steht in diesem Verzeichnis.",
        "Adresse": "Die Adresse ist {}.",
        "Bewertung": "Gäste vergeben {}.",
    },
    "en": {
        "Name": "{} is listed in this directory.",
        "Address": "Its address is {}.",
        "Rating": "Guests give it {}.",
    },
}
_SEEN = {
    "de": "Der Simulator erkennt nichts; erhaltene Fotos: {}.",
    "en": "The simulator sees nothing; photos received: {}.",
}
_NOTHING = {"de": "Ein Laden.", "en": "A shop."}


class ChatSimulator(Server):
    """Its attributes may be changed while it runs. `/openai/v1` wants Azure's `api-key`."""

    def __init__(
        self,
        key: str = DEFAULT_KEY,
        *,
        latency: float = 0,
        clock: Callable[[], datetime] | None = None,
        host: str = "127.0.0.1",
        port: int = 0,
    ) -> None:
        application = web.Application(client_max_size=MAX_BYTES)
        for base in ("/v1", "/openai/v1"):
            application.router.add_post(f"{base}/chat/completions", self._handle)
        super().__init__(application, host, port, clock)
        self.key, self.latency = key, latency
        self.sees = True
        self.reasons = False
        """Like OpenAI's reasoning models, it then refuses `max_tokens` and a temperature."""
        self.script: deque[Mishap | None] = deque()
        """For the next requests, one each."""
        self.always: Mishap | None = None
        self.wait_headers = {"Retry-After": "1"}
        """Sent with a 429 or a 503."""
        self.gate = asyncio.Event()
        """Cleared, it holds every reply back."""
        self.gate.set()
        self.arrived = asyncio.Event()
        self.requests: deque[dict[str, Any]] = deque(maxlen=20)
        self.replies: Counter[int] = Counter()
        """By status. Those with 200 are the bill."""
        self.most_at_once = self._at_once = 0
        self.first_request_at = self.last_reply_at = 0.0

    @property
    def base_url(self) -> str:
        return f"{self.url}/v1"

    async def _handle(self, request: web.Request) -> web.Response:
        self.first_request_at = self.first_request_at or time.monotonic()
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            response = await self._answer(request)
        finally:
            self._at_once -= 1
        self.replies[response.status] += 1
        self.last_reply_at = time.monotonic()
        return response

    async def _answer(self, request: web.Request) -> web.Response:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        key = request.headers.get("api-key") if request.path.startswith("/openai/") else bearer
        if key != self.key:
            return _error(401, f"Incorrect API key provided: {key}.", "invalid_api_key")
        try:
            body = await request.json()
            objection = self._objection(body)
        except (ValueError, KeyError, TypeError, AttributeError):
            objection = "The body is not a chat completion request."
        if objection:
            return _error(400, objection, "invalid_request_error")
        self.requests.append(body)
        self.arrived.set()
        mishap = self.script.popleft() if self.script else self.always
        await asyncio.sleep(self.latency)
        await self.gate.wait()
        if isinstance(mishap, int):
            response = _error(mishap, f"The simulator was told to fail the request of {key}.", "")
            response.headers.update(self.wait_headers if mishap in (429, 503) else {})
            return response
        if mishap in _ERRORS:
            return _error(*_ERRORS[mishap])
        return web.json_response(_completion(body, mishap))

    def _objection(self, body: dict[str, Any]) -> str | None:
        _, photos = _read(body)
        if not (body["model"] and body["messages"]):
            return "A model and a message are needed."
        if self.reasons and "max_tokens" in body:
            return "'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        if self.reasons and body.get("temperature", 1) != 1:
            return "'temperature' supports only the default with this model."
        if photos and not self.sees:
            return "Invalid content type. image_url is only supported by certain models."
        if not all(map(_PHOTO.fullmatch, photos)):
            return "An image must be a data URL of a JPEG, PNG or WebP."
        form = body["response_format"]["json_schema"]
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", form["name"]):
            return "The schema's name is invalid."
        schema = form["schema"]
        is_closed = schema.get("additionalProperties") is False
        if form.get("strict") and not (
            is_closed and {*schema["required"]} == {*schema["properties"]}
        ):
            return "A strict schema must require every property, and allow no others."
        return None


def _read(body: dict[str, Any]) -> tuple[str, list[str]]:
    """All its text, and the addresses of its pictures."""
    parts: list[Any] = [
        part
        for content in (message["content"] for message in body["messages"])
        for part in ([{"type": "text", "text": content}] if isinstance(content, str) else content)
    ]
    text = "\n".join(part["text"] for part in parts if part["type"] == "text")
    return text, [part["image_url"]["url"] for part in parts if part["type"] != "text"]


def _write(text: str, photos: int) -> dict[str, Any]:
    """Lines such as `Label: "value"` become sentences, and the last few others highlights."""
    language = "de" if re.search(r'tag "de\b', text) else "en"
    sentences, highlights = [], []
    for label, literal in _FACT.findall(text):
        try:
            value = json.loads(literal)
        except ValueError:
            continue
        said = value if isinstance(value, str) else ", ".join(map(str, value))
        if sentence := _SENTENCES[language].get(label):
            sentences.append(sentence.format(said))
        elif len(said) <= 80:
            highlights.append(f"{label}: {said}")
    return {
        "summary": " ".join(sentences) or _NOTHING[language],
        "highlights": highlights[-4:],
        "photos": _SEEN[language].format(photos),
    }


def _completion(body: dict[str, Any], mishap: Mishap | None) -> dict[str, Any]:
    text, photos = _read(body)
    written = _write(text, len(photos))
    if mishap in ("lie", "see"):
        written["summary"] += " Only 0,99 € today." if mishap == "lie" else " It looks delicious."
    fields = body["response_format"]["json_schema"]["schema"]["properties"]
    content = json.dumps({name: written.get(name, "") for name in fields}, ensure_ascii=False)
    limit = body.get("max_tokens") or body.get("max_completion_tokens") or len(content)
    is_cut = mishap == "cut off" or len(content) > 4 * limit
    if is_cut:
        content = content[: min(len(content) // 2, 4 * limit)]
    elif mishap in ("fence", "babble"):
        content = f"```json\n{content}\n```" if mishap == "fence" else "Sure! What a fine shop."
    message = {"role": "assistant", "content": content, "refusal": None}
    if mishap == "refuse":
        message |= {"content": None, "refusal": "I cannot help with that."}
    used = len(text) // 4 + TOKENS_A_PHOTO * len(photos), len(content) // 4
    return {
        "id": "chatcmpl-simulated",
        "object": "chat.completion",
        "model": body["model"],
        "choices": [
            {"index": 0, "message": message, "finish_reason": "length" if is_cut else "stop"}
        ],
        "usage": {
            "prompt_tokens": used[0],
            "completion_tokens": used[1],
            "total_tokens": sum(used),
        },
    }


def _error(status: int, message: str, code: str) -> web.Response:
    return web.json_response({"error": {"message": message, "code": code or None}}, status=status)
