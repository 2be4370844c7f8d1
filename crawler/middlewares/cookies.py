"""Scrapy's cookie handling, beside the user's Cookie header, which Scrapy would drop."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from .. import meta
from ..http.cookies import Jars
from ..policy.access import Access
from ..shared import shared

if TYPE_CHECKING:
    from .scrapy_cookies import ScrapyCookies


class CookiesMiddleware:
    """Also sends the `script_cookies` in a request's meta. The first cookie loads Scrapy's."""

    def __init__(self, crawler: Crawler, access: Access, jars: Jars) -> None:
        self._crawler, self._access, self.jars = crawler, access, jars

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(crawler, shared(crawler, Access), shared(crawler, Jars))

    def process_request(self, request: Request) -> None:
        by_scripts = request.meta.get(meta.SCRIPT_COOKIES, "")
        has_cookies = self.jars or self.jars.saved or request.cookies or by_scripts
        if not has_cookies or request.meta.get("dont_merge_cookies"):
            return
        self._scrapys.process_request(request)
        given = self._access.headers_for(request.url).get("Cookie", "")
        # The site's value wins, because it may have renewed the user's session.
        pairs = _pairs(request.headers.get("Cookie") or b"")
        for other in (by_scripts, given):
            taken = {pair.partition(b"=")[0] for pair in pairs}
            pairs[:0] = [p for p in _pairs(other.encode()) if p.partition(b"=")[0] not in taken]
        if pairs:
            request.headers["Cookie"] = b"; ".join(pairs)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            self._scrapys.process_response(request, response)
        return response

    @cached_property
    def _scrapys(self) -> "ScrapyCookies":
        from .scrapy_cookies import ScrapyCookies

        # COOKIES_DEBUG would write the user's session into the log.
        debug = self._crawler.settings.getbool("COOKIES_DEBUG") and not self._access.has_credentials
        return ScrapyCookies(self._crawler, self.jars, debug)


def _pairs(header: bytes) -> list[bytes]:
    return [pair.strip() for pair in header.split(b";") if pair.strip()]
