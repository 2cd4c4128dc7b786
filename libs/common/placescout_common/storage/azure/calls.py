"""Calls an Azure service: waits out short trouble, and turns the SDKs' errors into ours."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterable
from datetime import timedelta
from typing import TypeVar

import aiohttp
import structlog
from azure.core.exceptions import AzureError, ClientAuthenticationError, HttpResponseError
from azure.cosmos.exceptions import CosmosHttpResponseError
from azure.servicebus import exceptions as bus
from prometheus_client import Counter

from placescout_common.errors import BadInput, Failure, Outage
from placescout_common.storage.ports import NotPermitted

AT_ONCE = 16
ATTEMPT_SECONDS = 20
FIRST_WAIT_SECONDS = 0.1
LONGEST_WAIT_SECONDS = 2
WARN_EVERY_SECONDS = 10
PASSING_STATUSES = {408, 410, 429, 449}
REPLICA_IS_BEHIND = 1002
"""The substatus of Cosmos DB's 404 under session consistency. It says nothing about the item."""
TROUBLE = (AzureError, aiohttp.ClientError, OSError)

RETRIES = Counter("azure_retries", "Calls to Azure that were tried again", ["service"])

T = TypeVar("T")

log = structlog.get_logger()


class Caller:
    def __init__(self, service: str, settings: str, patience: timedelta) -> None:
        self.service = service
        self._settings = settings
        self._patience = patience
        self._turns = asyncio.Semaphore(AT_ONCE)
        self._quiet_until = 0.0

    async def __call__(
        self, store: str, attempt: Callable[[], Awaitable[T]], patience: timedelta | None = None
    ) -> T:
        """`attempt` must be safe to repeat, and catch the errors that are answers to it.

        One that Service Bus throttles has had no effect, so it is repeated whatever the `patience`.
        """
        began = time.monotonic()
        wait, refused_before = FIRST_WAIT_SECONDS, False
        while True:
            try:
                async with self._turns, asyncio.timeout(ATTEMPT_SECONDS):
                    return await attempt()
            except TROUBLE as error:
                failure = self._explain(store, error)
                is_throttled = isinstance(error, bus.ServiceBusServerBusyError)
            limit = self._patience if is_throttled or patience is None else patience
            is_late = time.monotonic() - began >= limit.total_seconds()
            # A connection that breaks while signing in looks like a refusal, but only once.
            is_refusal = not isinstance(failure, Outage)
            if (is_refusal and refused_before) or (not is_refusal and is_late):
                raise failure
            refused_before = is_refusal
            self._note_retry(failure)
            await asyncio.sleep(random.uniform(wait / 2, wait))
            wait = min(2 * wait, LONGEST_WAIT_SECONDS)

    def missing(self, store: str) -> BadInput:
        return BadInput(
            f"{self.service} has no {store}. Create it, as the templates in deploy/ do, "
            "or correct the setting that names it."
        )

    def _explain(self, store: str, error: Exception) -> Failure:
        status = (error.status_code or 0) if isinstance(error, HttpResponseError) else 0
        cause = _cause(error, status)
        is_behind = status == 404 and getattr(error, "sub_status", None) == REPLICA_IS_BEHIND
        if status in PASSING_STATUSES or status >= 500 or is_behind:
            return Outage(f"{self.service} is busy or unwell ({cause}).")
        if status == 404 or isinstance(error, bus.MessagingEntityNotFoundError):
            return self.missing(store)
        if status in (401, 403) or isinstance(
            error,
            ClientAuthenticationError
            | bus.ServiceBusAuthenticationError
            | bus.ServiceBusAuthorizationError,
        ):
            return NotPermitted(
                f"{self.service} refuses access to the {store} ({cause}). Check that it exists, "
                f"and check {self._settings}, or AZURE_CLIENT_ID and the roles of that identity."
            )
        if status >= 400 or isinstance(error, bus.MessagingEntityDisabledError):
            return Failure(f"{self.service} refuses a request to the {store} ({cause}).")
        return Outage(f"{self.service} does not answer or takes no more ({cause}).")

    def _note_retry(self, failure: Failure) -> None:
        RETRIES.labels(self.service).inc()
        if isinstance(failure, Outage) and time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + WARN_EVERY_SECONDS
            log.warning("azure.retrying", service=self.service, cause=str(failure))


async def all_of(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but no call is left running when the error of another is raised."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


def _cause(error: Exception, status: int) -> str:
    """Only Cosmos DB's own words are quoted. Other errors can hold a signed address."""
    if isinstance(error, CosmosHttpResponseError) and status in (400, 403):
        return f"HTTP {status}: {' '.join(str(error.http_error_message).split())[:300]}"
    if status:
        code = getattr(error, "error_code", None)
        return f"HTTP {status} {getattr(code, 'value', code) or ''}".strip()
    return type(error).__name__
