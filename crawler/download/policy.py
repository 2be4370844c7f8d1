"""Apply the host policy to each hop: its domain, its addresses, and its proxy."""

import asyncio
import socket
from collections.abc import Sequence
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass  # pyright: ignore[reportAttributeAccessIssue]

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, NotConfigured
from scrapy.resolver import HostResolution
from scrapy.utils.datatypes import LocalCache
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

from ...corpus.urls import host_of
from .. import meta
from ..components import shared
from .failures import Refusal
from .hosts import HostPolicy, is_localhost

_PORTS = {"http": 80, "https": 443}

_lookups: LocalCache[str, asyncio.Task[list[str]]] = LocalCache(10_000)


class _HostMiddleware:
    def __init__(self, hosts: HostPolicy) -> None:
        self._hosts = hosts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(shared(crawler, HostPolicy))


class DomainMiddleware(_HostMiddleware):
    """Allows only http(s) and the allowed domains, on every hop."""

    def process_request(self, request: Request) -> None:
        hosts = self._hosts
        if request.meta.get(meta.IS_SIGN_IN):
            hosts = hosts.for_signing_in()
        elif request.meta.get(meta.IS_RESOURCE):
            hosts = hosts.for_resources()
        if problem := hosts.check_url(request.url):
            raise Refusal(problem)


class AddressMiddleware(_HostMiddleware):
    """Keeps a site's links and redirects from reaching into the user's own network."""

    def __init__(self, hosts: HostPolicy) -> None:
        from twisted.internet import reactor

        super().__init__(hosts)
        # TWISTED_DNS_RESOLVER is ignored in an add-on, and a user's own settings may lack it.
        reactor.installNameResolver(PinnedResolver())  # pyright: ignore[reportAttributeAccessIssue]

    async def process_request(self, request: Request) -> None:
        host = host_of(request.url)
        addresses = await resolve(host)
        # Behind a proxy, it is usual that only the proxy can resolve public names.
        if not addresses and not request.meta.get("proxy"):
            raise CannotResolveHostError(host)
        if problem := self._hosts.check_addresses(host, addresses):
            raise Refusal(problem)


class ProxyMiddleware:
    """Sets `proxy` in a request's meta, unless the user has; Scrapy's middleware does the rest.

    Scrapy's own choice ignores a port in `no_proxy`, and stands for all of a request's redirects.
    """

    def __init__(self, proxies: dict[str, str]) -> None:
        self._proxies = proxies

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        proxies = getproxies()
        if not (crawler.settings.getbool("HTTPPROXY_ENABLED") and proxies.keys() & _PORTS.keys()):
            raise NotConfigured
        return cls(proxies)

    def process_request(self, request: Request) -> None:
        if "proxy" in request.meta and not request.meta.get(meta.HAS_OUR_PROXY):
            return
        url = urlsplit(request.url)
        with_port = url.netloc if url.port else f"{url.netloc}:{_PORTS[url.scheme]}"
        proxy = self._proxies.get(url.scheme)
        if proxy_bypass(with_port) or proxy_bypass(url.hostname or ""):
            proxy = None
        elif proxy and "://" not in proxy:
            proxy = f"http://{proxy}"
        request.meta.update({"proxy": proxy, meta.HAS_OUR_PROXY: True})


async def resolve(host: str) -> list[str]:
    """Return the host's addresses, looking it up only once. A failed lookup is not remembered."""
    if host not in _lookups:
        _lookups[host] = asyncio.create_task(_look_up(host))
    addresses = await _lookups[host]
    if not addresses:
        _lookups.pop(host, None)
    return addresses


@implementer(IHostnameResolver)
class PinnedResolver:
    """Gives Twisted the cached addresses, so that it connects to those that were checked."""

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


async def _look_up(host: str) -> list[str]:
    # RFC 6761 reserves these names for loopback, though not every system resolves them.
    if is_localhost(host):
        return ["127.0.0.1", "::1"]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))
