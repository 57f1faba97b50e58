"""Keeping webhooks away from the operator's own network."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import Annotated

import httpx
from pydantic import AfterValidator, Field

from data.errors import InputError

Networks = Sequence[IPv4Network | IPv6Network]

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_REFUSAL = "the destination is a private, loopback or link-local address"


def _check_url(url: str) -> str:
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url)
        if parsed.scheme in {"http", "https"} and parsed.host and 0 < (parsed.port or 1) < 65536:
            return str(parsed)
    raise InputError("must be an http or https URL")


Url = Annotated[str, Field(max_length=2000), AfterValidator(_check_url)]


def is_allowed(address: IPv4Address | IPv6Address, allowed: Networks) -> bool:
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address, and that is where the packets end up.
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    is_unicast = address in _GLOBAL_UNICAST if address.version == 6 else not address.is_multicast
    return (address.is_global and is_unicast) or any(address in each for each in allowed)


def refuse_plainly_private(url: str, allowed: Networks) -> None:
    """An early word to the caller, with no lookup. The guard itself is `pinned`."""
    host = httpx.URL(url).host
    try:
        address = ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return
    if not is_allowed(address, allowed):
        raise InputError(f"{_REFUSAL}; the operator may allow it in COPYLIFT_WEBHOOK_NETWORKS")


async def pinned(url: httpx.URL, allowed: Networks) -> list[httpx.URL]:
    """The URL at each allowed address of its host. Connecting to these, rather than by name,
    leaves a second lookup no chance to give another answer."""
    found = await asyncio.get_running_loop().getaddrinfo(
        url.raw_host.decode(), None, type=socket.SOCK_STREAM
    )
    addresses = dict.fromkeys(ip_address(each[4][0]) for each in found)
    if urls := [url.copy_with(host=str(each)) for each in addresses if is_allowed(each, allowed)]:
        return urls
    raise InputError(_REFUSAL)
