"""A relay on loopback in front of a service, at which a test counts requests and causes trouble."""

import asyncio
import re
from collections import Counter
from contextlib import contextmanager, suppress

REQUEST_LINE = re.compile(rb"(GET|HEAD|POST|PUT|DELETE) (\S+) HTTP/1\.1\r\n")


class Gate:
    def __init__(self, address):
        self._address = address
        self._connections = set()
        self._is_shut = False
        self._refusals = []
        self._lost_reply = None
        self.requests = Counter()
        """HTTP requests by kind: query, read, write or delete."""
        self.most_connections = 0
        self.turned_away = 0

    async def open(self, tls=None):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0, ssl=tls)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def aclose(self):
        self._server.close()
        self._cut()
        await self._server.wait_closed()

    @contextmanager
    def shut(self):
        """Cuts every connection, and each new one."""
        self._is_shut = True
        self._cut()
        try:
            yield
        finally:
            self._is_shut = False

    def refuse(self, status, times, substatus=0):
        """Answers the next HTTP requests in the service's place."""
        self._refusals = [(status, substatus)] * times

    def lose_reply(self, to, meanwhile=None):
        """The next request that holds these bytes is carried out, but its connection breaks."""
        self._lost_reply = to, meanwhile

    @property
    def has_trouble_left(self):
        return bool(self._refusals or self._lost_reply)

    def _cut(self):
        for client in self._connections:
            client.transport.abort()

    async def _relay(self, from_client, client):
        if self._is_shut:
            self.turned_away += 1
            client.transport.abort()
            return
        self._connections.add(client)
        self.most_connections = max(self.most_connections, len(self._connections))
        from_service, service = await asyncio.open_connection(*self._address)
        losses = []
        directions = [
            asyncio.create_task(self._pass_requests(from_client, service, client, losses)),
            asyncio.create_task(self._pass_replies(from_service, client, losses)),
        ]
        try:
            await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._connections.remove(client)
            for direction in directions:
                direction.cancel()
            client.close()
            service.close()

    async def _pass_requests(self, from_client, service, client, losses):
        async for data in _chunks(from_client):
            if request := REQUEST_LINE.match(data):
                if self._refusals:
                    client.write(_refusal(*self._refusals.pop()))
                    async for _ in _chunks(from_client):
                        pass
                    return
                self.requests[_kind(request[1], data)] += 1
            if self._lost_reply and self._lost_reply[0] in data:
                losses.append(self._lost_reply[1])
                self._lost_reply = None
            service.write(data)

    async def _pass_replies(self, from_service, client, losses):
        async for data in _chunks(from_service):
            if losses:
                if meanwhile := losses[0]:
                    await meanwhile()
                return
            client.write(data)


async def _chunks(reader):
    with suppress(OSError):
        while data := await reader.read(2**16):
            yield data


def _kind(method, head):
    if b"application/query+json" in head:
        return "query"
    return {b"GET": "read", b"HEAD": "read", b"DELETE": "delete"}.get(method, "write")


def _refusal(status, substatus):
    return (
        f"HTTP/1.1 {status} Refused\r\nx-ms-retry-after-ms: 5\r\nConnection: close\r\n"
        f"x-ms-substatus: {substatus}\r\n"
        "Content-Type: application/json\r\nContent-Length: 2\r\n\r\n{}"
    ).encode()
