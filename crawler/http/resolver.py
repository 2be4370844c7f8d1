"""Resolve each name once, so that the address that was checked is the one connected to."""

import asyncio
import socket
from collections.abc import Sequence
from typing import Any

from scrapy.resolver import HostResolution
from scrapy.utils.datatypes import LocalCache
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

from ..policy.hosts import is_localhost

_lookups: LocalCache[str, asyncio.Task[list[str]]] = LocalCache(10_000)


async def resolve(host: str) -> list[str]:
    """The host's addresses; none if it has none, in which case it is asked again next time."""
    if host not in _lookups:
        _lookups[host] = asyncio.create_task(_look_up(host))
    addresses = await _lookups[host]
    if not addresses:
        _lookups.pop(host, None)
    return addresses


async def _look_up(host: str) -> list[str]:
    # RFC 6761 reserves these names for loopback, though not every system resolves them.
    if is_localhost(host):
        return ["127.0.0.1", "::1"]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


@implementer(IHostnameResolver)
class PinnedResolver:
    def resolveHostName(
        self,
        resolutionReceiver: Any,
        hostName: str,
        portNumber: int = 0,
        addressTypes: Sequence[type] | None = None,
        transportSemantics: str = "TCP",
    ) -> HostResolution:
        def deliver(lookup: asyncio.Task[list[str]]) -> None:
            for address in lookup.result():
                family: Any = IPv6Address if ":" in address else IPv4Address
                if not addressTypes or family in addressTypes:
                    resolutionReceiver.addressResolved(family("TCP", address, portNumber))
            resolutionReceiver.resolutionComplete()

        resolution = HostResolution(hostName)
        resolutionReceiver.resolutionBegan(resolution)
        asyncio.ensure_future(resolve(hostName)).add_done_callback(deliver)
        return resolution


def pin_names() -> None:
    """TWISTED_DNS_RESOLVER is ignored in an add-on, and a user's own settings may lack it."""
    from twisted.internet import reactor

    reactor.installNameResolver(PinnedResolver())  # pyright: ignore[reportAttributeAccessIssue]
