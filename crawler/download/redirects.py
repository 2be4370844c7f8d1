"""Follow redirects and immediate refreshes, each hop as a fresh request that the policy sees."""

import re
from typing import Self
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from ...corpus.records import new_problem
from ...corpus.urls import origin, parse_url, request_url
from ...formats.detection import HEAD_SIZE, sniff
from ...formats.errors import ErrorCode
from .. import meta
from .failures import Refusal
from .hosts import check_scheme, is_same_or_secured
from .responses import media_type

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_SEE_OTHER = 303
_IMMEDIATE_REFRESH = re.compile(r"\s*0+(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_ASCII = "".join(map(chr, range(128)))


class RedirectMiddleware(redirect.RedirectMiddleware):
    """Follows redirects, leaving it to Scrapy to choose the method and count the hops.

    The address is read as a browser reads it, and only the headers that are known to be harmless go
    along. Later middlewares add the user's again, where they belong.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Scrapy's own would warn that its Referer middleware is missing.
        middleware = cls(crawler.settings)
        middleware.crawler = crawler
        return middleware

    def process_response(self, request: Request, response: Response) -> Request | Response:  # pyright: ignore[reportIncompatibleMethodOverride]
        is_redirect = response.status in _REDIRECTS
        if not (is_redirect or self.crawler.settings.getbool("METAREFRESH_ENABLED")):
            return response
        target = _header(response, "Location") if is_redirect else _refresh_target(response)
        # The browser follows the redirects of its own requests.
        if not target or request.meta.get(meta.IS_RESOURCE):
            return response
        try:
            url = request_url(parse_url(target, request.url))
        except ValueError:
            raise _fault("The server redirects to something that is not a URL.") from None
        if not is_redirect and (url == request.url or url.startswith("javascript:")):
            return response
        if problem := check_scheme(url):
            raise Refusal(problem)
        return self._hop(request, response.status if is_redirect else _SEE_OTHER, url) or response

    def _hop(self, request: Request, status: int, url: str) -> Request | None:
        # Scrapy logs the address, which may hold a ticket while signing in.
        shown = origin(url) if request.meta.get(meta.IS_SIGN_IN) else url
        stand_in = Response(request.url, status=status, headers={"Location": shown})
        try:
            hop = super().process_response(request, stand_in)
        except IgnoreRequest:
            limit = self.max_redirect_times
            raise _fault(f"It redirects more than {limit} times, probably in a loop.") from None
        if not isinstance(hop, Request):
            return None
        kept = ["Proxy-Authorization"]
        if origin(url) == origin(request.url):
            kept.append("Referer")
        if hop.body:
            if not is_same_or_secured(url, request.url):
                raise _fault(f"The server redirects what was sent to it to {origin(url)}.")
            kept += ["Content-Type", "Origin"]
        return request.replace(
            url=url,
            method=hop.method,
            body=hop.body,
            cookies=None,
            headers={name: request.headers[name] for name in kept if name in request.headers},
            meta={key: value for key, value in hop.meta.items() if key not in meta.PER_HOP},
            priority=hop.priority,
        )


def _fault(cause: str) -> Refusal:
    return Refusal(new_problem(ErrorCode.HTTP_ERROR, f"{cause} Correct the server."))


def _header(response: Response, name: str) -> str:
    return quote(response.headers.get(name) or b"", _ASCII)


def _refresh_target(response: Response) -> str | None:
    """Return the target of an immediate refresh. A delayed one leaves a real page to read."""
    if response.status != 200:
        return None
    head = response.body[: 2 * HEAD_SIZE]
    in_header = _IMMEDIATE_REFRESH.match(_header(response, "Refresh"))
    if not (in_header or b"refresh" in head.lower()) or sniff(head, media_type(response)) != "page":
        return None
    if in_header:
        return in_header[1]
    try:
        delay, url = get_meta_refresh(head.decode("utf-8", "replace"), response.url)
    except ValueError:
        return None
    return url if delay is not None and delay < 1 else None
