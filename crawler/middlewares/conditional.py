"""Ask for a body only if it differs from the one that an earlier run read."""

from scrapy import Request

from .. import meta
from ..policy.urls import canonical


class ConditionalMiddleware:
    """Sends the `validators` in a request's meta, on the hop to the address that gave them."""

    def process_request(self, request: Request) -> None:
        known = request.meta.get(meta.VALIDATORS)
        if known and known.url == canonical(request.url):
            stated = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
            request.headers.update({name: value for name, value in stated.items() if value})
            request.meta["handle_httpstatus_list"] = [304]
