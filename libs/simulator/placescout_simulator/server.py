"""Serves a simulated service for the length of an `async with` block."""

from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import format_datetime
from typing import Self

from aiohttp import web


class Server:
    def __init__(
        self,
        application: web.Application,
        host: str,
        port: int,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        async def tell_date(_: web.Request, response: web.StreamResponse) -> None:
            if clock:
                response.headers["Date"] = format_datetime(clock().astimezone(UTC), usegmt=True)

        application.on_response_prepare.append(tell_date)
        self._application, self._host, self._port = application, host, port
        self._runner: web.AppRunner | None = None

    async def __aenter__(self) -> Self:
        runner = web.AppRunner(self._application, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        try:
            await web.TCPSite(runner, self._host, self._port, backlog=1024).start()
        except BaseException:
            await runner.cleanup()
            raise
        self._runner, self._port = runner, runner.addresses[0][1]
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._runner:
            await self._runner.cleanup()
            self._runner = None

    @property
    def url(self) -> str:
        if not self._port:
            raise RuntimeError("the simulator has no address yet; enter it with `async with`")
        host = f"[{self._host}]" if ":" in self._host else self._host
        return f"http://{host}:{self._port}"
