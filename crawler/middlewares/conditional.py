"""Ask for a body only if it differs from the one that an earlier run read."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from .. import meta
from ..policy.urls import canonical


class ConditionalMiddleware:
    """Sends the `validators` in a request's meta, on the hop to the address that gave them."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # The cache would store a 304 as the page, and give it to runs that have no text for it.
        if crawler.settings.getbool("HTTPCACHE_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        known = request.meta.get(meta.VALIDATORS)
        if known and known.url == canonical(request.url):
            stated = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
            request.headers.update({name: value for name, value in stated.items() if value})
            request.meta["handle_httpstatus_list"] = [304]
