"""Asks Azure Vision for a picture's tags, within its rate and the month's limit."""

import asyncio
import copy
import io
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

import aiohttp
import stamina
import structlog
from aiolimiter import AsyncLimiter
from PIL import Image

from placescout_classifier.cores import on_a_core
from placescout_classifier.labelling import QuotaSpent
from placescout_classifier.vision.replies import Throttled, read_refusal, read_tags
from placescout_common.clock import NEVER, Clock, is_awaited
from placescout_common.errors import Failure, Outage
from placescout_common.exchange import NoAnswer, exchange, knock
from placescout_common.monthly_cap import MonthlyCap

API_VERSION = "2024-02-01"
PATH = "/computervision/imageanalysis:analyze"
QUERY = {"api-version": API_VERSION, "features": "tags", "language": "en"}
TIMEOUT_SECONDS = 60
MAX_REPLY_BYTES = 1_000_000
LEAST_SIDE, MOST_SIDE = 64, 2048
ATTEMPTS = 3
MOST_WAITS = 5
LONGEST_WAIT = timedelta(minutes=2)
"""Whoever asks for a longer wait means a spent quota, not a rate."""
REFUSAL_TIME = timedelta(minutes=1)
"""For so long a refusal is repeated without asking Azure again."""

log = structlog.get_logger()


@dataclass(frozen=True)
class VisionAccess:
    key: str = field(repr=False)
    origin: str
    per_minute: int
    concurrency: int


class VisionModel:
    name = f"azure-vision-{API_VERSION}"
    side = 600

    def __init__(
        self,
        access: VisionAccess,
        session: aiohttp.ClientSession,
        tags: Iterable[str],
        usage: MonthlyCap,
        clock: Clock,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._access = access
        self._session = session
        self._tags = list(tags)
        self._usage = usage
        self._clock = clock
        self._sleep = sleep
        self._slots = asyncio.Semaphore(access.concurrency)
        # The spare second keeps a minute within the rate although requests travel unevenly.
        self._limiter = AsyncLimiter(1, 61 / access.per_minute)
        self._probing = asyncio.Lock()
        self._quiet_until = self._refused_until = NEVER
        self._refused_for = timedelta()
        self._refusal: Failure | None = None

    async def weigh(self, image: Image.Image) -> Sequence[float]:
        found = await self._analyse(await on_a_core(_as_jpeg, image))
        return [found.get(tag, 0) for tag in self._tags]

    async def check(self) -> None:
        """After a failure, a blank picture finds out whether it is over, and no bought photo."""
        async with self._probing:
            self._repeat_refusal()
            if (await self._usage.open_month()).failing:
                await self.weigh(Image.new("RGB", (LEAST_SIDE, LEAST_SIDE)))

    async def _analyse(self, jpeg: bytes) -> dict[str, float]:
        async with self._slots:
            for _ in range(MOST_WAITS):
                try:
                    return await self._call(jpeg)
                except Throttled as throttled:
                    await self._keep_quiet(timedelta(seconds=throttled.seconds))
                except Outage:
                    await self._usage.note(failing=True)
                    raise
            await self._usage.note(failing=True)
            raise Outage("Azure Vision keeps asking for a slower rate. Lower AZURE_VISION_QPM.")

    async def _call(self, jpeg: bytes) -> dict[str, float]:
        # Not the decorator, which would log the picture with each retry.
        retries = stamina.retry_context(Outage, ATTEMPTS, timeout=None, wait_initial=0.5)
        async for attempt in retries:
            with attempt:
                tags = await self._send(jpeg)
        return tags

    async def _send(self, jpeg: bytes) -> dict[str, float]:
        await self._turn()
        await self._usage.billing_month.confirm(lambda: knock(self._session, self._access.origin))
        booked = await self._usage.reserve()
        try:
            answer = await exchange(
                self._session,
                "POST",
                self._access.origin + PATH,
                seconds=TIMEOUT_SECONDS,
                most_bytes=MAX_REPLY_BYTES,
                params=QUERY,
                data=jpeg,
                headers={
                    "Ocp-Apim-Subscription-Key": self._access.key,
                    "Content-Type": "application/octet-stream",
                },
            )
        except NoAnswer as error:
            if not error.was_sent:
                await self._usage.refund(booked)
            raise Outage(f"Cannot reach Azure Vision at {self._access.origin} ({error}).") from None
        await self._usage.answered(booked, answer)
        if answer.status not in (200, 400):
            await self._usage.refund(booked)
        try:
            if answer.status != 200:
                raise read_refusal(answer, self._access.key)
            tags = read_tags(answer.body)
        except Failure as failure:
            if not isinstance(failure, Outage):
                await self._refuse(failure, REFUSAL_TIME)
            raise
        if booked.failing:
            await self._usage.note(failing=False)
        return tags

    async def _turn(self) -> None:
        """Wait until a request may go out, or raise why none may."""
        while True:
            self._repeat_refusal()
            await self._limiter.acquire()
            self._repeat_refusal()
            if not is_awaited(self._quiet_until, now := self._clock(), LONGEST_WAIT):
                return
            await self._sleep((self._quiet_until - now).total_seconds())

    async def _keep_quiet(self, wait: timedelta) -> None:
        if wait > LONGEST_WAIT:
            spent = QuotaSpent(f"Azure Vision takes no more calls for {wait}.")
            await self._refuse(spent, wait)
            raise spent
        log.info("vision.waiting", seconds=wait.total_seconds())
        until = self._clock() + wait
        if not is_awaited(self._quiet_until, until, LONGEST_WAIT):
            self._quiet_until = until

    async def _refuse(self, refusal: Failure, time: timedelta) -> None:
        self._refusal, self._refused_until, self._refused_for = refusal, self._clock() + time, time
        await self._usage.note(failing=True)

    def _repeat_refusal(self) -> None:
        if self._refusal and is_awaited(self._refused_until, self._clock(), self._refused_for):
            raise copy.copy(self._refusal)


def _as_jpeg(image: Image.Image) -> bytes:
    """Upright, of a size that Azure takes, and without the original's metadata."""
    fitted = image.resize([min(max(side, LEAST_SIDE), MOST_SIDE) for side in image.size])
    fitted.info.clear()
    jpeg = io.BytesIO()
    fitted.save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()
