"""Allow only http(s) and the allowed domains, on every hop."""

from scrapy import Request

from .. import meta
from ..http.failures import Refusal
from .base import AccessMiddleware


class DomainMiddleware(AccessMiddleware):
    def process_request(self, request: Request) -> None:
        is_resource = request.meta.get(meta.IS_RESOURCE)
        hosts = self.access.hosts_for_resources() if is_resource else self.access.hosts
        if problem := hosts.check_url(request.url):
            raise Refusal(problem)
