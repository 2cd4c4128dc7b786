"""Opens a port, or says which setting to change."""

import socket

from placescout_common.errors import BadInput


def listen(host: str, port: int | None, default: int, settings: str) -> socket.socket:
    """With no port set, a second process on the machine takes a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    wanted = default if port is None else port
    try:
        listener = socket.create_server((host, wanted), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        if port is None:
            return listen(host, 0, default, settings)
        cause = str(error).partition(" (while")[0]
        raise BadInput(f"Cannot listen on {host}:{wanted}: {cause}. Check {settings}.") from None
    # asyncio sets this only on sockets of its own making. Without it, replies wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
