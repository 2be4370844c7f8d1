"""Follow redirects and immediate refreshes, each hop as a fresh request that the policy sees."""

import re
from typing import Self
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from ...formats.detection import HEAD_SIZE, sniff
from .. import meta
from ..http.failures import Refusal
from ..http.responses import media_type
from ..items import Problem
from ..policy.access import Access
from ..policy.urls import WEB_SCHEMES, origin, parse_url, request_url
from ..shared import shared
from .base import AccessMiddleware

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_IMMEDIATE_REFRESH = re.compile(r"\s*0+(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
# What earlier middlewares worked out for the last hop must be worked out again.
_PER_HOP = (
    "handle_httpstatus_list",
    "download_slot",
    meta.CRAWL_DELAY,
    "retry_times",
    "_auth_proxy",
    "_scheme_proxy",
)
_ASCII = "".join(map(chr, range(128)))


class RedirectMiddleware(AccessMiddleware):
    def __init__(self, access: Access, most_redirects: int) -> None:
        super().__init__(access)
        self._most_redirects = most_redirects

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(shared(crawler, Access), crawler.settings.getint("REDIRECT_MAX_TIMES"))

    def process_response(self, request: Request, response: Response) -> Request | Response:
        is_redirect = response.status in _REDIRECTS
        target = _header(response, "Location") if is_redirect else _refresh_target(response)
        # A browser follows its own redirects, and asks again.
        if not target or request.meta.get(meta.IS_RESOURCE):
            return response
        try:
            url = request_url(parse_url(target, request.url))
        except ValueError:
            message = "The server redirects to something that is not a URL. Correct the redirect."
            raise Refusal(Problem(code="http_error", message=message)) from None
        if not is_redirect and (url == request.url or url.startswith("javascript:")):
            return response
        return self._hop(request, url)

    def _hop(self, request: Request, url: str) -> Request:
        if not url.startswith(WEB_SCHEMES) and (problem := self.access.hosts.check_url(url)):
            raise Refusal(problem)
        earlier = [*request.meta.get("redirect_urls", ()), request.url]
        if len(earlier) > (limit := self._most_redirects):
            message = (
                f"It redirects more than {limit} times, probably in a loop. Correct the server."
            )
            raise Refusal(Problem(code="http_error", message=message))
        kept = {key: value for key, value in request.meta.items() if key not in _PER_HOP}
        if "_scheme_proxy" in request.meta:
            kept.pop("proxy", None)
        referer = request.headers.get("Referer") if origin(url) == origin(request.url) else None
        return request.replace(
            url=url,
            headers={"Referer": referer} if referer else {},
            meta=kept | {"redirect_urls": earlier},
            priority=request.priority + 1,
        )


def _header(response: Response, name: str) -> str:
    return quote(response.headers.get(name) or b"", _ASCII)


def _refresh_target(response: Response) -> str | None:
    """A refresh after a delay leaves a real page to read, so it is only a link."""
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
