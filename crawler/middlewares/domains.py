"""Allow only http(s) and the allowed domains, on every hop."""

from scrapy import Request

from .base import Middleware


class DomainMiddleware(Middleware):
    def process_request(self, request: Request) -> None:
        is_resource = request.meta.get("is_resource")
        hosts = self.access.hosts_for_resources() if is_resource else self.access.hosts
        if problem := hosts.check_url(request.url):
            raise self.refusal(problem)
