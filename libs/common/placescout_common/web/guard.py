"""Keeps requests to addresses that strangers chose away from this machine and its network."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult
from prometheus_client import Counter
from yarl import URL

from placescout_common.web.problems import NotRead, Problem

LONGEST_URL = 2000
LONGEST_HOST = 253
GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
# Azure's agent on each machine has a public address, and old Pythons take the others for public.
NOT_PUBLIC = tuple(map(ip_network, ("168.63.129.16/32", "192.0.0.0/24", "2001::/23", "2002::/16")))
RESERVED_NAMES = ("example", "example.com", "example.net", "example.org", "invalid", "localhost")

DENIALS = Counter("guardrail_denial_reason", "Requests that a guardrail refused", ["reason"])
for _reason in ("address", "url", "host_blocked", "media_type", "size", "time"):
    DENIALS.labels(_reason)


def denial(reason: str, message: str, problem: Problem = Problem.POLICY_DENY) -> NotRead:
    DENIALS.labels(reason).inc()
    return NotRead(problem, message)


def web_url(text: str, base: URL | None = None) -> URL:
    """The address in the one spelling under which it is stored and fetched."""
    try:
        url = base.join(URL(text.strip())) if base else URL(text.strip())
        has_host = url.host and url.port
    except ValueError:
        raise denial("url", "The address is malformed.") from None
    if url.scheme not in ("http", "https") or not has_host:
        raise denial("url", "The address does not begin with http:// or https:// and a host.")
    if len(url.raw_host or "") > LONGEST_HOST:
        raise denial("url", "The address is malformed.")
    if url.raw_user is not None or url.raw_password is not None:
        raise denial("url", "The address holds a user name or a password.")
    if len(text) > LONGEST_URL:
        raise denial("url", f"The address is longer than {LONGEST_URL:,} characters.")
    url = url.with_fragment(None)
    return url.with_path("/", keep_query=True) if url.raw_path == "/" else url


def is_within(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in NAT64:
        return is_public(IPv4Address(int(address) & 0xFFFF_FFFF))
    if address.version == 6 and address not in GLOBAL_UNICAST:
        return False
    is_special = address.is_multicast or any(address in network for network in NOT_PUBLIC)
    return address.is_global and not is_special


def literal(host: str) -> IPv4Address | IPv6Address | None:
    """The address that a host stands for without DNS, as `0x7f.1` does for 127.0.0.1."""
    with suppress(OSError, ValueError):
        return ip_address(host if ":" in host else socket.inet_aton(host))
    return None


class Guard(AbstractResolver):
    """As the connector's resolver, it sees the very addresses that are then connected to."""

    def __init__(self, resolver: AbstractResolver, allowed: Iterable[str]) -> None:
        self._resolver = resolver
        self._allowed = {_host_and_port(entry) for entry in allowed}

    def allows(self, host: str, port: int | None) -> bool:
        host = host.rstrip(".")
        return (host, None) in self._allowed or (host, port) in self._allowed

    def check(self, url: URL) -> None:
        """For what is settled without DNS; the connector asks no resolver about an IP address."""
        host = (url.raw_host or "").rstrip(".")
        if self.allows(host, url.port):
            return
        if address := literal(host):
            is_refused = not is_public(address)
        else:
            is_numeric = ":" in host or host.replace(".", "").isdigit()
            is_refused = is_numeric or is_within(host, RESERVED_NAMES)
        if is_refused:
            raise _not_public(host)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await self._resolver.resolve(host, port, family)
        if self.allows(host, port) or all(is_public(ip_address(one["host"])) for one in found):
            return found
        raise _not_public(host)

    async def close(self) -> None:
        await self._resolver.close()


def _host_and_port(entry: str) -> tuple[str | None, int | None]:
    url = URL(f"//[{entry}]" if entry.count(":") > 1 and "[" not in entry else f"//{entry}")
    return url.raw_host, url.explicit_port


def _not_public(host: str) -> NotRead:
    way_out = "If it is yours, name it in PLACESCOUT_ALLOW_HOSTS."
    return denial("address", f"{host} is not a public address. {way_out}")
