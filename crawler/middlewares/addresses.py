"""Keep a site's links and redirects from reaching into the user's own network."""

from scrapy import Request
from scrapy.exceptions import CannotResolveHostError

from ..http.failures import Refusal
from ..http.resolver import pin_names, resolve
from ..policy.access import Access
from ..policy.urls import host_of
from .base import AccessMiddleware


class AddressMiddleware(AccessMiddleware):
    def __init__(self, access: Access) -> None:
        super().__init__(access)
        pin_names()

    async def process_request(self, request: Request) -> None:
        host = host_of(request.url)
        addresses = await resolve(host)
        # Behind a proxy, it is usual that only the proxy can resolve public names.
        if not addresses and not request.meta.get("proxy"):
            raise CannotResolveHostError(host)
        if problem := self.access.hosts.check_addresses(host, addresses):
            raise Refusal(problem)
