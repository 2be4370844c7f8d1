"""Allow only http(s) and the allowed domains, on every hop."""

from scrapy import Request

from .base import Middleware


class DomainMiddleware(Middleware):
    def process_request(self, request: Request) -> None:
        if problem := self.access.hosts.check_url(request.url):
            raise self.refusal(problem)
