"""Azure AI Vision's tagging on loopback. It sees nothing, and gives the tags that it is told to."""

import asyncio
import io
import math
import random
from collections import Counter, deque
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from aiohttp import web

from placescout_simulator.server import Server

if TYPE_CHECKING:
    from PIL.Image import Image

DEFAULT_KEY = "simulator-key"
API_VERSIONS = ("2023-10-01", "2024-02-01")
MAX_BYTES = 20 * 2**20
SIDES = range(51, 16_000)
MINUTE = timedelta(minutes=1)
_SCENES = (
    {"food": 0.99, "fast food": 0.93, "sandwich": 0.88, "indoor": 0.71},
    {"food": 0.98, "dish": 0.95, "plate": 0.9, "table": 0.74, "person": 0.55},
    {"building": 0.97, "outdoor": 0.96, "storefront": 0.85, "text": 0.8},
    {"indoor": 0.98, "furniture": 0.95, "chair": 0.92, "restaurant": 0.87},
    {"text": 0.99, "menu": 0.95, "font": 0.8, "food": 0.6},
    {"person": 0.99, "human face": 0.98, "smile": 0.9, "clothing": 0.89},
)


def made_up_tags(image: "Image") -> Mapping[str, float]:
    """Those of some scene, and always the same for one picture."""
    return random.Random(image.resize((4, 4)).tobytes()).choice(_SCENES)


class VisionSimulator(Server):
    """Its attributes may be changed while it runs. The free tier has 20 calls a minute."""

    def __init__(
        self,
        key: str = DEFAULT_KEY,
        *,
        tags_of: Callable[["Image"], Mapping[str, float] | None] = made_up_tags,
        per_minute: int | None = None,
        quota: int | None = None,
        clock: Callable[[], datetime] | None = None,
        host: str = "127.0.0.1",
        port: int = 0,
    ) -> None:
        application = web.Application(client_max_size=MAX_BYTES)
        application.router.add_post("/computervision/imageanalysis:analyze", self._handle)
        super().__init__(application, host, port, clock)
        self.key, self.tags_of, self.per_minute, self.quota = key, tags_of, per_minute, quota
        self.failing_with: int | None = None
        """A status that every request gets."""
        self.replies: Counter[int] = Counter()
        """By status. Those with 200 are the bill."""
        self.most_at_once = 0
        self._at_once = 0
        self._admitted: deque[datetime] = deque()
        self._clock = clock or (lambda: datetime.now(UTC))

    async def _handle(self, request: web.Request) -> web.Response:
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            body = await request.read()
            if (response := self._refusal(request)) is None:
                response = await asyncio.to_thread(self._analysis, body)
        finally:
            self._at_once -= 1
        self.replies[response.status] += 1
        return response

    def _refusal(self, request: web.Request) -> web.Response | None:
        if self.failing_with:
            return _error(self.failing_with, "The simulator was told to fail.")
        if request.headers.get("Ocp-Apim-Subscription-Key") != self.key:
            return _error(401, "Access denied due to invalid subscription key.")
        if request.query.get("api-version") not in API_VERSIONS:
            return _error(404, "Resource not found")
        if self.quota is not None and self.replies[200] + self._at_once > self.quota:
            return _error(403, "Out of call volume quota.")
        now = self._clock()
        while self._admitted and self._admitted[0] <= now - MINUTE:
            self._admitted.popleft()
        if self.per_minute and len(self._admitted) >= self.per_minute:
            seconds = math.ceil((self._admitted[0] + MINUTE - now).total_seconds())
            response = _error(429, f"Rate limit exceeded. Please retry after {seconds} seconds.")
            response.headers["Retry-After"] = str(seconds)
            return response
        self._admitted.append(now)
        if request.query.get("features") != "tags":
            return _error(400, "The simulator knows only tags.", "NotSupportedVisualFeature")
        if request.content_type != "application/octet-stream":
            return _error(415, "The simulator takes only a picture's bytes.")
        return None

    def _analysis(self, body: bytes) -> web.Response:
        # Imported here so that a run without photos does not load the imaging library.
        from PIL import Image

        try:
            image = Image.open(io.BytesIO(body)).convert("RGB")
        except OSError:
            return _error(400, "The image is not valid.", "InvalidImageFormat")
        if image.width not in SIDES or image.height not in SIDES:
            return _error(400, "The image is too small or too large.", "InvalidImageSize")
        if (seen := self.tags_of(image)) is None:
            return _error(400, "The image is not supported.", "NotSupportedImage")
        tags = [{"name": name, "confidence": sure} for name, sure in seen.items()]
        return web.json_response(
            {
                "modelVersion": "2023-10-01",
                "metadata": {"width": image.width, "height": image.height},
                "tagsResult": {"values": tags},
            }
        )


def _error(status: int, message: str, cause: str | None = None) -> web.Response:
    error: dict[str, object] = {"code": str(status), "message": message}
    if cause:
        error |= {"code": "InvalidRequest", "innererror": {"code": cause}}
    return web.json_response({"error": error}, status=status)
