"""Calls an OpenAI-compatible endpoint, a few requests at a time and within the month's cap."""

import asyncio
import time
from collections import Counter as Tally
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp
import stamina
from prometheus_client import Counter, Histogram
from yarl import URL

from placescout_analyzer.replies import (
    Lost,
    RenamedLimit,
    Tokens,
    may_be_billed,
    read_completion,
    read_refusal,
    read_write_up,
)
from placescout_common.analysis import WriteUp
from placescout_common.answer import Answer
from placescout_common.errors import Failure, Outage, Paused
from placescout_common.exchange import NoAnswer, exchange, knock, server_of
from placescout_common.monthly_cap import Month, MonthlyCap
from placescout_common.storage.ports import Document

PATH = "/chat/completions"
ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 60
MAX_REPLY_BYTES = 1_000_000

CALLS = Counter("analyzer_calls", "Requests to the chat endpoint, by status class", ["status"])
TOKENS = Counter("analyzer_tokens", "Tokens, as the endpoint counts them", ["kind"])
DURATION = Histogram(
    "analyzer_call_seconds", "Time until a reply", buckets=(0.5, 1, 2, 5, 10, 30, 60, 120, 300)
)


@dataclass(frozen=True)
class ChatAccess:
    base_url: str
    model: str
    key: str | None = field(repr=False)
    concurrency: int
    max_tokens: int
    timeout_seconds: float

    @property
    def url(self) -> URL:
        base = URL(self.base_url)
        return base.with_path(base.path.rstrip("/").removesuffix(PATH) + PATH, keep_query=True)

    @property
    def headers(self) -> dict[str, str]:
        if self.key is None:
            return {}
        # Azure is known by its path, since a gateway gives it any host name.
        azure = {"api-key": self.key} if self.url.path.startswith("/openai/") else {}
        return {"Authorization": f"Bearer {self.key}"} | azure


class _Unbilled(Exception):
    """Trouble that cost nothing and may pass, so the request is sent again."""

    def __init__(self, failure: Failure, wait: float | None = None) -> None:
        self.failure, self.wait = failure, wait


def _backoff(error: BaseException) -> bool | float:
    return isinstance(error, _Unbilled) and (True if error.wait is None else error.wait)


class Chat:
    def __init__(self, access: ChatAccess, session: aiohttp.ClientSession, cap: MonthlyCap) -> None:
        self.access, self.cap = access, cap
        self.stop = asyncio.Event()
        self._session = session
        self._slots = asyncio.Semaphore(access.concurrency)
        # Ollama reads no other name. A model that refuses it says so, at no cost.
        self._limit_name = "max_tokens"
        self.used: Tally[str] = Tally()
        """This process's billed `calls`, `prompt_tokens` and `completion_tokens`."""

    async def write(self, request: Document) -> WriteUp:
        """At most one billed call. Raises `Rejected` for a bad reply, and `Failure` for none."""
        try:
            # Not the decorator, which would log the request and its photos with each retry.
            retries = stamina.retry_context(_backoff, ATTEMPTS, timeout=None, wait_initial=0.5)
            async for attempt in retries:
                with attempt:
                    completion = read_completion(await self._call(request))
        except _Unbilled as lasting:
            raise lasting.failure from None
        for kind, count in completion.usage or Tokens():
            self.used[kind] += count or 0
            TOKENS.labels(kind.removesuffix("_tokens")).inc(count or 0)
        return read_write_up(completion, self.access.key)

    async def _call(self, request: Document) -> bytes:
        await self.cap.billing_month.confirm(lambda: knock(self._session, self.access.url))
        # Booked before a slot is free, so that no slot waits for the ledger.
        booked = await self.cap.reserve()
        try:
            await self._take_slot()
        except (asyncio.CancelledError, Paused):
            await self._refund(booked)
            raise
        try:
            answer = await self._post(request)
        except NoAnswer as error:
            CALLS.labels("none").inc()
            where = f"{server_of(self.access.url)} ({error})"
            if not error.was_sent:
                await self._refund(booked)
                raise _Unbilled(Outage(f"Cannot reach the endpoint at {where}.")) from None
            self.used["calls"] += 1
            raise Lost(
                f"No reply came from the endpoint at {where}. "
                "For a slow model, raise PLACESCOUT_LLM_TIMEOUT_SECONDS."
            ) from None
        CALLS.labels(f"{answer.status // 100}xx").inc()
        await self.cap.answered(booked, answer)
        if may_be_billed(answer):
            self.used["calls"] += 1
        else:
            await self._refund(booked)
        if answer.status != 200:
            raise self._trouble(answer)
        return answer.body

    async def _take_slot(self) -> None:
        await self._slots.acquire()
        if self.stop.is_set():  # The process would not live to see the reply that it pays for.
            self._slots.release()
            raise Paused("The analyzer is stopping.")

    async def _post(self, request: Document) -> Answer:
        """Frees the caller's slot."""
        access, began = self.access, time.perf_counter()
        try:
            return await exchange(
                self._session,
                "POST",
                access.url,
                seconds=access.timeout_seconds,
                most_bytes=MAX_REPLY_BYTES,
                json={"model": access.model, self._limit_name: access.max_tokens} | request,
                headers=access.headers,
            )
        finally:
            self._slots.release()
            DURATION.observe(time.perf_counter() - began)

    def _trouble(self, answer: Answer) -> Exception:
        error = read_refusal(answer.status, answer.body, self.access.key)
        if isinstance(error, RenamedLimit):
            self._limit_name = "max_completion_tokens"
            return _Unbilled(error, 0.0)
        is_brief = (answer.retry_after or 0) <= LONGEST_WAIT_SECONDS
        if isinstance(error, Outage) and not isinstance(error, Lost) and is_brief:
            return _Unbilled(error, answer.retry_after)
        return error

    async def _refund(self, booked: Month) -> None:
        with suppress(Failure):  # One call too many on the ledger errs on the safe side.
            await self.cap.refund(booked)
