"""Follow redirects and immediate refreshes, each hop as a fresh request that the policy sees."""

import re
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from ...formats.detection import HEAD_SIZE, sniff
from ..items import Problem
from ..policy.urls import WEB_SCHEMES, origin, parse_url, request_url
from ..responses import media_type
from .base import Middleware

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_IMMEDIATE_REFRESH = re.compile(r"\s*0+(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
# What earlier middlewares worked out for the last hop must be worked out again.
_PER_HOP = (
    "handle_httpstatus_list",
    "download_slot",
    "crawl_delay",
    "retry_times",
    "_auth_proxy",
    "_scheme_proxy",
)
_ASCII = "".join(map(chr, range(128)))


class RedirectMiddleware(Middleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        is_redirect = response.status in _REDIRECTS
        target = _header(response, "Location") if is_redirect else _refresh_target(response)
        # A browser follows its own redirects, and asks again.
        if not target or request.meta.get("is_resource"):
            return response
        try:
            url = request_url(parse_url(target, request.url))
        except ValueError:
            message = "The server redirects to something that is not a URL. Correct the redirect."
            raise self.refusal(Problem(code="http_error", message=message)) from None
        if not is_redirect and (url == request.url or url.startswith("javascript:")):
            return response
        return self._hop(request, url)

    def _hop(self, request: Request, url: str) -> Request:
        if not url.startswith(WEB_SCHEMES) and (problem := self.access.hosts.check_url(url)):
            raise self.refusal(problem)
        earlier = [*request.meta.get("redirect_urls", ()), request.url]
        if len(earlier) > (limit := self.crawler.settings.getint("REDIRECT_MAX_TIMES")):
            message = (
                f"It redirects more than {limit} times, probably in a loop. Correct the server."
            )
            raise self.refusal(Problem(code="http_error", message=message))
        meta = {key: value for key, value in request.meta.items() if key not in _PER_HOP}
        if "_scheme_proxy" in request.meta:
            meta.pop("proxy", None)
        referer = request.headers.get("Referer") if origin(url) == origin(request.url) else None
        return request.replace(
            url=url,
            headers={"Referer": referer} if referer else {},
            meta=meta | {"redirect_urls": earlier},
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
