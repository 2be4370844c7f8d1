"""Allow only http(s) and the allowed domains, on every hop."""

from scrapy import Request

from .. import meta
from ..http.failures import Refusal
from .base import AccessMiddleware


class DomainMiddleware(AccessMiddleware):
    def process_request(self, request: Request) -> None:
        hosts = self.access.hosts
        if request.meta.get(meta.IS_RESOURCE):
            hosts = self.access.hosts_for_resources()
        elif request.meta.get(meta.IS_SIGN_IN):
            hosts = self.access.hosts_for_signing_in()
        if problem := hosts.check_url(request.url):
            raise Refusal(problem)
