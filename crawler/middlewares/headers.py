"""Attach the user's headers hop by hop, so that no redirect carries them elsewhere."""

from scrapy import Request

from .base import AccessMiddleware


class HeadersMiddleware(AccessMiddleware):
    def process_request(self, request: Request) -> None:
        # A redirect starts with no headers, and a retry goes to the same origin.
        request.headers.update(self.access.headers_for(request.url))
